"""After a device fault the kiosk reports the cause, keeps every attempt, and recovers if it can."""

from dataclasses import replace

import pytest

from makeaface.daemon.runtime.worker import DEFAULT_STALL_TIMEOUT_SECONDS
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import UpdateSettings
from makeaface.errors import KioskError
from makeaface.fault_history import load_fault_history
from makeaface.storage import BufferedStore
from makeaface_firmware.controls import Button, ButtonEdge, LedState
from makeaface_firmware.errors import DeviceError
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.paths import EXPRESSION_MODEL_PATH
from tests.support.storage import add_pupil


def test_camera_missing_at_start_is_reported_and_recovers(kiosk):
    kiosk.camera.is_connected = False
    kiosk.start().run_for(60)
    assert (kiosk.status_text, kiosk.screen_name) == ("Camera not found", "fault")
    assert kiosk.leds.is_fault_lit
    assert kiosk.systemd_messages.count("WATCHDOG=1") >= 7
    assert kiosk.press_buttons(Button.REQUEST).screen_name == "fault"
    kiosk.camera.is_connected = True
    kiosk.assert_recovery()
    history = load_fault_history(kiosk.data_directory)
    assert [(entry["part"], entry["times"]) for entry in history] == [("camera", 1)]


def test_camera_with_one_failed_read_restarts_within_round(kiosk):
    kiosk.start().run_until_second_attempt().camera.failing_read_count = 1
    assert kiosk.run_until("finished").run_for(0.1).stored_outcomes == ["scored"] * 4


def test_unresponsive_camera_ends_round_and_recovers_only_with_frame(kiosk):
    kiosk.start().run_until_second_attempt().camera.failing_read_count = 3
    kiosk.run_until("fault", 5).run_for(20)
    assert kiosk.status_text == "Camera not answering: check the ribbon cable"
    assert kiosk.stored_outcomes == ["scored", "interrupted"]
    assert not kiosk.camera.is_on and not kiosk.leds.is_camera_lit
    assert kiosk.press_buttons(Button.REQUEST).screen_name == "fault"
    assert kiosk.press_buttons(Button.REQUEST).run_until("resting").status_text == "In a round"


def test_reconnected_webcam_recovers_without_press(kiosk):
    kiosk.start().press_buttons(Button.REQUEST).camera.is_connected = False
    kiosk.run_until("fault", 5).camera.is_connected = True
    kiosk.assert_recovery()


def test_bouncing_next_button_skips_one_attempt(kiosk):
    kiosk.start().press_buttons(Button.REQUEST).run_until("trying")
    for levels in ((True, False, True, False, True), (False, True, False)):
        for is_pressed in levels:
            kiosk.panel.set_button(Button.NEXT, is_pressed=is_pressed)
        kiosk.run_for(0.12)
    assert kiosk.run_for(0.1).stored_outcomes == ["skipped"]


def test_stuck_button_is_reported_and_other_buttons_work(kiosk):
    kiosk.start().panel.set_button(Button.BREAK, is_pressed=True)
    assert kiosk.run_for(32).status_text.startswith("Ready. Button stuck down (BREAK)")
    assert kiosk.press_buttons(Button.REQUEST).screen_name == "schedule"
    kiosk.panel.set_button(Button.BREAK, is_pressed=False)
    assert kiosk.run_for(1.5).status_text == "In a round"


def test_panel_that_fails_to_open_is_retried(kiosk, monkeypatch):
    def raise_device_error(on_edge):
        raise DeviceError("Pins are busy")

    with monkeypatch.context() as patch:
        patch.setattr(kiosk.panel, "open", raise_device_error)
        assert kiosk.start().status_text == "Ready. Pins are busy"
    kiosk.assert_recovery()


def test_screen_missing_at_start_is_retried(kiosk):
    kiosk.display.is_connected = False
    kiosk.start().press_buttons(Button.REQUEST)
    assert (kiosk.status_text, kiosk.leds) == ("Screen not found", LedState(is_fault_lit=True))
    kiosk.display.is_connected = True
    kiosk.assert_recovery()
    assert len(set(kiosk.screen_pixels)) > 50


def test_screen_disconnected_during_round_pauses_it(kiosk):
    kiosk.start().run_until_second_attempt().display.is_connected = False
    assert not kiosk.run_for(1.5).camera.is_on
    kiosk.display.is_connected = True
    assert kiosk.run_for(5).screen_name == "break"
    assert len(set(kiosk.screen_pixels)) > 50
    kiosk.press_buttons(Button.OK).run_until("finished")
    assert kiosk.run_for(0.1).stored_outcomes == ["scored"] * 4


def test_sound_fault_does_not_stop_round(kiosk):
    kiosk.start().speaker.is_connected = False
    assert kiosk.run_until_second_attempt().status_text == "In a round. No sound"
    kiosk.speaker.is_connected = True
    assert kiosk.run_until("result").run_for(0.5).status_text == "In a round"


