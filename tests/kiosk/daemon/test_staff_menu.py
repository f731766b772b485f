"""Every storage effect of the game, driven from the panel's buttons to the store's file."""

import datetime

import pytest

from makeaface.cli import main
from makeaface.domain.settings import KioskPreferences
from makeaface.game.events import ErasureOutcome
from makeaface.game.pages.staff_code_pages import ChooseStaffCodePage, StaffCodeLockoutPage
from makeaface.storage import BufferedStore, ClockSource, Store, StoreError
from makeaface.storage.queries.rounds import load_last_round
from makeaface_firmware.controls import Button
from tests.support.daemon import START_DATE
from tests.support.game import choose_date
from tests.support.menu import INCORRECT_CODE, PUPIL_PAGE, STAFF_CODE


def add_pupil(kiosk):
    kiosk.open_menu("page.add", "menu.add_this").press_buttons(Button.BREAK)
    return kiosk.state.classroom.pupils[-1]


def play_short_round(kiosk):
    """Store one scored and one interrupted attempt, and return to the idle screen."""
    return (
        kiosk.run_until_second_attempt().press_buttons(Button.BREAK, Button.NEXT).run_until("rest")
    )


def load_stored_classroom(kiosk):
    kiosk.stop()
    with BufferedStore(kiosk.data_directory) as store:
        return store.load_classroom()


def load_stored_last_round(kiosk):
    with Store(kiosk.data_directory).open_snapshot() as connection:
        return load_last_round(connection)


def read_undone_flags(kiosk):
    with Store(kiosk.data_directory).open_snapshot() as connection:
        return [bool(row[0]) for row in connection.execute("SELECT undone FROM rounds")]


def test_menu_is_reported_in_status(kiosk):
    assert kiosk.start().open_menu().status_text == "In the staff menu"


def test_add_pupil_stores_pupil_who_can_then_play(kiosk):
    pupil = add_pupil(kiosk.start())
    kiosk.press_buttons(Button.NEXT).run_until_second_attempt()
    assert kiosk.stored_attempts[0].pupil_id == pupil.id
    assert load_stored_classroom(kiosk).pupils == (pupil,)


def test_undo_and_bring_back_toggle_stored_round(kiosk):
    play_short_round(kiosk.start()).open_menu("page.last_round", "menu.undo")
    assert read_undone_flags(kiosk) == [True]
    kiosk.select_entries("menu.bring_back")
    assert read_undone_flags(kiosk) == [False]


def test_move_round_changes_stored_pupil(kiosk):
    pupil = add_pupil(kiosk.start())
    assert {record.pupil_id for record in play_short_round(kiosk).stored_attempts} == {None}
    kiosk.open_menu("page.last_round", "menu.move").press_buttons(Button.NEXT, Button.OK)
    assert {record.pupil_id for record in kiosk.stored_attempts} == {pupil.id}


def test_class_setting_is_stored(kiosk):
    kiosk.start().open_menu("page.settings", "page.pace", "setting.is_sound_enabled")
    assert not load_stored_classroom(kiosk).settings.is_sound_enabled


def test_pupil_setting_is_stored_and_follow_deletes_it(kiosk):
    pupil = add_pupil(kiosk.start())
    kiosk.open_menu("page.pupils").press_buttons(Button.OK)
    classroom = kiosk.select_entries(
        "menu.own_settings", "page.appearance", "setting.is_motion_enabled"
    ).state.classroom
    assert classroom.settings.is_motion_enabled
    assert not classroom.pupil_settings[pupil.id].is_motion_enabled
    kiosk.press_buttons(Button.REQUEST).select_entries("setting.follow")
    assert not load_stored_classroom(kiosk).pupil_settings


def test_progress_page_shows_stored_rounds(kiosk):
    add_pupil(kiosk.start())
    play_short_round(kiosk.press_buttons(Button.NEXT))
    kiosk.open_menu("page.pupils").press_buttons(Button.OK).select_entries("page.progress")
    assert kiosk.state.scene.progress.round_count == 1


