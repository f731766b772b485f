"""The game while the store does not know the date."""

import datetime
from copy import copy
from random import Random

import pytest

from makeaface.domain.store_commands import KeepClass, SetDate
from makeaface.game.events import StopRound
from makeaface.game.menu.main_page import MainPage
from makeaface.game.menu.moved_card_page import MovedCardPage
from makeaface.game.pages.date_page import DatePage
from makeaface.game.state import IdleScene, MenuScene, PupilSelectionScene, RoundScene
from makeaface_firmware.controls import Button
from tests.support.game import PUPILS, GameHarness, choose_date
from tests.support.screens import get_texts

LAST_DATE = datetime.date(2027, 1, 22)
NEXT_DATE = datetime.date(2027, 1, 25)


@pytest.fixture
def game():
    return GameHarness(3).load_classroom(
        today=LAST_DATE, last_used_date=LAST_DATE, is_date_trusted=False, needs_date=True
    )


@pytest.mark.parametrize("button", [Button.REQUEST, Button.IMITATE])
def test_guest_round_without_date_starts_in_one_press(game, button):
    assert game.press_buttons(button).scene.round.pupil is None


def test_no_run_of_presses_on_ok_sets_date(game):
    assert not any("January" in text for text in get_texts(game))
    assert not game.press_buttons(*[Button.OK] * 20).effects


def test_next_day_takes_four_presses(game):
    game.press_buttons(Button.OK, Button.NEXT, Button.NEXT, Button.OK)
    assert game.effects == [SetDate(LAST_DATE + datetime.timedelta(1))]
    assert (game.scene, game.state.should_ask_staff) == (IdleScene(), False)


@pytest.mark.parametrize(
    ("day_count", "expected_text"),
    [
        (-1, "1 day before"),
        (22, "22 days after"),
        (62, "2 months after"),
        (365, "1 year after"),
    ],
)
def test_unexpected_date_is_read_back_with_gap(game, day_count, expected_text):
    button = Button.NEXT if day_count > 0 else Button.IMITATE
    game.press_buttons(Button.OK, Button.NEXT, *[button] * abs(day_count), Button.OK)
    assert any(expected_text in text for text in get_texts(game))
    assert not copy(game).press_buttons(*[Button.OK] * 5).effects
    assert game.select_entries("date.yes").effects == [
        SetDate(LAST_DATE + datetime.timedelta(day_count))
    ]


def test_another_month_and_year_are_reached_from_list(game):
    game.press_buttons(Button.OK, Button.OK).select_entries("date.year_later")
    game.press_buttons(Button.NEXT, Button.NEXT, Button.NEXT, Button.OK, Button.IMITATE)
    assert game.scene.selected_date == datetime.date(2028, 2, 29)


def test_date_from_network_cannot_be_changed():
    game = GameHarness().load_classroom(is_date_from_network=True)
    game.open_menu("page.kiosk", "page.date").press_buttons(Button.NEXT, Button.NEXT, Button.OK)
    assert not game.effects


def test_overdue_date_stops_guests_until_staff_give_it(game):
    game.load_classroom(is_date_overdue=True)
    assert game.press_buttons(Button.REQUEST, Button.IMITATE).scene == IdleScene()
    assert any("nobody can play" in text for text in get_texts(game))
    choose_date(game.press_buttons(Button.OK), NEXT_DATE)
    assert isinstance(game.press_buttons(Button.REQUEST).scene, RoundScene)


def test_pupil_selection_without_date_resumes_after_answer(game):
    choose_date(game.press_buttons(Button.NEXT), NEXT_DATE)
    assert (game.effects, game.scene) == ([SetDate(NEXT_DATE)], PupilSelectionScene())
    assert game.press_buttons(Button.REQUEST).scene.round.pupil == PUPILS[0]


def test_pupil_round_from_menu_without_date_starts_after_answer(game):
    game.open_menu("page.activities", "menu.player").press_buttons(Button.NEXT, Button.OK)
    round_ = choose_date(game.select_entries("activity.story"), NEXT_DATE).scene.round
    assert (round_.pupil, round_.activity.name) == (PUPILS[0], "story")


def test_moved_card_lets_only_guests_play_and_asks_before_date(game):
    game.load_classroom(has_card_moved=True)
    assert copy(game).press_buttons(Button.REQUEST).scene.round.pupil is None
    assert isinstance(copy(game).open_menu().scene, MovedCardPage)
    assert not game.press_buttons(*[Button.OK] * 4).effects
    choose_date(game.press_buttons(Button.NEXT).select_entries("moved.same_class"), NEXT_DATE)
    assert game.effects == [KeepClass(), SetDate(NEXT_DATE)]
    assert game.state.selected_pupil == PUPILS[0]


@pytest.mark.parametrize("button", [Button.BREAK, Button.REQUEST])
def test_cancelled_prompt_sets_no_date_and_selects_guest(button):
    game = GameHarness(3).press_buttons(Button.NEXT).load_classroom(needs_date=True)
    game.press_buttons(Button.REQUEST, button)
    assert (game.scene, game.effects) == (IdleScene(), [])
    assert game.press_buttons(Button.REQUEST).scene.round.pupil is None


def test_unanswered_prompt_times_out_without_setting_date(game):
    game.press_buttons(Button.NEXT).advance_time(46)
    assert (game.scene, game.effects) == (IdleScene(), [])


def test_long_press_without_date_opens_staff_menu(game):
    assert game.open_menu().scene == MainPage()
    assert not game.effects


@pytest.mark.parametrize("changes", [{"needs_date": False}, {"pupils": PUPILS[1:3]}])
def test_prompt_closes_when_clock_supplies_date_or_pupil_is_erased(game, changes):
    assert game.press_buttons(Button.NEXT).load_classroom(**changes).scene == IdleScene()


@pytest.mark.parametrize("seed", range(8))
def test_random_input_without_date_starts_no_pupil_round_and_opens_no_staff_menu(game, seed):
    rng = Random(seed)
    prompt_count = 0
    for _ in range(200):
        is_date_confirmed = not game.state.classroom.needs_date
        if is_date_confirmed and rng.random() < 0.3:
            game.send_event(StopRound()).load_classroom(needs_date=True)
        game.press_buttons(rng.choice(list(Button)))
        if isinstance(game.scene, MenuScene):
            assert isinstance(game.scene.get_root(), DatePage)
            prompt_count += 1
        if isinstance(game.scene, RoundScene) and game.state.classroom.needs_date:
            assert game.scene.round.pupil is None
    assert prompt_count
