"""Rounds through the real controller, on a simulated clock."""

from dataclasses import replace

import pygame
import pytest

from makeaface.config.schema import SpeakerConfig
from makeaface.game.selectors import get_baseline
from makeaface.locales import load_translator
from makeaface.ui.renderer import Renderer
from makeaface_firmware.controls import GAUGE_STEP_COUNT, Button, LedState
from makeaface_firmware.playback import VideoFileCamera
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from tests.support.daemon import DaemonHarness

IDLE_LEDS = LedState(is_request_lit=True, is_imitate_lit=True)


def play_round_with_overrides(kiosk):
    """Skip angry, accept sad with OK, and return the peak gauge level of each target."""
    peak_gauges = {}
    kiosk.press_buttons(Button.REQUEST, Button.NEXT)
    while kiosk.screen_name != "finished":
        if kiosk.screen_name != "trying":
            kiosk.run_until(lambda: kiosk.screen_name in ("trying", "finished"))
            continue
        target = kiosk.state.scene.round.cue.target
        while target != "angry" and kiosk.screen_name == "trying":
            peak_gauges[target] = max(peak_gauges.get(target, 0), kiosk.leds.gauge_steps)
            kiosk.controller.run_once()
        if target == "sad":
            kiosk.press_buttons(Button.OK)
        kiosk.press_buttons(Button.NEXT)
    return peak_gauges


def test_round_with_real_face_drives_gauge_and_stores_attempts(kiosk, public_data_directory):
    video_path = public_data_directory / "videos/rest_smile_rest.mp4"
    kiosk.camera = VideoFileCamera(video_path, kiosk.event_loop.get_time, kiosk.event_loop.sleep)
    peak_gauges = play_round_with_overrides(kiosk.start(has_real_models=True))
    assert peak_gauges["happy"] == GAUGE_STEP_COUNT > 2 > peak_gauges["sad"]
    assert {path.stem for path in kiosk.speaker.played_clips} >= {"ask.happy", "ask.sad"}
    records = kiosk.run_for(0.1).stored_attempts
    by_target = {record.target: record for record in records}
    assert len(records) == 4
    assert by_target["happy"].score >= 7 and by_target["happy"].is_baseline_corrected
    assert by_target["sad"].score <= 3 and by_target["sad"].is_accepted
    assert (by_target["angry"].outcome, by_target["angry"].score) == ("skipped", None)
    model_version = FacePipeline(load_scorer("network")).version
    assert {(record.pupil_id, record.activity, record.model) for record in records} == {
        (None, "request", model_version)
    }


def test_round_updates_leds_status_and_screen(kiosk):
    idle_pixels = kiosk.start().screen_pixels
    assert (kiosk.leds, kiosk.status_text) == (IDLE_LEDS, "Ready")
    kiosk.press_buttons(Button.REQUEST)
    assert kiosk.leds == LedState(is_request_lit=True, is_camera_lit=True)
    assert (kiosk.screen_name, kiosk.status_text) == ("schedule", "In a round")
    assert kiosk.screen_pixels != idle_pixels

    kiosk.run_until("finished")
    expected_surface = pygame.Surface(kiosk.display.surface.size, depth=32)
    Renderer(load_translator("en")).draw_frame(expected_surface, kiosk.state, kiosk.now)
    # No pixel of the self-view survives the incremental repaints.
    assert kiosk.screen_pixels == pygame.image.tobytes(expected_surface, "RGB")
    assert kiosk.run_until("rest").leds == IDLE_LEDS


@pytest.mark.parametrize("screen_name", ["schedule", "framing", "resting", "trying", "result"])
def test_break_stops_camera_and_resets_tracking_within_200_ms(kiosk, screen_name):
    kiosk.start().press_buttons(Button.IMITATE).run_until(screen_name)
    kiosk.camera.fps = 12
    pixels_before = kiosk.screen_pixels
    press_time = kiosk.now
    kiosk.panel.set_button(Button.BREAK, is_pressed=True)
    kiosk.run_until(lambda: not kiosk.leds.is_camera_lit)
    assert kiosk.now - press_time <= 0.2
    assert kiosk.screen_name == "break" and kiosk.screen_pixels != pixels_before
    assert not kiosk.camera.is_on and not kiosk.pipeline.is_tracking
    assert kiosk.controller.vision.latest_frame is None
    kiosk.press_buttons(Button.OK)
    assert kiosk.camera.is_on and kiosk.screen_name == screen_name


def test_break_ended_before_camera_stops_resumes_capture(kiosk):
    kiosk.start().press_buttons(Button.REQUEST)
    kiosk.panel.set_button(Button.BREAK, is_pressed=True)
    kiosk.panel.set_button(Button.OK, is_pressed=True)
    assert kiosk.run_until("resting").camera.is_on


