from functools import partial

import pytest

from makeaface.config.loader import load_config
from makeaface.config.schema import CameraConfig, DisplayConfig, PanelConfig
from makeaface.daemon.service import ConfigReloader
from makeaface_firmware.controls import Button
from makeaface_firmware.playback import VideoFileCamera
from tests.support.daemon import write_blank_video


def test_reload_during_round_is_deferred_until_it_ends(kiosk, tmp_path, monkeypatch):
    event_loop = kiosk.event_loop
    create_camera = partial(VideoFileCamera, get_time=event_loop.get_time, sleep=event_loop.sleep)
    monkeypatch.setattr("makeaface.devices.VideoFileCamera", create_camera)
    kiosk.start().press_buttons(Button.REQUEST)
    kiosk.reload_config(language="fr", camera=CameraConfig(write_blank_video(tmp_path)))
    assert kiosk.controller.config.language == "en" and kiosk.camera.is_on
    assert kiosk.press_buttons(Button.BREAK).controller.config.language == "en"
    kiosk.press_buttons(Button.NEXT, Button.REQUEST).run_for(0.5)
    assert kiosk.speaker.played_clips[-1].match("fr/voice/intro.request.ogg")
    assert kiosk.controller.vision.latest_frame.image.shape == (120, 160, 3)
    assert not kiosk.camera.is_on


def test_reload_applies_language_and_size_to_display(kiosk):
    english_pixels = kiosk.start().screen_pixels
    french_pixels = kiosk.reload_config(language="fr").screen_pixels
    assert french_pixels != english_pixels and len(set(french_pixels)) > 50
    kiosk.reload_config(display=DisplayConfig("fake", (1024, 600)))
    assert kiosk.controller.display.display.surface.size == (1024, 600)


@pytest.mark.parametrize("text", ['langauge = "fr"', 'language = "fr"\nscorer = "absent.tflite"'])
def test_reload_of_invalid_config_keeps_old_config_and_reports_fault(kiosk, tmp_path, text):
    config_path = tmp_path / "new.toml"
    config_path.write_text(text)
    kiosk.start(has_real_models=True)
    ConfigReloader(kiosk.controller, partial(load_config, config_path)).reload_config()
    assert kiosk.run_for(1).status_text.startswith("Ready. New config refused")
    assert kiosk.controller.config == kiosk.config
    assert kiosk.reload_config(scorer="movement").status_text == "Ready"
    assert kiosk.state.scorer_name == "movement"


def test_reload_replaces_panel(kiosk):
    assert kiosk.start().controller.panel.has_buttons
    assert not kiosk.reload_config(panel=PanelConfig("keyboard")).controller.panel.has_buttons


def test_reload_with_new_camera_clears_fault_of_unresponsive_camera(kiosk, tmp_path):
    kiosk.start().camera.failing_read_count = 1
    assert kiosk.press_buttons(Button.REQUEST).run_until("fault", 5).leds.is_fault_lit
    assert (
        kiosk.reload_config(camera=CameraConfig(write_blank_video(tmp_path))).status_text == "Ready"
    )