@pytest.mark.parametrize("clock_source", [ClockSource.BATTERY, ClockSource.NONE])
def test_set_date_dates_later_attempts(kiosk, clock_source):
    kiosk.clock_source = clock_source
    kiosk.start()
    if clock_source is ClockSource.NONE:
        assert kiosk.state.classroom.needs_date
        kiosk.press_buttons(Button.OK)
    else:
        kiosk.open_menu("page.kiosk", "page.date")
    expected_date = START_DATE + datetime.timedelta(days=2)
    choose_date(kiosk, expected_date).press_buttons(Button.BREAK)
    record = kiosk.run_for(6).run_until_second_attempt().stored_attempts[0]
    assert (record.date, record.is_date_trusted) == (expected_date, True)
    assert not kiosk.state.classroom.needs_date


def test_overrule_on_result_screen_changes_stored_attempt(kiosk):
    kiosk.start().press_buttons(Button.REQUEST, Button.NEXT).run_until("result").run_for(0.2)
    for button, expected_flags in ((Button.IMITATE, (False, True)), (Button.OK, (True, False))):
        (record,) = kiosk.press_buttons(button).run_for(0.2).stored_attempts
        assert (record.is_accepted, record.is_rejected) == expected_flags


def test_recognition_answer_and_sticker_are_stored_apart_from_attempts(kiosk):
    pupil = add_pupil(kiosk.start())
    kiosk.press_buttons(Button.NEXT).open_menu("page.activities", "activity.recognize")
    kiosk.press_buttons(Button.OK).run_for(2).press_buttons(Button.REQUEST).run_for(1)
    kiosk.press_buttons(Button.BREAK, Button.NEXT, Button.BREAK)
    assert kiosk.open_menu(*PUPIL_PAGE, "page.progress").state.scene.progress.answer_count == 1
    assert not kiosk.stored_attempts
    assert load_stored_classroom(kiosk).profiles[pupil.id].sticker_count == 1


def test_one_attempt_can_be_rejected_accepted_undone_and_brought_back(kiosk):
    play_short_round(kiosk.start()).open_menu("page.last_round", "page.attempts")
    for label_key, expected_flags in (
        ("attempt.reject", (False, True, False)),
        ("attempt.accept", (True, False, False)),
        ("attempt.undo", (True, False, True)),
        ("attempt.bring_back", (True, False, False)),
    ):
        kiosk.select_entries("attempt.name", label_key)
        first, second = load_stored_last_round(kiosk).attempts
        assert (first.is_accepted, first.is_rejected, first.is_undone) == expected_flags
        assert not (second.is_accepted or second.is_rejected or second.is_undone)


def test_language_changes_screen_and_voice_at_once_and_survives_restart(kiosk):
    english_pixels = kiosk.start().screen_pixels
    kiosk.open_menu("page.kiosk", "page.language", "language.fr").press_buttons(Button.BREAK)
    french_pixels = kiosk.screen_pixels
    assert french_pixels != english_pixels
    kiosk.press_buttons(Button.REQUEST)
    assert kiosk.speaker.played_clips[-1].match("fr/voice/*")
    assert kiosk.restart().screen_pixels == french_pixels
    assert kiosk.reload_config(retention_days=90).controller.config.language == "fr"


def test_failed_erasure_is_reported_and_keeps_pupil(kiosk, monkeypatch):
    def raise_error(*arguments):
        raise StoreError("the disk is full")

    pupil = add_pupil(kiosk.start())
    monkeypatch.setattr(BufferedStore, "run_erasure", raise_error)
    kiosk.open_menu(*PUPIL_PAGE, "page.remove").press_buttons(*STAFF_CODE * 2)
    kiosk.select_entries("removal.remove").confirm_by_holding()
    assert kiosk.state.scene.outcome == ErasureOutcome.FAILED
    assert load_stored_classroom(kiosk).pupils == (pupil,)


def test_unlock_command_resets_code_and_lockout(kiosk):
    kiosk.start().open_menu("page.kiosk", "page.choose_staff_code").press_buttons(*STAFF_CODE * 2)
    kiosk.restart().open_menu("page.kiosk", "page.new_year").press_buttons(*INCORRECT_CODE * 3)
    kiosk.restart().open_menu()
    assert isinstance(kiosk.state.scene, StaffCodeLockoutPage)
    assert main(["unlock", "--data-dir", str(kiosk.data_directory)]) == 0
    kiosk.press_buttons(Button.BREAK).run_for(6).open_menu("page.kiosk", "page.new_year")
    assert isinstance(kiosk.state.scene, ChooseStaffCodePage)
    assert kiosk.state.classroom.preferences == KioskPreferences()
