"""The daemon's side of the on-screen set-up."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import assert_never

from makeaface.config.preferences import is_mains_frequency_configured
from makeaface.config.schema import MAINS_FREQUENCIES_HZ, Config
from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.worker import Worker
from makeaface.daemon.vision.view_measurement import measure_view
from makeaface.domain.checks import CheckResult, SetupObservations
from makeaface.domain.faults import Component, Fault
from makeaface.domain.settings import KioskPreferences
from makeaface.game.events import Event
from makeaface.game.setup import messages
from makeaface.game.setup.first_pages import CameraPage, SetupLanguagePage
from makeaface.game.setup.last_pages import SoundTestPage
from makeaface.game.state import GameState
from makeaface_firmware.camera.base import Frame
from makeaface_firmware.sound_outputs import list_sound_outputs
from makeaface_models.types import FrameResult

RunChecks = Callable[
    [Config, SetupObservations, Mapping[Component, Fault]], tuple[CheckResult, ...]
]

_ADVICE_INTERVAL_SECONDS = 1.0  # Slow enough that the advice does not flicker.
_STALL_TIMEOUT_SECONDS = 300.0  # The checks include the store's integrity.


@dataclass(frozen=True)
class SetupEnvironment:
    is_new_image: bool = False  # A flashed card that was given no config.
    run_checks: RunChecks = lambda config, observations, faults: ()


def get_trial_preferences(state: GameState) -> KioskPreferences:
    """Return the stored preferences, with the sound output that is being tested, if any."""
    if isinstance(state.scene, SoundTestPage):
        return replace(state.classroom.preferences, sound_output=state.scene.card_name)
    return state.classroom.preferences


class SetupService:
    """Owned by the main thread. The checks run on a thread that is created on first use."""

    def __init__(
        self,
        event_loop: EventLoop,
        send_event: Callable[[Event], None],
        environment: SetupEnvironment,
    ) -> None:
        self._event_loop = event_loop
        self._send_event = send_event
        self._environment = environment
        self._last_advice_time = -math.inf

    def get_initial_state(self, state: GameState) -> GameState:
        """Open the set-up on a new image. An unreadable store may hide that it was completed."""
        is_complete = state.classroom.preferences.is_setup_complete
        if not self._environment.is_new_image or is_complete or Component.STORE in state.faults:
            return state
        return replace(state, scene=SetupLanguagePage())

    def apply_effect(
        self, effect: messages.SetupEffect, state: GameState, config: Config, file_config: Config
    ) -> None:
        match effect:
            case messages.LoadSetupOptions():
                self._send_event(messages.SetupOptionsLoaded(_list_options(file_config)))
            case messages.RunSetupChecks(observations):
                run_checks = partial(self._environment.run_checks, config, observations)
                future = self._worker.submit_job(partial(run_checks, state.faults))
                self._event_loop.call_when_done(
                    future, lambda: self._send_event(messages.SetupChecksFinished(future.result()))
                )
            case _:
                assert_never(effect)

    def report_view(
        self, state: GameState, frame: Frame | None, result: FrameResult, fps: float | None
    ) -> None:
        """Send `CameraViewMeasured` for a processed frame, if the camera page is due an update."""
        now = self._event_loop.get_time()
        is_due = now - self._last_advice_time >= _ADVICE_INTERVAL_SECONDS
        if isinstance(state.scene, CameraPage) and is_due and frame and fps:
            self._last_advice_time = now
            self._send_event(measure_view(frame, result, fps))

    @cached_property
    def _worker(self) -> Worker:
        return self._event_loop.create_worker(Component.SETUP, _STALL_TIMEOUT_SECONDS)


def _list_options(config: Config) -> messages.SetupOptions:
    is_fixed = is_mains_frequency_configured(config)
    frequencies_hz = (config.camera.mains_frequency_hz,) if is_fixed else MAINS_FREQUENCIES_HZ
    if card_name := config.speaker.card:
        outputs = [(card_name, "configured", card_name)]
    else:
        outputs = [
            (output.card_name, output.kind.value, output.description)
            for output in list_sound_outputs()
        ] or [("", "default", "")]
    if config.speaker.kind == "none":
        outputs = []
    return messages.SetupOptions(
        frequencies_hz, tuple(map(messages.SoundOutputOption._make, outputs))
    )
