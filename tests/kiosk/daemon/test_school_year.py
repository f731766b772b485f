"""A teacher's year. Only the buttons, the power switch and the SD card are touched."""

import datetime
import shutil

import pytest

from makeaface.domain.goals import SuggestionType
from makeaface.domain.pupils import PICTURE_CODES
from makeaface.game.events import ErasureOutcome
from makeaface.game.menu.navigation import get_entries
from makeaface.game.pages.staff_code_pages import StaffCodePage
from makeaface.storage import ClockSource
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from tests.support.game import choose_date
from tests.support.menu import STAFF_CODE

FIRST_DAY = datetime.date(2027, 9, 6)
OTHER_EXPRESSIONS = ("word.neutral", "word.sad", "word.angry")


def open_pupil_page(kiosk, pupil, *label_keys):
    kiosk.open_menu("page.pupils")
    while (
        get_entries(kiosk.state, kiosk.state.scene)[kiosk.state.scene.selected_index].pupil != pupil
    ):
        kiosk.press_buttons(Button.NEXT)
    return kiosk.press_buttons(Button.OK).select_entries(*label_keys)


def enter_code(kiosk, repeat_count=1):
    assert isinstance(kiosk.state.scene, StaffCodePage)
    return kiosk.press_buttons(*STAFF_CODE * repeat_count)


def close_menu(kiosk):
    return kiosk.press_buttons(Button.BREAK)


def select_pupil(kiosk, pupil):
    while kiosk.state.selected_pupil != pupil:
        kiosk.press_buttons(Button.NEXT)
    return kiosk


def finish_round(kiosk):
    """The pupil makes every face; the teacher then lets the kiosk return to its idle screen."""
    return kiosk.run_until("finished", 400).run_until("rest")


def play_round(kiosk, pupil):
    return finish_round(select_pupil(kiosk, pupil).press_buttons(Button.REQUEST))


def play_assessment(kiosk, pupil):
    select_pupil(kiosk, pupil).open_menu("page.activities", "activity.assessment")
    return finish_round(kiosk)


def wait_for_drive(kiosk):
    result = kiosk.run_until(lambda: hasattr(kiosk.state.scene, "result")).state.scene.result
    assert result.failure is None
    return result


def get_pupil_ids(kiosk):
    return {record.pupil_id for record in kiosk.stored_attempts}


def start_day(kiosk, day_number):
    date = FIRST_DAY + datetime.timedelta(day_number)
    if kiosk.restart(date).state.classroom.needs_date:  # After more than three weeks.
        choose_date(enter_code(kiosk.press_buttons(Button.OK)), date)
    return kiosk


