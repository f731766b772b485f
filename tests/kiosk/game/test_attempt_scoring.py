import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from makeaface.domain.records import UNSEEN_OUTCOMES, Outcome
from makeaface.game import selectors
from makeaface.game.phases import BaselinePhase, ResultPhase, ScoringPhase
from makeaface.game.state import SummaryScene
from makeaface_firmware.controls import GAUGE_STEP_COUNT, Button
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level, get_pass_threshold
from makeaface_models.types import FaceStatus
from tests.support.game import GameHarness, make_scores, pose_neutral

HAPPY = Expression.HAPPY
SAD = Expression.SAD


def start_happy_attempt(**options):
    return (
        GameHarness(expressions=(HAPPY,), **options).start_round("request").run_until(ScoringPhase)
    )


def make_smile_pose(start, end, score=9.0):
    return lambda game: make_scores(HAPPY, score if start <= game.phase_seconds < end else 0)


@pytest.mark.parametrize(
    ("start", "end", "score"),
    [(2, 3, 9), (7, 9, 9), (2, 2.25, 0), (0, 1.4, 0)],
    ids=["held", "late", "shorter than half the window", "within the reaction time"],
)
def test_score_after_reaction_time_is_peak_windowed_median(start, end, score):
    game = start_happy_attempt(fps=30).run_until(ResultPhase, make_smile_pose(start, end))
    assert game.saved_attempts[0].score == score


@pytest.mark.parametrize("pose", [make_smile_pose(2, 99), pose_neutral])
def test_attempt_at_any_frame_rate_has_same_score_and_duration(pose):
    games = [start_happy_attempt(fps=fps).run_until(ResultPhase, pose) for fps in (12, 30)]
    assert games[0].saved_attempts[0].score == games[1].saved_attempts[0].score
    assert games[0].now == pytest.approx(games[1].now, abs=0.5)


@pytest.mark.parametrize(
    ("pose_seconds", "pause_seconds", "is_passed"),
    [(99, 0, True), (0.97, 0.03, True), (0.7, 0.2, False), (0.3, 0.1, False)],
    ids=["held", "held with blinks", "slow speech", "fast speech"],
)
def test_faint_face_passes_beginner_only_if_held(pose_seconds, pause_seconds, is_passed):
    def pose(game):
        is_posed = game.phase_seconds % (pose_seconds + pause_seconds) < pose_seconds
        return make_scores(HAPPY, 2.0 if is_posed and game.phase_seconds > 1 else 0)

    (record,) = (
        start_happy_attempt(fps=30, level=Level.BEGINNER)
        .run_until(ResultPhase, pose)
        .saved_attempts
    )
    assert (record.score, record.is_passed) == (2.0, is_passed)


def test_score_of_rising_smile_is_peak_not_threshold():
    game = start_happy_attempt().run_until(
        ResultPhase, lambda game: make_scores(HAPPY, min(2 * game.phase_seconds, 9.8))
    )
    assert game.saved_attempts[0].score >= 9.5


@settings(max_examples=10)
@given(st.lists(st.floats(0, 10), min_size=1, max_size=12))
def test_stored_score_at_any_level_is_identical(scores):
    def pose_scripted(game):
        return make_scores(HAPPY, scores[int(game.phase_seconds * 2) % len(scores)])

    saved = [
        start_happy_attempt(level=level, fps=6)
        .run_until(ResultPhase, pose_scripted)
        .saved_attempts[0]
        for level in Level
    ]
    assert len({(record.score, record.baseline_gain) for record in saved}) == 1


def test_result_with_intermediate_score_depends_on_level():
    score = (get_pass_threshold(Level.GENTLE, HAPPY) + get_pass_threshold(Level.TRICKY, HAPPY)) / 2
    for level, voice_prompt_key in ((Level.GENTLE, "result.done"), (Level.TRICKY, "result.tried")):
        game = start_happy_attempt(level=level).run_until(
            ResultPhase, make_smile_pose(0, 99, score)
        )
        assert game.played_voice_prompts[-1] == voice_prompt_key


