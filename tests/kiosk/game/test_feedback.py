"""What a child is told after an attempt agrees with what their face did."""

import math

import pytest

from makeaface.domain.face_rig import NEUTRAL_RIG
from makeaface.domain.records import PromptLevel
from makeaface.game.phases import ClosingPhase, MovementPhase, ResultPhase, ScoringPhase
from makeaface.game.state import SummaryScene
from makeaface.simulation.autoplayer import get_scripted_expression
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from makeaface_models.scoring.hints import Hint
from makeaface_models.scoring.levels import Level, get_pass_threshold
from tests.support import screens
from tests.support.game import GameHarness, make_scores, pose_neutral, pose_target

HAPPY, SAD, CALM = Expression.HAPPY, Expression.SAD, Expression.NEUTRAL
GUIDED = PromptLevel.GUIDED
HELP_NOTE = "Step by step, a small movement is enough."


def start_round(target, activity_name="request", **settings):
    game = GameHarness(fps=6, expressions=(target,), cue_count=2, wait_seconds=4, **settings)
    return game.start_round(activity_name)


def make_target_pose(score):
    def pose(game):
        expression = get_scripted_expression(game.state, game.now)
        return make_scores(CALM, 10) if expression == CALM else make_scores(expression, score)

    return pose


def pose_grin(game):
    return make_scores(HAPPY)


def test_score_that_passes_only_with_guidance_is_explained():
    pose = make_target_pose(get_pass_threshold(Level.TRICKY, HAPPY) - 0.3)
    game = start_round(HAPPY, level=Level.TRICKY)
    results = []
    for _ in PromptLevel:
        game.run_until(ScoringPhase, pose).run_until(ResultPhase, pose)
        results.append((game.played_voice_prompts[-1], HELP_NOTE in screens.get_texts(game)))
    assert len({record.score for record in game.saved_attempts}) == 1
    assert results == [("result.tried", False)] * 3 + [("result.together", True)]


def test_guided_score_that_passes_own_level_is_praised_without_note():
    game = start_round(HAPPY, prompt_level=GUIDED).run_until(ResultPhase)
    assert game.played_voice_prompts[-1] == "result.done" and HELP_NOTE not in screens.get_texts(
        game
    )


@pytest.mark.parametrize(("score", "expected_count"), [(0.1, 1), (0.4, 1), (0.9, 2), (9.9, 3)])
def test_second_star_needs_a_visible_score(score, expected_count):
    game = start_round(SAD)

    def pose_smile_and_target(game):
        if not isinstance(game.phase, ScoringPhase):
            return make_scores(CALM, 10)
        is_smiling = game.phase_seconds < 2.5
        return make_scores(HAPPY) if is_smiling else make_scores(SAD, score)

    game.run_until(ResultPhase, pose_smile_and_target)
    assert game.saved_attempts[0].score == score
    assert len(screens.get_icon_rects(game, "gold_star")) == expected_count


@pytest.mark.parametrize("session_seed", "abcd")
def test_score_drift_of_swaying_face_is_not_a_movement(session_seed):
    def pose_swaying(game):
        return make_scores(Expression.SURPRISED, 0.45 + 0.4 * math.sin(0.9 * game.now))

    game = GameHarness(fps=5, session_seed=session_seed).start_round("request")
    game.run_until(SummaryScene, pose_swaying)
    assert len(game.saved_attempts) == 5 and not any(
        record.is_passed for record in game.saved_attempts
    )


@pytest.mark.parametrize("activity_name", ["request", "imitate", "story"])
@pytest.mark.parametrize("prompt_level", [PromptLevel.INDEPENDENT, GUIDED])
def test_grinning_pupil_is_never_asked_to_lift_corners(activity_name, prompt_level):
    game = start_round(HAPPY, activity_name, prompt_level=prompt_level)
    game.run_until(SummaryScene, pose_grin)
    assert "hint.relax" in game.played_voice_prompts
    assert "hint.corners_up" not in game.played_voice_prompts
    assert not any(record.is_passed for record in game.saved_attempts)


def test_guided_movements_start_once_grin_is_released():
    game = start_round(HAPPY, prompt_level=GUIDED).run_until(ScoringPhase, pose_grin)
    game.press_buttons(Button.BREAK, Button.OK).run_for(2, pose_grin)
    assert screens.get_texts(game)[0] == "Let your whole face go soft."
    assert [rig for _, rig in screens.get_avatars(game)] == [NEUTRAL_RIG]
    game.run_until(MovementPhase, pose_neutral)
    assert game.phase.hint == Hint.CORNERS_UP and not game.saved_attempts
    assert game.run_until(ResultPhase, pose_target).saved_attempts[0].is_passed


def test_round_does_not_close_on_a_movement_that_is_held():
    game = start_round(HAPPY).run_until(ResultPhase).run_until(ClosingPhase, pose_grin)
    assert game.played_voice_prompts[-1] == "guide.closing"


@pytest.mark.parametrize("activity_name", ["request", "imitate"])
@pytest.mark.parametrize("target", list(Expression)[1:])
def test_guided_model_ends_on_the_movements_that_were_taught(target, activity_name):
    def list_movements(game):
        ((_, rig),) = screens.get_avatars(game)
        return {name for name, intensity in vars(rig).items() if intensity}

    game = start_round(target, activity_name, prompt_level=GUIDED, is_motion_enabled=False)
    game.run_until(MovementPhase)
    taught_movements = set()
    while isinstance(game.phase, MovementPhase):
        taught_movements |= list_movements(game)
        game.process_frame(pose_target)
    assert list_movements(game) == taught_movements
    assert list_movements(game.run_until(ResultPhase)) == taught_movements
