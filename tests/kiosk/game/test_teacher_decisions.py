"""The buttons with which a teacher overrules an attempt, or goes on without a visible face."""

import pytest

from makeaface.domain.records import Outcome, PromptLevel
from makeaface.domain.store_commands import AcceptAttempt, RejectAttempt
from makeaface.game.phases import ClosingPhase, FramingPhase, ResultPhase, ScoringPhase
from makeaface.game.state import SummaryScene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from makeaface_models.types import FaceStatus
from tests.support import screens
from tests.support.game import GameHarness, pose_neutral, pose_other

SAD = Expression.SAD


def fail_first_attempt(**settings):
    game = GameHarness(fps=6, expressions=(SAD, Expression.HAPPY), cue_count=2, **settings)
    return game.start_round("request").run_until(ResultPhase, pose_other)


def pose_far(game):
    return FaceStatus.TOO_FAR


@pytest.mark.parametrize("prompt_level", [PromptLevel.INDEPENDENT, PromptLevel.GUIDED])
@pytest.mark.parametrize("delay_seconds", [0, 3, 5.5])
def test_ok_after_failed_attempt_accepts_that_attempt_once(prompt_level, delay_seconds):
    game = fail_first_attempt(prompt_level=prompt_level).run_for(delay_seconds, pose_neutral)
    (record,) = game.press_buttons(Button.OK, Button.OK).saved_attempts
    assert game.get_effects(AcceptAttempt) == [AcceptAttempt(record.round_id, 1, 1)]
    assert screens.get_symbols(game)[-1] == record.target
    assert "That counts!" in screens.get_texts(game)
    game.run_until(SummaryScene)
    assert [(other.cue_number, other.is_accepted) for other in game.saved_attempts[1:]] == [
        (2, False)
    ]


def test_ok_after_last_attempt_of_round_accepts_it_and_cancels_closing_step():
    game = fail_first_attempt(prompt_level=PromptLevel.GUIDED).run_until(ClosingPhase, pose_other)
    game.run_for(1, pose_neutral).press_buttons(Button.OK).run_for(2.5)
    assert [effect.cue_number for effect in game.get_effects(AcceptAttempt)] == [2]
    assert isinstance(game.scene, SummaryScene)


@pytest.mark.parametrize("is_first_cue", [True, False])
def test_ok_before_child_could_react_accepts_nothing(is_first_cue):
    game = GameHarness(expressions=(SAD,)).start_round("request")
    if not is_first_cue:
        game.run_until(ResultPhase)
    game.run_until(ScoringPhase).run_for(1, pose_neutral).press_buttons(Button.OK)
    assert isinstance(game.phase, ScoringPhase) and not game.get_effects(AcceptAttempt)


def test_ok_once_child_has_moved_accepts_current_attempt():
    game = fail_first_attempt().run_until(ScoringPhase).run_for(2.7, pose_other)
    game.press_buttons(Button.OK)
    assert [record.is_accepted for record in game.saved_attempts] == [False, True]


@pytest.mark.parametrize("delay_seconds", [0, 3])
def test_imitate_after_passed_attempt_rejects_it_and_repeats_cue_with_more_help(delay_seconds):
    game = GameHarness(expressions=(SAD,)).start_round("request").run_until(ResultPhase)
    game.run_for(delay_seconds, pose_neutral).press_buttons(Button.IMITATE, Button.IMITATE)
    assert game.get_effects(RejectAttempt) == [RejectAttempt(game.saved_attempts[0].round_id, 1, 1)]
    assert game.played_voice_prompts[-1] == "result.tried"
    retry = game.run_until(ScoringPhase).run_until(ResultPhase).saved_attempts[1]
    assert (retry.cue_number, retry.attempt_number, retry.prompt_level) == (1, 2, "symbol")


def test_round_with_distant_face_waits_and_uses_no_cue():
    game = GameHarness(fps=5).start_round("request").run_for(110, pose_far)
    assert isinstance(game.phase, FramingPhase) and not game.saved_attempts
    assert [record.is_passed for record in game.run_until(SummaryScene).saved_attempts] == [
        True
    ] * 4


def test_ask_anyway_presents_cues_that_teacher_can_accept():
    game = GameHarness(fps=5, expressions=(SAD,), cue_count=2).start_round("request")
    game.run_for(6, pose_far).press_buttons(Button.OK)
    assert game.played_voice_prompts[-1] == "ask.sad" and not game.saved_attempts
    game.run_for(3, pose_far).press_buttons(Button.OK).run_for(3, pose_far)
    (record,) = game.saved_attempts
    assert (record.outcome, record.score, record.is_accepted) == (Outcome.TOO_FAR, None, True)
    assert isinstance(game.phase, ScoringPhase)
