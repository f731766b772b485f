"""Simulated pupils, and the help that each of them gets."""

from dataclasses import replace

import pytest

from makeaface.domain.face_rig import NEUTRAL_RIG, get_expression_rig, get_guided_rig
from makeaface.domain.records import Outcome, PromptLevel
from makeaface.game import selectors
from makeaface.game.phases import (
    BaselinePhase,
    ClosingPhase,
    MovementPhase,
    RelaxPhase,
    ResultPhase,
    ScoringPhase,
    WarmupPhase,
)
from makeaface.game.state import SummaryScene
from makeaface.simulation.autoplayer import get_scripted_expression
from makeaface.ui.primitives import draw_camera_preview
from makeaface_firmware.controls import GAUGE_STEP_COUNT, Button
from makeaface_models.expressions import Expression
from makeaface_models.scoring.hints import Hint
from makeaface_models.scoring.levels import Level
from tests.support import screens
from tests.support.game import (
    GameHarness,
    make_face,
    make_scores,
    pose_neutral,
    pose_other,
    pose_target,
)

HAPPY, SAD, CALM = Expression.HAPPY, Expression.SAD, Expression.NEUTRAL
INDEPENDENT, SYMBOL, MODEL, GUIDED = PromptLevel


def start_round(target, activity_name="request", **settings):
    return GameHarness(fps=6, expressions=(target,), cue_count=2, **settings).start_round(
        activity_name
    )


def pose_faint(game):
    expression = get_scripted_expression(game.state, game.now)
    return make_scores() if expression == CALM else make_scores(expression, 0.3)


def pose_brows_only(game):
    is_asked = get_scripted_expression(game.state, game.now) != CALM
    return make_scores(), make_face(brow_raise=4 * is_asked)


def pose_grin(game):
    return make_scores(HAPPY)


def get_gauge_steps(game):
    return selectors.get_led_state(game.state).gauge_steps


def get_prompt_levels(game, cue_number=1):
    return [
        record.prompt_level for record in game.saved_attempts if record.cue_number == cue_number
    ]


@pytest.mark.parametrize(
    ("activity_name", "start_level", "expected"),
    [
        ("request", INDEPENDENT, [INDEPENDENT, SYMBOL, MODEL, GUIDED]),
        ("request", MODEL, [MODEL, GUIDED]),
        ("story", SYMBOL, [SYMBOL, MODEL, GUIDED]),
        ("imitate", INDEPENDENT, [MODEL, GUIDED]),
        ("imitate", GUIDED, [GUIDED]),
    ],
)
def test_each_failed_attempt_raises_prompt_level_from_pupil_level(
    activity_name, start_level, expected
):
    game = start_round(SAD, activity_name, prompt_level=start_level, wait_seconds=3)
    game.run_until(SummaryScene, pose_other)
    assert get_prompt_levels(game, 1) == get_prompt_levels(game, 2) == expected


def test_screen_of_each_prompt_level_adds_its_help_and_keeps_self_view():
    game = start_round(SAD, wait_seconds=3)
    assert not screens.get_symbols(game)
    shown = []
    for _ in PromptLevel:
        game.run_until(ScoringPhase, pose_other).run_for(1.5, pose_other)
        assert screens.find_commands(game, draw_camera_preview)
        rigs = [rig for _, rig in screens.get_avatars(game)]
        arrow_count = len(screens.get_icon_rects(game, "up", "down"))
        shown.append((screens.get_symbols(game), rigs, arrow_count))
        game.run_until(ResultPhase, pose_other)
        assert bool(screens.get_avatars(game)) == (len(shown) == len(PromptLevel))
    sad_rig = get_expression_rig(SAD)
    assert shown == [
        ([], [], 0),
        ([SAD], [], 0),
        ([], [sad_rig], 0),
        ([], [get_guided_rig(SAD)], 4),
    ]


def test_skilled_pupil_gets_no_help():
    game = GameHarness(fps=6).start_round("request").run_until(SummaryScene)
    assert [(record.prompt_level, record.is_passed) for record in game.saved_attempts] == [
        (INDEPENDENT, True)
    ] * 4
    assert not any(key.startswith("hint.") for key in game.played_voice_prompts)


def test_faint_pupil_moves_gauge_and_succeeds_with_guidance():
    game = start_round(SAD).run_until(ScoringPhase, pose_faint).run_for(2, pose_faint)
    assert 0 < get_gauge_steps(game) < GAUGE_STEP_COUNT
    game.run_until(SummaryScene, pose_faint)
    assert get_prompt_levels(game) == list(PromptLevel)
    assert [record.is_passed for record in game.saved_attempts[:4]] == [False, False, False, True]
    assert {(record.score, record.baseline_gain) for record in game.saved_attempts} == {(0.3, 1.98)}
    assert game.played_voice_prompts[-2] == "result.together"


def test_faint_pupil_at_beginner_level_passes_first_attempt():
    game = start_round(SAD, level=Level.BEGINNER).run_until(SummaryScene, pose_faint)
    assert [record.is_passed for record in game.saved_attempts] == [True, True]


