"""After a store fault the kiosk reports the cause, and no attempt or setting is lost silently."""

import math
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

from makeaface.domain.faults import Component
from makeaface.domain.settings import Settings
from makeaface.errors import FaultCause
from makeaface.fault_history import append_fault_history, load_fault_history
from makeaface.game.events import ErasureOutcome
from makeaface.game.staff_access import StaffAccess
from makeaface.storage import BufferedStore, ClockSource, StoreError
from makeaface.storage.buffering import buffered_store
from makeaface.storage.database.files import STORE_FILE_NAME
from makeaface.storage.database.locking import lock_data_directory
from makeaface_firmware.controls import Button
from tests.support.daemon import START_DATE
from tests.support.game import STAFF_CODE
from tests.support.screens import get_texts
from tests.support.storage import create_classroom, simulate_full_disk


def raise_store_error(*args):
    raise StoreError("disk I/O error")


def test_full_disk_buffers_attempts_and_blocks_new_round(kiosk):
    kiosk.start().press_buttons(Button.REQUEST)
    with simulate_full_disk():
        kiosk.run_until("finished").press_buttons(Button.REQUEST)
    assert kiosk.screen_name == "fault" and kiosk.status_text.startswith("Scores cannot be saved")
    kiosk.assert_recovery(timeout_seconds=6)
    assert kiosk.stored_outcomes == ["scored"] * 4


def test_shutdown_on_full_disk_logs_unsaved_attempt_count(kiosk, journal):
    kiosk.start().press_buttons(Button.REQUEST)
    with simulate_full_disk():
        kiosk.run_until("finished")
        journal.clear()
        kiosk.stop()
    assert any("Tries not saved to the store: 4." in message for message in journal.messages), (
        journal.messages
    )


def test_shutdown_after_storage_thread_crash_logs_unsaved_attempt_count(
    kiosk, journal, monkeypatch
):
    kiosk.start().run_until_second_attempt()
    monkeypatch.setattr(BufferedStore, "submit_command", None)
    kiosk.stop()
    assert journal.messages[-1].endswith("Tries not saved: 1")


def test_failed_classroom_read_is_fault_and_keeps_settings(kiosk, monkeypatch):
    kiosk.start().open_menu("page.settings", "page.pace", "setting.is_sound_enabled").press_buttons(
        Button.BREAK
    )
    with monkeypatch.context() as patch:
        patch.setattr(BufferedStore, "load_classroom", raise_store_error)
        assert kiosk.run_for(6).press_buttons(Button.REQUEST).screen_name == "fault"
        assert kiosk.status_text == "disk I/O error"
        assert not kiosk.state.classroom.settings.is_sound_enabled
    kiosk.assert_recovery()


def test_failed_progress_read_is_temporary_fault(kiosk, monkeypatch):
    monkeypatch.setattr(BufferedStore, "load_progress", raise_store_error)
    kiosk.start().open_menu("page.add", "menu.add_this", "menu.done", "page.pupils")
    kiosk.press_buttons(Button.OK).select_entries("page.progress")
    assert kiosk.state.scene.progress is None
    assert "STATUS=disk I/O error" in kiosk.systemd_messages
    kiosk.press_buttons(Button.BREAK).assert_recovery()


def test_corrupt_store_is_recovered_and_recorded_in_history(kiosk):
    kiosk.data_directory.mkdir()
    (kiosk.data_directory / STORE_FILE_NAME).write_bytes(b"noise" * 2000)
    (kiosk.data_directory / "faults.json").write_bytes(b'[{"date": ')
    assert kiosk.start().run_for(1).status_text.startswith("Ready. The store was rebuilt")
    assert any("repaired its records" in text for text in get_texts(kiosk))
    assert (
        kiosk.open_menu("recovery.title", "menu.done").press_buttons(Button.BREAK).status_text
        == "Ready"
    )
    assert [entry["part"] for entry in load_fault_history(kiosk.data_directory)] == ["store"]


