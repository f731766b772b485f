"""The checks of `doctor`, as the running daemon performs them at the end of the set-up."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from makeaface.config.schema import Config
from makeaface.diagnostics import verdicts
from makeaface.diagnostics.results import run_check
from makeaface.diagnostics.system_checks import run_system_checks
from makeaface.domain.checks import CheckResult, CheckStatus, SetupObservations
from makeaface.domain.faults import Component, Fault


def run_setup_checks(
    data_directory: Path,
    config: Config,
    observations: SetupObservations,
    faults: Mapping[Component, Fault],
) -> tuple[CheckResult, ...]:
    """Judge `observations`, and check the system. An active fault fails its device's check."""
    pins = config.panel.pins
    unlit_leds = observations.unlit_leds
    button_pins = None if unlit_leds is None else pins.buttons
    checks = {
        "buttons": partial(verdicts.check_button_presses, observations.button_presses, button_pins)
    }
    if observations.camera:
        checks["camera"] = partial(verdicts.check_camera_observation, observations.camera)
    if unlit_leds is not None:
        checks["leds"] = partial(verdicts.check_led_answers, unlit_leds, pins.leds)
    if (is_heard := observations.is_sound_heard) is not None:
        checks["sound"] = partial(verdicts.check_sound_answer, is_heard=is_heard)
    results = {"camera": CheckResult("camera", CheckStatus.WARNING, "no frame was received")}
    results |= {name: run_check(name, check) for name, check in checks.items()}
    for component in (Component.CAMERA, Component.PANEL, Component.SCREEN, Component.SOUND):
        if component in faults:
            results[component] = CheckResult(
                component.value, CheckStatus.FAILED, faults[component].message
            )
    return (*results.values(), *run_system_checks(config, data_directory))