@pytest.mark.slow
def test_school_year_with_buttons_alone(kiosk):
    kiosk.start_date = FIRST_DAY
    kiosk.clock_source = ClockSource.BATTERY
    kiosk.camera.fps = 5

    # September: add a class, skipping the second code, and choose the staff code.
    kiosk.start().open_menu("page.add", "menu.add_this", "menu.add_another", "menu.skip_code")
    close_menu(kiosk.select_entries("menu.add_this", "menu.add_another", "menu.add_this"))
    learner, mover, leaver = kiosk.state.classroom.pupils
    assert [learner.code, mover.code, leaver.code] == [PICTURE_CODES[index] for index in (0, 2, 3)]
    close_menu(enter_code(kiosk.open_menu("page.kiosk", "page.choose_staff_code"), 2))
    play_assessment(kiosk, learner)
    play_round(play_round(kiosk, mover), leaver)

    # Set the default goal for happy, and meet it on three days.
    open_pupil_page(kiosk, learner, "menu.own_settings", "page.difficulty", "page.expressions")
    close_menu(kiosk.select_entries(*OTHER_EXPRESSIONS))
    close_menu(
        open_pupil_page(start_day(kiosk, 1), learner, "page.goals", "page.new_goal", "goal.save")
    )
    for day_count, day_number in enumerate((1, 2, 7), 1):
        play_round(start_day(kiosk, day_number), learner)
        (status,) = open_pupil_page(kiosk, learner, "page.goals").state.scene.progress.goals
        assert (status.goal.target, status.streak_day_count) == (Expression.HAPPY, day_count)
    assert status.met_date == FIRST_DAY + datetime.timedelta(7)
    assert kiosk.state.classroom.played_this_week == {learner.id}
    suggestion = kiosk.state.scene.progress.suggestion
    assert suggestion.type == SuggestionType.NEW_FACE
    expressions = (
        kiosk.press_buttons(Button.OK).state.classroom.get_settings(learner.id).expressions
    )
    assert expressions == (Expression.HAPPY, suggestion.next_goal.target)

    # Save a backup to a drive.
    close_menu(kiosk).open_menu("drive.title", "drive_task.save_backup")
    wait_for_drive(kiosk)

    # November: a pupil moves away. Saving their report comes first.
    enter_code(open_pupil_page(start_day(kiosk, 70), mover, "page.remove"))
    report_path = wait_for_drive(kiosk.select_entries("removal.save_report")).saved_path
    assert (kiosk.drive_directory / report_path).exists()
    kiosk.select_entries("button.back", "removal.remove").confirm_by_holding()
    assert kiosk.state.scene.outcome == ErasureOutcome.INCOMPLETE  # The drive holds a backup.
    assert get_pupil_ids(kiosk) == {learner.id, leaver.id}
    kiosk.press_buttons(Button.OK).select_entries("drive.title", "drive_task.save_backup")
    wait_for_drive(kiosk)
    assert not kiosk.run_for(1).state.classroom.unerased_backups
    assert kiosk.state.classroom.free_codes[-1] == mover.code
    saved_attempts = kiosk.stored_attempts

    # December: the card is lost. Restore onto a new one, which needs a new staff code.
    kiosk.stop()
    shutil.rmtree(kiosk.data_directory)
    assert not start_day(kiosk, 90).state.classroom.pupils
    enter_code(kiosk.open_menu("page.choose_staff_code"), 2)
    kiosk.select_entries("drive.title", "drive_task.list_backups")
    wait_for_drive(kiosk)
    wait_for_drive(kiosk.press_buttons(Button.OK).confirm_by_holding())
    if close_menu(kiosk).state.classroom.has_card_moved:  # Unless the directory's inode is reused.
        kiosk.press_buttons(Button.OK).select_entries("moved.same_class")
    assert kiosk.state.classroom.pupils == (learner, leaver)
    assert kiosk.stored_attempts == saved_attempts

    # February: the first assessment is about to expire. Compare it with a second one.
    assert not start_day(kiosk, 160).state.classroom.expiring_assessments
    assert set(start_day(kiosk, 170).state.classroom.expiring_assessments) == {learner.id}
    select_pupil(kiosk, learner).open_menu("page.activities", "activity.assessment")
    finish_round(kiosk.select_entries("menu.start_anyway"))
    kiosk.open_menu("expiry.entry", "menu.verbatim", "expiry.view")
    dates = [result.date for result in kiosk.state.scene.progress.assessments]
    assert dates == [FIRST_DAY, FIRST_DAY + datetime.timedelta(170)]

    # July: last autumn's rounds expire, once two days of use have confirmed the date.
    for day_number in (300, 301):
        start_day(kiosk, day_number)
    play_round(kiosk, leaver)
    assert min(record.date for record in kiosk.stored_attempts) == dates[1]
    play_round(play_round(kiosk, None), learner)

    # The next September: one pupil leaves, and the other keeps their goals and stickers.
    profile = kiosk.state.classroom.profiles[learner.id]
    enter_code(start_day(kiosk, 364).open_menu("page.kiosk", "page.new_year"))
    kiosk.select_entries("page.leaving", "new_year.everyone", "menu.verbatim", "menu.done")
    kiosk.select_entries("new_year.start").confirm_by_holding()
    assert close_menu(kiosk).state.classroom.pupils == (learner,)
    assert get_pupil_ids(kiosk) == {learner.id}
    assert kiosk.state.classroom.profiles == {learner.id: profile} and profile.sticker_count
    goals = open_pupil_page(kiosk, learner, "page.goals").state.scene.progress.goals
    assert [status.met_date for status in goals] == [FIRST_DAY + datetime.timedelta(7), None]