def test_two_settings_and_two_rounds_count_while_command_holds_lock(kiosk, monkeypatch):
    monkeypatch.setattr(buffered_store, "_LOCK_TIMEOUT_SECONDS", 0.001)
    kiosk.start().open_menu("page.add", "menu.add_this").press_buttons(Button.BREAK)
    with lock_data_directory(kiosk.data_directory):
        kiosk.press_buttons(Button.NEXT)
        for _ in range(2):
            kiosk.run_until_second_attempt().press_buttons(Button.BREAK, Button.NEXT)
        kiosk.open_menu("page.settings", "page.pace", "setting.is_sound_enabled")
        kiosk.select_entries("setting.is_self_paced", *["setting.wait_seconds"] * 2)
    classroom = kiosk.restart().state.classroom
    assert classroom.settings == Settings(
        is_sound_enabled=False, is_self_paced=True, wait_seconds=20
    )
    assert [profile.sticker_count for profile in classroom.profiles.values()] == [2]


def test_start_while_command_holds_lock_shows_that_cause(kiosk, monkeypatch):
    for name in ("_LOCK_TIMEOUT_SECONDS", "_LONG_LOCK_TIMEOUT_SECONDS"):
        monkeypatch.setattr(buffered_store, name, 0.001)
    create_classroom(kiosk.data_directory)
    with lock_data_directory(kiosk.data_directory):
        assert kiosk.start().state.faults[Component.STORE].cause == FaultCause.STORE_BUSY


def test_child_cannot_set_date_and_nothing_is_deleted(kiosk):
    kiosk.start().open_menu("page.choose_staff_code").press_buttons(*STAFF_CODE * 2, Button.BREAK)
    kiosk.run_until_second_attempt().press_buttons(Button.BREAK, Button.NEXT)
    kiosk.clock_source = ClockSource.NONE
    kiosk.restart().press_buttons(*([Button.NEXT] * 4 + [Button.OK]) * 2)
    for _ in range(7):  # Staff accept whatever OK proposes.
        kiosk.restart().run_for(1)
        kiosk.controller.state = replace(kiosk.state, staff_access=StaffAccess(math.inf))
        classroom = kiosk.press_buttons(*[Button.OK] * 4).state.classroom
        assert (classroom.needs_date, classroom.today) == (True, START_DATE)
    assert classroom.is_date_overdue and len(kiosk.stored_attempts) == 2


def test_copied_card_becomes_new_class_with_buttons_alone(kiosk, tmp_path):
    create_classroom(tmp_path / "original")
    shutil.copytree(tmp_path / "original", kiosk.data_directory)
    kiosk.clock_source = ClockSource.NETWORK
    assert "card has moved" in kiosk.start().status_text
    kiosk.press_buttons(Button.OK).select_entries("moved.new_class").press_buttons(*STAFF_CODE * 2)
    assert kiosk.confirm_by_holding().state.scene.outcome == ErasureOutcome.COMPLETE
    assert (kiosk.restart().status_text, kiosk.state.classroom.pupils) == ("Ready", ())


def test_store_with_newer_schema_is_not_modified(kiosk):
    store_path = kiosk.data_directory / STORE_FILE_NAME
    BufferedStore(kiosk.data_directory).close()
    with closing(sqlite3.connect(store_path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    original_bytes = store_path.read_bytes()
    assert kiosk.start().run_for(40).press_buttons(Button.REQUEST).screen_name == "fault"
    assert "newer makeaface" in kiosk.status_text
    kiosk.stop()
    assert store_path.read_bytes() == original_bytes


def test_fault_history_merges_repeats_and_keeps_last_20(tmp_path):
    for index in [*range(25), 10]:
        append_fault_history(tmp_path, "camera", str(index))
    entries = load_fault_history(tmp_path)
    assert [int(entry["message"]) for entry in entries] == [*range(5, 10), *range(11, 25), 10]
    assert [entry["times"] for entry in entries] == [1] * 19 + [2]
    assert list(entries[0]) == ["date", "part", "message", "times"]
    assert len(entries[0]["date"]) == len("2027-01-04")
