"""A game on every page of the staff menu."""

from dataclasses import replace

from makeaface.domain.classroom import ClassroomSnapshot, PupilProgress
from makeaface.domain.faults import Component
from makeaface.domain.pupils import PICTURE_CODES
from makeaface.game.events import (
    ButtonPressed,
    ClassroomLoaded,
    ErasureFinished,
    ErasureOutcome,
    FaultRaised,
)
from makeaface.game.pages.confirmation_page import CONFIRMATION_HOLD_SECONDS
from makeaface.game.state import MenuScene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from tests.support.drive_gallery import build_drive_screens
from tests.support.game import GameHarness
from tests.support.menu import (
    INCORRECT_CODE,
    PROGRESS,
    PUPIL_PAGE,
    STAFF_CODE,
    create_busy_game,
    load_progress,
    walk_menu,
)


def _open_removal():
    return create_busy_game().open_menu(*PUPIL_PAGE, "page.remove")


def _confirm_removal():
    return _open_removal().press_buttons(*STAFF_CODE).select_entries("removal.remove")


def _finish_removal(outcome, **classroom_changes):
    game = _confirm_removal().hold_button(Button.OK, CONFIRMATION_HOLD_SECONDS + 0.1)
    return game.load_classroom(**classroom_changes).send_event(ErasureFinished(outcome))


def _open_figures(label_key, progress):
    return load_progress(GameHarness(12).open_menu(*PUPIL_PAGE, label_key), progress)


def build_menu_screens():
    """Map a name to a game: one for each page type that the walk reaches, and special cases."""
    screens = {}
    for _, game in walk_menu(create_busy_game()):
        if isinstance(game.scene, MenuScene):
            screens.setdefault(type(game.scene).__name__, game)
    one_day = {Expression.HAPPY: PROGRESS.days[Expression.HAPPY][-1:]}
    screens |= {
        "main": GameHarness(12).open_menu(),
        "unerased_backup": create_busy_game().load_classroom(unerased_backups=("a",)).open_menu(),
        "moved": GameHarness(12).load_classroom(has_card_moved=True).open_menu(),
        "new_class": create_busy_game()
        .load_classroom(has_card_moved=True)
        .open_menu("moved.new_class")
        .press_buttons(*STAFF_CODE),
        "every_notice": create_busy_game()
        .load_classroom(is_store_recovered=True, unerased_backups=("a",))
        .open_menu(),
        "recovered": GameHarness()
        .load_classroom(is_store_recovered=True)
        .open_menu("recovery.title"),
        "network_date": GameHarness()
        .load_classroom(is_date_from_network=True)
        .open_menu("page.kiosk", "page.date"),
        "no_round": GameHarness().open_menu("page.last_round"),
        "no_pupils": GameHarness().open_menu("page.pupils"),
        "all_pupils": create_busy_game(len(PICTURE_CODES)).open_menu("page.pupils"),
        "no_codes": GameHarness(len(PICTURE_CODES)).open_menu("page.add"),
        "freed_code": GameHarness()
        .load_classroom(freed_codes=frozenset(PICTURE_CODES))
        .open_menu("page.add"),
        "assessment_warning": GameHarness(expressions=(Expression.HAPPY,)).open_menu(
            "page.activities", "activity.assessment"
        ),
        "plan": GameHarness(plan=("imitate", "recognize", "story", "mirror")).open_menu(
            "page.settings", "page.activity_settings", "page.plan"
        ),
        "no_scores": _open_figures("page.progress", PupilProgress(answer_count=4)),
        "one_day": _open_figures("page.progress", PupilProgress(days=one_day)),
        "no_assessment": _open_figures("page.assessments", PupilProgress()),
        "one_assessment": _open_figures(
            "page.assessments", replace(PROGRESS, assessments=PROGRESS.assessments[:1])
        ),
        "staff_code": _open_removal().press_buttons(*STAFF_CODE[:2]),
        "unreadable_code": GameHarness()
        .send_event(ClassroomLoaded(ClassroomSnapshot()))
        .send_event(FaultRaised(Component.STORE, "busy"))
        .open_menu(),
        "date_code": create_busy_game().load_classroom(needs_date=True).press_buttons(Button.OK),
        "teacher_passes": _open_figures(
            "page.goals", replace(PROGRESS, goals=PROGRESS.goals[1:], suggestion=None)
        ),
        "choose_code": GameHarness().open_menu("page.choose_staff_code"),
        "open_goal": _open_figures(
            "page.goals", replace(PROGRESS, goals=PROGRESS.goals[1:])
        ).select_entries("goal.name"),
        "lockout": _open_removal().press_buttons(*INCORRECT_CODE * 3),
        "new_year_confirmation": create_busy_game()
        .open_menu("page.kiosk", "page.new_year")
        .press_buttons(*STAFF_CODE)
        .select_entries("new_year.start"),
        "holding": _confirm_removal().send_event(ButtonPressed(Button.OK)).advance_time(2),
        "erased_with_backup": _finish_removal(ErasureOutcome.INCOMPLETE, unerased_backups=("a",)),
        **{f"erasure_{outcome}": _finish_removal(outcome) for outcome in ErasureOutcome},
    }
    return {f"menu_{name}": game for name, game in screens.items()} | build_drive_screens()
