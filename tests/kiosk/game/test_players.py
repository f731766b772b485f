"""A pupil's round is never followed by a guest's without a question."""

import pytest

from makeaface.domain.faults import Component
from makeaface.domain.settings import Settings
from makeaface.game.events import FaultCleared, FaultRaised
from makeaface.game.machine import SUMMARY_SECONDS
from makeaface.game.phases import ScoringPhase
from makeaface.game.state import IdleScene, PupilSelectionScene, SummaryScene
from makeaface_firmware.controls import Button
from tests.support import screens
from tests.support.game import PUPILS, GameHarness, hide_face

PUPIL = PUPILS[1]


def start_pupil_round(**settings):
    settings = Settings(is_self_view_enabled=False, cue_count=2, **settings)
    game = GameHarness(3, fps=4).load_classroom(pupil_settings={PUPIL.id: settings})
    return game.press_buttons(Button.NEXT, Button.NEXT, Button.REQUEST)


def abort_by_camera_fault(game):
    game.run_until(ScoringPhase).send_event(FaultRaised(Component.CAMERA, "unplugged"))
    return game.send_event(FaultCleared(Component.CAMERA))


@pytest.mark.parametrize("idle_seconds", [0.1, 100])
def test_round_after_summary_timeout_is_the_same_pupils(idle_seconds):
    game = start_pupil_round().run_until(SummaryScene).advance_time(SUMMARY_SECONDS + idle_seconds)
    assert game.scene == IdleScene() and "Red cat" in screens.get_texts(game)
    round_ = game.press_buttons(Button.REQUEST).scene.round
    assert round_.pupil == PUPIL and not round_.settings.is_self_view_enabled


@pytest.mark.parametrize(
    "leave_kiosk",
    [
        lambda game: game.run_until(SummaryScene).advance_time(3600),
        lambda game: game.press_buttons(Button.BREAK).advance_time(125),
        lambda game: game.run_until(SummaryScene, hide_face).advance_time(150),
        abort_by_camera_fault,
    ],
    ids=["idle", "break", "no face", "camera fault"],
)
def test_kiosk_that_is_unsure_asks_who_is_playing(leave_kiosk):
    game = leave_kiosk(start_pupil_round()).press_buttons(Button.IMITATE)
    assert screens.get_texts(game)[0] == "Who is playing?"
    round_ = game.press_buttons(Button.OK).scene.round
    assert (round_.pupil, round_.activity.name) == (PUPIL, "imitate")


def test_unanswered_question_is_asked_again():
    game = start_pupil_round().advance_time(900).press_buttons(Button.REQUEST).advance_time(900)
    assert game.press_buttons(Button.OK).scene == PupilSelectionScene()
    assert game.state.selected_pupil == PUPIL


def test_guest_chosen_in_answer_plays_again_without_question():
    game = start_pupil_round().advance_time(900)
    game.press_buttons(Button.REQUEST, Button.NEXT, Button.NEXT, Button.OK)
    assert game.scene.round.pupil is None
    assert game.advance_time(900).press_buttons(Button.REQUEST).scene.round.pupil is None


@pytest.mark.parametrize("changes", [{"pupils": PUPILS[:1]}, {"needs_date": True}])
def test_no_question_about_pupil_who_cannot_play(changes):
    game = start_pupil_round().advance_time(900).load_classroom(**changes)
    assert game.press_buttons(Button.REQUEST).scene.round.pupil is None
