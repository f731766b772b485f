from random import Random

import pytest

from makeaface.domain.store_commands import RemovePupil, StartSchoolYear
from makeaface.game.events import ButtonPressed, ButtonReleased, ErasureFinished, ErasureOutcome
from makeaface.game.menu.main_page import MainPage
from makeaface.game.menu.removal_pages import NewYearPage, RemovePupilPage
from makeaface.game.pages.confirmation_page import CONFIRMATION_HOLD_SECONDS
from makeaface.game.state import IdleScene, MenuScene
from makeaface_firmware.controls import Button
from tests.support.game import PUPILS
from tests.support.menu import PUPIL_PAGE, STAFF_CODE, create_busy_game, walk_menu

HOLD_SECONDS = CONFIRMATION_HOLD_SECONDS + 0.1


def list_erasures(game):
    erasure_types = RemovePupil | StartSchoolYear
    return [effect for effect in game.effects if isinstance(effect, erasure_types)]


def open_removal():
    return create_busy_game(3).open_menu(*PUPIL_PAGE, "page.remove").press_buttons(*STAFF_CODE)


def open_new_year():
    return create_busy_game(3).open_menu("page.kiosk", "page.new_year").press_buttons(*STAFF_CODE)


def test_no_erasure_is_reachable_in_staff_mode_without_entering_code_again():
    for path, game in walk_menu(create_busy_game(), enters_code=False):
        assert not isinstance(game.scene, RemovePupilPage | NewYearPage), path
        assert not list_erasures(game), path


def test_holding_ok_removes_pupil_once_and_waits_for_result():
    game = open_removal().select_entries("removal.remove").hold_button(Button.OK, 10)
    assert list_erasures(game) == [RemovePupil(PUPILS[0].id)]
    game.advance_time(200).load_classroom(pupils=PUPILS[1:3])
    game.send_event(ErasureFinished(ErasureOutcome.COMPLETE)).advance_time(40)
    assert game.scene.get_title(game.state).key == "removal.title_complete"
    assert isinstance(game.press_buttons(Button.OK).scene, MainPage)


def test_short_or_repeated_holds_remove_nothing():
    game = open_removal().select_entries("removal.remove")
    for _ in range(5):
        game.hold_button(Button.OK, CONFIRMATION_HOLD_SECONDS - 0.1).advance_time(0.2)
    assert (game.advance_time(60).scene, list_erasures(game)) == (IdleScene(), [])


def test_press_that_opens_confirmation_does_not_confirm():
    game = open_removal().press_buttons(Button.IMITATE).hold_button(Button.OK, 10)
    assert game.scene.hold_fraction == 0 and not list_erasures(game)


@pytest.mark.parametrize("buttons", [(Button.NEXT, Button.OK), (Button.OK, Button.NEXT)])
def test_leaning_on_two_buttons_removes_nothing(buttons):
    game = open_removal().select_entries("removal.remove")
    for button in buttons:
        game.send_event(ButtonPressed(button))
    game.advance_time(5).send_event(ButtonReleased(Button.NEXT))
    assert not list_erasures(game.advance_time(5))


@pytest.mark.parametrize("seed", range(4))
def test_random_presses_after_code_erase_nothing(seed):
    rng = Random(seed)
    game = open_removal()
    for _ in range(300):
        if not isinstance(game.scene, MenuScene):
            assert not list_erasures(game)
            game = rng.choice([open_removal, open_new_year])()
        game.hold_button(rng.choices(list(Button), (2, 3, 6, 9, 0))[0], rng.uniform(0, 1.5))
    assert not list_erasures(game)


def test_pupil_erased_by_command_closes_confirmation():
    game = open_removal().select_entries("removal.remove").load_classroom(pupils=PUPILS[1:3])
    assert game.scene == MainPage()


@pytest.mark.parametrize(
    ("label_keys", "kept_pupils"),
    [
        ((), PUPILS[:3]),
        (("menu.verbatim",), PUPILS[1:3]),
        (("new_year.everyone",), ()),
        (("new_year.everyone", "menu.verbatim"), PUPILS[:1]),
        (("new_year.everyone", "new_year.nobody"), PUPILS[:3]),
    ],
)
def test_new_year_keeps_all_but_selected_pupils(label_keys, kept_pupils):
    game = open_new_year().select_entries("page.leaving", *label_keys, "menu.done")
    game.select_entries("new_year.start").hold_button(Button.OK, HOLD_SECONDS)
    assert list_erasures(game) == [StartSchoolYear(tuple(pupil.id for pupil in kept_pupils))]
