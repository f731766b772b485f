import math

import pytest

from makeaface.domain.classroom import LastRound, PupilProgress
from makeaface.domain.faults import Component
from makeaface.domain.store_commands import MoveRound, SetRoundUndone
from makeaface.game import selectors
from makeaface.game.effects import LoadProgress
from makeaface.game.events import ButtonPressed, ClassroomLoaded, FaultRaised, ProgressLoaded, Tick
from makeaface.game.menu.drive_pages import DrivePage
from makeaface.game.menu.main_page import MainPage
from makeaface.game.phases import ResultPhase
from makeaface.game.state import IdleScene, MenuScene
from makeaface_firmware.controls import Button
from tests.support.game import PUPILS, GameHarness
from tests.support.menu import STAFF_CODE

NEXT = Button.NEXT
OK = Button.OK


def test_step_when_idle_returns_identical_state_and_no_deadline():
    game = GameHarness(3)
    state = game.state
    assert selectors.get_next_tick_time(state, game.now) == math.inf
    assert game.send_event(Tick()).send_event(ClassroomLoaded(state.classroom)).state is state


def test_selection_after_round_is_guest_then_next_pupil():
    game = GameHarness(12).press_buttons(NEXT, NEXT, NEXT, Button.REQUEST).run_until(ResultPhase)
    assert game.saved_attempts[0].pupil_id == PUPILS[2].id
    assert game.press_buttons(Button.BREAK, NEXT).advance_time(150).state.selected_pupil is None
    assert game.press_buttons(NEXT).state.selected_pupil == PUPILS[3]


def test_selection_after_inactivity_timeout_reverts_to_guest():
    game = GameHarness(2).press_buttons(NEXT, OK).advance_time(119)
    assert game.state.selected_pupil == PUPILS[0]
    assert game.advance_time(2).state.selected_pupil is None
    assert game.press_buttons(NEXT, NEXT, NEXT).state.selected_pupil is None


def test_holding_next_moves_by_rows_for_one_cycle():
    assert GameHarness(30).hold_button(NEXT, 1.5).state.selected_pupil == PUPILS[18]
    game = GameHarness(30).send_event(ButtonPressed(NEXT)).advance_time(130)
    assert (
        game.state.selected_pupil is None
        and selectors.get_next_tick_time(game.state, game.now) == math.inf
    )
    assert isinstance(game.open_menu().scene, MenuScene)


def test_selection_of_erased_pupil_is_cleared():
    game = (
        GameHarness(2)
        .press_buttons(NEXT)
        .open_menu("page.pupils", "screen.guest")
        .load_classroom(pupils=PUPILS[1:2])
    )
    assert game.state.selected_pupil is None and game.scene == MainPage()


def test_menu_opens_only_on_solitary_long_press_when_idle():
    assert (
        GameHarness(allowed_activities=()).hold_button(OK, 1.9).advance_time(5).scene == IdleScene()
    )
    assert (
        GameHarness()
        .send_event(ButtonPressed(OK))
        .advance_time(1)
        .press_buttons(Button.BREAK)
        .advance_time(5)
        .scene
        == IdleScene()
    )
    assert (
        GameHarness().send_event(ButtonPressed(Button.BREAK)).hold_button(OK, 3).scene
        == IdleScene()
    )
    assert not isinstance(GameHarness().start_round("request").hold_button(OK, 3).scene, MenuScene)
    game = GameHarness().hold_button(OK, 2)
    assert game.scene == MainPage()
    assert game.advance_time(46).scene == IdleScene()


@pytest.mark.parametrize("activity", ["story", "charades", "mirror", "assessment"])
def test_activity_started_from_menu_uses_selected_pupil(activity):
    game = GameHarness(3).open_menu("page.activities", "menu.player").press_buttons(NEXT, NEXT, OK)
    round_ = game.select_entries(f"activity.{activity}").scene.round
    assert (round_.activity.name, round_.pupil) == (activity, PUPILS[1])


def test_last_round_page_emits_undo_redo_and_move():
    game = GameHarness(3).load_classroom(last_round=LastRound("r", None, "request", 4, False))
    game.open_menu("page.last_round", "menu.undo")
    game.load_classroom(last_round=LastRound("r", None, "request", 4, True))
    game.select_entries("menu.bring_back", "menu.move").press_buttons(Button.IMITATE, OK)
    assert game.effects == [
        SetRoundUndone("r", True),
        SetRoundUndone("r", False),
        MoveRound("r", PUPILS[2].id),
    ]


def test_progress_page_accepts_only_its_own_pupils_progress():
    progress = PupilProgress(round_count=3)
    game = GameHarness(2).open_menu("page.pupils", "screen.guest", "page.progress")
    assert game.effects == [LoadProgress(PUPILS[0].id)]
    assert game.send_event(ProgressLoaded(PUPILS[1].id, progress)).scene.progress is None
    assert game.send_event(ProgressLoaded(PUPILS[0].id, progress)).scene.progress == progress


def test_selection_beyond_shortened_page_activates_last_entry():
    game = GameHarness().load_classroom(last_round=LastRound("r", None, "request", 4, False))
    game.open_menu("page.last_round").press_buttons(NEXT).load_classroom(last_round=None)
    assert game.press_buttons(OK).scene.title_key == "page.main"


def test_drive_pages_open_during_store_fault():
    game = GameHarness().send_event(FaultRaised(Component.STORE, "the disk is full"))
    assert isinstance(game.open_menu("drive.title").press_buttons(*STAFF_CODE * 2).scene, DrivePage)