def test_brows_only_pupil_completes_brow_step_and_ends_on_it():
    game = start_round(SAD, wait_seconds=4).run_until(MovementPhase, pose_brows_only)
    game.run_for(1.5, pose_brows_only)
    assert screens.get_avatars(game)[0][1] == replace(NEUTRAL_RIG, inner_brows_up=1)
    assert get_gauge_steps(game) == GAUGE_STEP_COUNT
    game.run_for(4.5, pose_brows_only)
    assert (game.phase.hint, get_gauge_steps(game)) == (Hint.CORNERS_DOWN, 0)
    game.run_until(ResultPhase, pose_brows_only)
    assert game.played_voice_prompts[-5:-1] == [
        "hint.inner_brows_up",
        "guide.yes",
        "hint.corners_down",
        "guide.together",
    ]
    game.run_until(SummaryScene, pose_brows_only)
    assert game.played_voice_prompts[-3:-1] == ["hint.inner_brows_up", "result.done"]
    assert get_prompt_levels(game, 2) == list(PromptLevel)


@pytest.mark.parametrize("session_seed", "abcd")
@pytest.mark.parametrize("activity_name", ["request", "imitate"])
def test_motionless_pupil_is_guided_early_and_ends_on_success_within_75_seconds(
    activity_name, session_seed
):
    game = GameHarness(fps=5, session_seed=session_seed).start_round(activity_name)
    start_time = game.now
    game.run_until(SummaryScene, pose_neutral)
    assert game.now - start_time <= 75
    assert [record.prompt_level for record in game.saved_attempts[1:]] == [GUIDED] * 4
    assert {(record.score, record.is_passed) for record in game.saved_attempts} == {(0, False)}
    assert game.played_voice_prompts[-3:-1] == ["guide.closing", "result.done"]


def test_pupil_who_has_moved_starts_next_cue_at_own_level_after_motionless_attempt():
    game = GameHarness(fps=6, expressions=(SAD,)).start_round("request").run_until(ResultPhase)
    game.run_until(SummaryScene, pose_neutral)
    assert get_prompt_levels(game, 2) == get_prompt_levels(game, 3) == [INDEPENDENT, GUIDED]


def test_closing_movement_that_fails_is_followed_by_breath():
    game = start_round(SAD).run_until(ResultPhase).run_until(ClosingPhase, pose_neutral)
    game.run_until(SummaryScene, pose_neutral)
    assert game.played_voice_prompts[-4:-1] == ["hint.corners_down", "guide.closing", "result.done"]


@pytest.mark.parametrize("activity_name", ["request", "story", "assessment"])
def test_grinning_pupil_is_asked_to_relax_and_never_passes(activity_name):
    game = GameHarness(fps=4, expressions=(HAPPY,), cue_count=2).start_round(activity_name)
    game.run_until(RelaxPhase, pose_grin)
    assert screens.get_texts(game)[0] == "First, let your face rest."
    game.run_until(SummaryScene, pose_grin)
    assert not any(record.is_passed for record in game.saved_attempts)
    assert {record.score for record in game.saved_attempts if record.target == HAPPY} == {0}


@pytest.mark.parametrize("resting_seconds", [0, 1.5])
def test_grin_that_begins_before_first_cue_does_not_pass(resting_seconds):
    game = start_round(HAPPY, level=Level.BEGINNER).run_until(BaselinePhase, pose_neutral)
    game.run_for(resting_seconds, pose_neutral).run_until(ResultPhase, pose_grin)
    assert "resting.before" in game.played_voice_prompts
    assert (game.saved_attempts[0].score, game.saved_attempts[0].is_passed) == (0, False)


def test_grin_held_from_previous_attempt_passes_only_after_release():
    game = start_round(HAPPY).run_until(ResultPhase).run_until(RelaxPhase, pose_grin)
    game.run_until(ResultPhase, pose_grin).run_until(ScoringPhase, pose_grin)
    game.run_for(1, pose_neutral).run_until(ResultPhase, pose_grin)
    assert [record.score for record in game.saved_attempts] == [9.5, 0, 9.5]


@pytest.mark.parametrize(("pose", "expected_score"), [(pose_neutral, 0), (pose_target, 9.5)])
def test_calm_passes_only_after_a_face_was_made(pose, expected_score):
    game = start_round(CALM).run_until(WarmupPhase, pose).run_until(ResultPhase, pose)
    (record,) = game.saved_attempts
    assert (record.outcome, record.score) == (Outcome.SCORED, expected_score)
    assert record.is_passed == bool(expected_score)


def test_arrows_follow_mirrored_face_on_self_view():
    game = start_round(HAPPY, prompt_level=GUIDED).run_until(MovementPhase)
    (preview,) = screens.find_commands(game, draw_camera_preview)
    lefts = [rect[0] for rect in screens.get_icon_rects(game, "up")]
    assert len(lefts) == 2 and min(lefts) > preview.rect[0]
    game.process_frame(lambda game: (make_scores(), make_face(offset_x=20)))
    shifts = [rect[0] - lefts.pop(0) for rect in screens.get_icon_rects(game, "up")]
    assert shifts == pytest.approx([-19, -19], abs=1.5)


def test_arrows_without_self_view_are_on_avatar():
    game = start_round(HAPPY, prompt_level=GUIDED, is_self_view_enabled=False)
    game.run_until(MovementPhase)
    assert len(screens.get_icon_rects(game, "up")) == 2
    assert not screens.find_commands(game, draw_camera_preview)


def test_assessment_request_shows_nothing_to_copy():
    game = GameHarness(prompt_level=GUIDED).start_round("assessment").run_until(ScoringPhase)
    while game.scene.round.cue.avatar:
        game.press_buttons(Button.NEXT)
    assert not screens.get_symbols(game) and not screens.get_avatars(game)


@pytest.mark.parametrize("target", [SAD, Expression.ANGRY])
def test_result_avatar_shows_the_requested_face(target):
    game = start_round(target).run_until(ResultPhase)
    assert [rig for _, rig in screens.get_avatars(game)] == [get_expression_rig(target)]