@pytest.mark.parametrize(
    ("is_connected_later", "expected_status"), [(True, "Ready"), (False, "Ready. No sound")]
)
def test_sound_card_late_at_boot_is_not_fault(kiosk, is_connected_later, expected_status):
    kiosk.speaker.is_connected = False
    assert kiosk.start().run_for(1).status_text == "Ready"
    kiosk.speaker.is_connected = is_connected_later
    assert kiosk.run_for(5).status_text == expected_status


def test_status_shows_critical_fault_before_older_minor_fault(kiosk):
    kiosk.speaker.is_connected = False
    assert kiosk.start().run_for(6).status_text == "Ready. No sound"
    kiosk.camera.is_connected = False
    assert kiosk.run_for(6).status_text == "Camera not found"


def test_truncated_model_is_reported_and_loaded_once_repaired(kiosk, tmp_path):
    model_bytes = EXPRESSION_MODEL_PATH.read_bytes()
    model_path = tmp_path / "our.tflite"
    model_path.write_bytes(model_bytes[: len(model_bytes) // 2])
    kiosk.config = replace(kiosk.config, scorer=str(model_path))
    assert kiosk.start(has_real_models=True).press_buttons(Button.REQUEST).screen_name == "fault"
    assert "our.tflite" in kiosk.status_text and not kiosk.camera.is_on
    model_path.write_bytes(model_bytes)
    kiosk.assert_recovery()


def test_scorer_without_required_expression_blocks_rounds(kiosk):
    kiosk.pipeline.scorer.expressions = DEFAULT_EXPRESSIONS[:3]
    assert kiosk.start().press_buttons(Button.REQUEST).screen_name == "fault"
    assert "does not know angry" in kiosk.status_text
    kiosk.open_menu("page.settings", "page.difficulty", "page.expressions", "word.angry")
    kiosk.press_buttons(Button.BREAK).assert_recovery()


@pytest.mark.parametrize("component", ["camera", "model", "sound", "history"])
def test_stalled_worker_suspends_watchdog_notifications(kiosk, component):
    event_loop = kiosk.start().event_loop
    worker = next(worker for worker in event_loop.workers if worker.component == component)
    messages_during_stall = []

    def simulate_stall():
        event_loop.sleep(DEFAULT_STALL_TIMEOUT_SECONDS + 1)
        kiosk.systemd_messages.clear()
        event_loop.call_soon_threadsafe(lambda: None)
        kiosk.controller.run_once()
        messages_during_stall.extend(kiosk.systemd_messages)

    worker.submit_job(simulate_stall)
    kiosk.run_until(lambda: messages_during_stall)
    assert "WATCHDOG=1" not in messages_during_stall
    assert f"The {component} thread is stalled" in messages_during_stall[-1]
    kiosk.assert_recovery()
    assert "WATCHDOG=1" in kiosk.systemd_messages


def test_crashed_worker_stops_kiosk_and_keeps_attempts(kiosk):
    kiosk.start().run_until_second_attempt().pipeline.process_frame = None
    with pytest.raises(KioskError, match="the model thread crashed"):
        kiosk.run_for(1)
    kiosk.stop()
    assert kiosk.stored_outcomes == ["scored", "interrupted"]


def test_crashed_camera_thread_stops_camera(kiosk):
    kiosk.start().press_buttons(Button.REQUEST).camera.read = None
    with pytest.raises(KioskError, match="the camera thread crashed"):
        kiosk.run_for(1)
    assert not kiosk.camera.is_on


def test_release_within_debounce_interval_is_not_lost(kiosk):
    kiosk.start().panel.set_button(Button.OK, is_pressed=True)
    kiosk.panel.set_button(Button.OK, is_pressed=False)
    assert kiosk.run_for(3).screen_name == "activities"  # A lost release would open the menu.


def test_key_held_while_screen_disconnects_is_released(kiosk):
    key_edges = iter([[ButtonEdge(Button.OK, is_pressed=True)]])
    kiosk.start().display.poll_key_events = lambda: next(key_edges, [])
    assert Button.OK in kiosk.run_for(0.1).state.press_times
    kiosk.display.is_connected = False
    assert not kiosk.run_for(1.5).state.press_times


def test_scorer_without_expression_of_one_pupil_is_fault(kiosk):
    with BufferedStore(kiosk.data_directory) as store:
        store.submit_command(
            UpdateSettings(add_pupil(store).id, vars(Settings(expressions=(Expression.SCARED,))))
        )
    kiosk.pipeline.scorer.expressions = DEFAULT_EXPRESSIONS
    assert "does not know scared" in kiosk.start().run_for(1.5).status_text
