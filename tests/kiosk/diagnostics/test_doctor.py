import json

import numpy as np
import pytest

from makeaface.config.loader import load_config
from makeaface.devices import create_devices
from makeaface.diagnostics.device_checks import DeviceChecker
from makeaface_firmware.controls import Button
from tests.support.cli import run_cli
from tests.support.daemon import run_daemon, wait_for_status
from tests.support.videos import write_video


@pytest.fixture
def config_path(tmp_path):
    """A config with fake devices, whose camera file does not exist yet."""
    sections = [f'[{name}]\nkind = "fake"\n' for name in ("panel", "display", "speaker")]
    path = tmp_path / "config.toml"
    path.write_text("".join(sections) + '[camera]\nsource = "camera.avi"')
    return path


def test_doctor_with_running_daemon_passes_and_releases_lease(tmp_path, config_path):
    write_video(tmp_path / "camera.avi", [np.full((48, 64, 3), 128, np.uint8)] * 3, fps=60)
    data_directory = tmp_path / "data"
    with run_daemon(data_directory, "--config", config_path):
        result = run_cli("doctor", "--config", config_path, "--data-dir", data_directory, "--json")
        wait_for_status(data_directory, state="ready")
    report = json.loads(result.stdout)
    passed_checks = {check["check"] for check in report["checks"] if check["result"] == "ok"}
    assert (result.exit_status, report["ok"]) == (0, True)
    assert passed_checks >= {"config", "models", "store", "service", "camera", "leds", "buttons"}


def test_doctor_with_invalid_config_fails_and_names_cause(tmp_path, config_path):
    config_path.write_text("[panel.leds]\nfault = 5")
    result = run_cli("doctor", "--config", config_path, "--data-dir", tmp_path)
    assert result.exit_status == 1
    assert "GPIO 5 is used twice" in " ".join(result.stdout.split())


def test_device_checker_names_unlit_led_and_swapped_buttons(config_path, monkeypatch):
    config = load_config(config_path)
    devices = create_devices(config)
    swapped_names = {"NEXT": "OK", "OK": "NEXT"}

    def press_requested_button(instruction, **options):
        name = instruction.removeprefix("Press ").rstrip(".")
        for is_pressed in (True, False, True, False):
            devices.panel.set_button(Button[swapped_names.get(name, name)], is_pressed=is_pressed)

    monkeypatch.setattr("builtins.print", press_requested_button)
    checker = DeviceChecker(
        config, devices, lambda question: not devices.panel.get_led_state().is_fault_lit
    )
    failures = {
        result.name: result.message for result in checker.run_checks() if result.status == "failed"
    }
    assert failures.keys() == {"camera", "leds", "buttons"}
    assert "camera.avi" in failures["camera"]
    assert failures["leds"].startswith("the fault lamp (GPIO 23):")
    assert failures["buttons"].startswith("NEXT acts as OK: wire it between GPIO 13 and ground; OK")