def test_score_with_intermittent_face_is_not_reduced():
    def pose_rocking(game):
        return make_scores(HAPPY, 9) if game.phase_seconds % 1 < 0.4 else FaceStatus.TURNED_AWAY

    game = start_happy_attempt().run_for(2, pose_rocking)
    assert game.scene.visibility.displayed_warning is None
    assert game.run_until(ResultPhase, pose_rocking).saved_attempts[0].score == 9


def test_scoring_time_with_hidden_face_is_paused():
    game = (
        start_happy_attempt()
        .run_for(5, pose_neutral)
        .run_for(8, lambda game: FaceStatus.TURNED_AWAY)
    )
    assert game.run_until(ResultPhase).saved_attempts[0].score == 9.5


@pytest.mark.parametrize("reason", UNSEEN_OUTCOMES)
def test_attempt_with_mostly_hidden_face_stores_reason_not_zero(reason):
    game = (
        start_happy_attempt()
        .run_for(3, pose_neutral)
        .run_until(ResultPhase, lambda game: FaceStatus(reason))
    )
    assert (game.saved_attempts[0].outcome, game.saved_attempts[0].score) == (reason, None)
    assert game.played_voice_prompts[-1] == "result.unseen"


def test_score_achieved_before_face_is_hidden_is_kept():
    game = (
        start_happy_attempt().run_for(2.4).run_until(ResultPhase, lambda game: FaceStatus.NO_FACE)
    )
    assert game.saved_attempts[0].score == 9.5


def test_score_of_sad_resting_face_is_zero():
    game = (
        GameHarness(expressions=(SAD,))
        .start_round("request")
        .run_until(ResultPhase, lambda game: make_scores(SAD, 6))
    )
    assert (game.saved_attempts[0].score, game.saved_attempts[0].is_baseline_corrected) == (0, True)


def test_baseline_rejected_twice_flags_attempts():
    game = (
        GameHarness(expressions=(HAPPY,))
        .start_round("request")
        .run_until(SummaryScene, lambda game: make_scores(HAPPY))
    )
    assert game.played_voice_prompts[1:4] == ["resting.first", "resting.again", "resting.before"]
    assert {
        (record.is_baseline_corrected, record.is_baseline_rejected)
        for record in game.saved_attempts
    } == {(False, True)}


def test_baseline_retry_with_neutral_face_corrects_scores():
    game = (
        GameHarness()
        .start_round("request")
        .run_until(BaselinePhase)
        .run_for(3.2, lambda game: make_scores(HAPPY))
    )
    assert game.phase.is_retry
    assert game.run_until(ResultPhase).saved_attempts[0].is_baseline_corrected


def test_override_during_attempt_keeps_measured_score():
    game = start_happy_attempt().run_for(3, make_smile_pose(0, 99, 1.5)).press_buttons(Button.OK)
    record = game.saved_attempts[0]
    assert (record.outcome, record.score, record.is_accepted) == (Outcome.SCORED, 1.5, True)


def test_gauge_with_noisy_score_rises_monotonically():
    game = start_happy_attempt(fps=30)
    assert selectors.get_led_state(game.state).gauge_steps == 0
    step_threshold = get_pass_threshold(Level.USUAL, HAPPY) * 4 / GAUGE_STEP_COUNT
    lit_step_counts = []
    for frame in range(45):
        game.process_frame(
            lambda game, frame=frame: make_scores(
                HAPPY, step_threshold + (0.3 if frame % 6 < 3 else -0.3)
            )
        )
        lit_step_counts.append(selectors.get_led_state(game.state).gauge_steps)
    assert lit_step_counts == sorted(lit_step_counts) and lit_step_counts[-1] == 4
    assert selectors.get_led_state(game.run_for(0.4).state).gauge_steps == GAUGE_STEP_COUNT
