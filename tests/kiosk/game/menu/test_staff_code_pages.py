from dataclasses import replace

import pytest

from makeaface.game.menu.removal_pages import NewYearPage, RemovePupilPage
from makeaface.game.pages.staff_code_pages import (
    ChooseStaffCodePage,
    EnterStaffCodePage,
    StaffCodeLockoutPage,
)
from makeaface.game.staff_access import get_lockout_seconds, verify_staff_code
from makeaface.game.state import IdleScene
from makeaface_firmware.controls import Button
from tests.support.game import GameHarness
from tests.support.menu import INCORRECT_CODE, PREFERENCES, PUPIL_PAGE, STAFF_CODE, create_busy_game

OTHER_CODE = (Button.OK, Button.OK, Button.NEXT, Button.NEXT, Button.OK)


def open_removal(game):
    return game.open_menu(*PUPIL_PAGE, "page.remove")


def get_code_hash(game):
    return game.state.classroom.preferences.staff_code_hash


def test_first_use_chooses_code_twice_and_then_continues():
    game = open_removal(GameHarness(1)).press_buttons(*STAFF_CODE)
    assert isinstance(game.scene, ChooseStaffCodePage) and get_code_hash(game) is None
    assert isinstance(game.press_buttons(*STAFF_CODE).scene, RemovePupilPage)
    assert verify_staff_code(STAFF_CODE, get_code_hash(game))
    assert not verify_staff_code(OTHER_CODE, get_code_hash(game))


@pytest.mark.parametrize(
    ("buttons", "message_key"),
    [(STAFF_CODE + OTHER_CODE, "mismatch"), ((Button.OK,) * 10, "too_simple")],
)
def test_unconfirmed_or_one_button_code_is_not_stored(buttons, message_key):
    game = open_removal(GameHarness(1)).press_buttons(*buttons)
    assert game.scene.get_message(game.state).key == f"staff_code.{message_key}"
    assert not game.effects


def test_each_erasure_asks_for_code_in_staff_mode():
    game = open_removal(create_busy_game()).press_buttons(*STAFF_CODE, *[Button.REQUEST] * 3)
    assert isinstance(game.select_entries("page.kiosk", "page.new_year").scene, EnterStaffCodePage)
    assert isinstance(game.press_buttons(*STAFF_CODE).scene, NewYearPage)


def test_tapping_one_button_causes_no_lockout():
    game = open_removal(create_busy_game()).press_buttons(*[Button.OK] * 50, *STAFF_CODE)
    assert isinstance(game.scene, RemovePupilPage)


def test_break_leaves_code_page_without_counting_failure():
    game = open_removal(create_busy_game()).press_buttons(*STAFF_CODE[:4], Button.BREAK)
    assert (game.scene, game.effects) == (IdleScene(), [])


def test_third_failure_locks_out_until_delay_has_passed():
    game = open_removal(create_busy_game()).press_buttons(*INCORRECT_CODE * 3)
    assert isinstance(game.scene, StaffCodeLockoutPage)
    assert isinstance(open_removal(game.advance_time(50)).scene, StaffCodeLockoutPage)
    open_removal(game.advance_time(50)).press_buttons(*INCORRECT_CODE)
    assert game.scene.minute_count == 2
    open_removal(game.advance_time(121)).press_buttons(*STAFF_CODE)
    assert isinstance(game.scene, RemovePupilPage)
    assert game.state.classroom.preferences == PREFERENCES


def test_lockout_doubles_up_to_limit():
    counts = (0, 2, 3, 4, 6, 7, 1000)
    assert [get_lockout_seconds(count) for count in counts] == [0, 0, 60, 120, 480, 900, 900]


def test_restart_does_not_end_lockout():
    preferences = replace(PREFERENCES, staff_code_failure_count=4)
    game = GameHarness(1).load_classroom(preferences=preferences).open_menu()
    assert game.scene.minute_count == 2


def test_lockout_applies_when_failures_cannot_be_stored():
    game = open_removal(create_busy_game())
    for _ in range(3):
        game.press_buttons(*INCORRECT_CODE).load_classroom(preferences=PREFERENCES)
    assert isinstance(game.scene, StaffCodeLockoutPage)


def test_changing_code_requires_old_code():
    game = create_busy_game().open_menu("page.kiosk", "staff_code.change")
    assert verify_staff_code(STAFF_CODE, get_code_hash(game.press_buttons(*OTHER_CODE * 2)))
    game.press_buttons(*STAFF_CODE, *OTHER_CODE * 2)
    assert verify_staff_code(OTHER_CODE, get_code_hash(game))