def test_result_computed_during_break_press_is_discarded(kiosk):
    process_frame = kiosk.start().press_buttons(Button.REQUEST).pipeline.process_frame

    def press_break_and_process(*args):
        kiosk.panel.set_button(Button.BREAK, is_pressed=True)
        return process_frame(*args)

    kiosk.pipeline.process_frame = press_break_and_process
    assert kiosk.run_until("break").controller.vision.latest_frame is None


def test_camera_runs_only_in_round_and_with_lamp_lit(kiosk):
    lamp_levels = []

    def wrap_method(method):
        return lambda: lamp_levels.append(kiosk.leds.is_camera_lit) or method()

    for name in ("start", "read", "stop"):
        setattr(kiosk.camera, name, wrap_method(getattr(kiosk.camera, name)))
    kiosk.start().run_for(40)
    assert not lamp_levels
    kiosk.press_buttons(Button.REQUEST).run_until("finished").run_for(0.1)
    assert lamp_levels and all(lamp_levels)
    assert not kiosk.camera.is_on and not kiosk.leds.is_camera_lit


def test_pipeline_receives_baseline_of_current_round_only(kiosk):
    kiosk.start().run_until_second_attempt()
    assert kiosk.pipeline.last_baseline is get_baseline(kiosk.state) is not None
    kiosk.press_buttons(Button.BREAK, Button.NEXT, Button.REQUEST).run_for(0.5)
    assert kiosk.controller.is_in_round and kiosk.pipeline.last_baseline is None


def test_round_timing_is_independent_of_frame_rate(tmp_path):
    def measure_first_attempt(fps):
        kiosk = DaemonHarness(tmp_path / str(fps), fps=fps).start()
        end_time = kiosk.press_buttons(Button.REQUEST).run_until("result").now
        kiosk.stop()
        assert kiosk.controller.vision.frames_per_second == pytest.approx(fps, rel=0.05)
        return end_time

    assert measure_first_attempt(12) == pytest.approx(measure_first_attempt(30), abs=0.4)


def test_shutdown_during_round_saves_every_attempt(kiosk):
    kiosk.start().run_until_second_attempt().stop()
    assert kiosk.stored_outcomes == ["scored", "interrupted"]
    assert not kiosk.camera.is_on
    assert kiosk.systemd_messages[-1].startswith("STOPPING=1")


def test_window_close_button_stops_controller(kiosk):
    assert not kiosk.start().controller.is_stopping
    kiosk.display.is_quit_requested = True
    assert kiosk.run_for(0.1).controller.is_stopping


def test_journal_has_no_entry_about_round(kiosk, journal):
    kiosk.start().run_until_second_attempt().press_buttons(Button.BREAK, Button.NEXT).run_until(
        "rest"
    )
    entries = [(record.MAKEAFACE_EVENT, record.message) for record in journal.records]
    assert entries == [("started", "Ready")]


def test_retention_runs_without_command(kiosk):
    kiosk.start().reload_config(retention_days=2)
    kiosk.run_until_second_attempt().press_buttons(Button.BREAK, Button.NEXT)
    daily_attempt_counts = []
    for _ in range(16):
        kiosk.event_loop.sleep(86_400)
        daily_attempt_counts.append(len(kiosk.run_for(2).stored_attempts))
    assert (daily_attempt_counts[0], daily_attempt_counts[-1]) == (2, 0)


def test_custom_recording_replaces_bundled_clip_unless_unplayable(kiosk, tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/Intro.Request.WAV").write_bytes(b"sound")
    (tmp_path / "en/resting.first.ogg").touch()
    kiosk.config = replace(kiosk.config, speaker=SpeakerConfig(recordings_directory=tmp_path))
    kiosk.start().press_buttons(Button.REQUEST).run_until("resting").run_for(0.5)
    assert kiosk.speaker.played_clips[0] == tmp_path / "en/Intro.Request.WAV"
    assert kiosk.speaker.played_clips[-1].match("locales/en/voice/resting.first.ogg")
    assert "resting.first.ogg cannot be played" in kiosk.status_text


def test_break_stops_playback_and_skips_queued_prompt(kiosk):
    stop_times = []
    kiosk.speaker.stop_playback = lambda: stop_times.append(kiosk.now)
    kiosk.start().press_buttons(Button.REQUEST).run_for(0.5)
    kiosk.speaker.played_clips.clear()
    stop_times.clear()
    kiosk.controller.audio.play_voice_prompt("ask.happy")
    kiosk.press_buttons(Button.BREAK)
    assert stop_times and not kiosk.speaker.played_clips
