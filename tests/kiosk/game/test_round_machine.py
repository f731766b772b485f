import pytest

from makeaface.domain.records import Outcome
from makeaface.game import selectors
from makeaface.game.events import FrameProcessed
from makeaface.game.phases import (
    BaselinePhase,
    FramingPhase,
    MirrorPhase,
    ResultPhase,
    ScoringPhase,
)
from makeaface.game.round.timing import get_reaction_seconds
from makeaface_firmware.controls import GAUGE_STEP_COUNT, Button
from makeaface_models.expressions import Expression
from makeaface_models.types import FaceStatus, FrameResult
from tests.support.game import (
    GameHarness,
    hide_face,
    make_face,
    make_scores,
    pose_neutral,
    pose_target,
)


def test_next_cue_with_hidden_face_waits_in_framing():
    game = GameHarness().start_round("request").run_until(ResultPhase).run_for(2.5, hide_face)
    assert isinstance(game.phase, FramingPhase)
    assert game.scene.round.cue_index == 1


@pytest.mark.parametrize(("is_exposure_settled", "expected_seconds"), [(True, 1), (False, 4)])
def test_framing_waits_for_exposure_for_a_limited_time(is_exposure_settled, expected_seconds):
    game = GameHarness().start_round("request").press_buttons(Button.OK)
    start_time = game.now
    result = FrameResult(FaceStatus.OK, 0, make_face(), make_scores())
    while isinstance(game.phase, FramingPhase):
        game.advance_time(0.125).send_event(FrameProcessed(result, is_exposure_settled))
    assert game.now - start_time == expected_seconds


def test_pause_during_baseline_discards_collected_frames():
    game = GameHarness().start_round("request").run_until(BaselinePhase).run_for(1)
    assert game.phase.frame_results
    assert game.press_buttons(Button.BREAK, Button.OK).phase == BaselinePhase()


def test_gauge_holds_during_short_absence_and_empties_after_warning():
    game = GameHarness().start_round("request").run_until(ScoringPhase).run_for(1.4)
    game.run_for(1, hide_face)
    assert selectors.get_led_state(game.state).gauge_steps == GAUGE_STEP_COUNT
    game.run_for(1.5, hide_face)
    assert selectors.get_led_state(game.state).gauge_steps == 0


@pytest.mark.parametrize(
    ("pose", "gauge_steps"), [(pose_target, GAUGE_STEP_COUNT), (pose_neutral, 0)]
)
def test_gauge_in_result_phase_is_full_only_for_passed_attempt(pose, gauge_steps):
    game = GameHarness(expressions=(Expression.HAPPY,)).start_round("request")
    game.run_until(ResultPhase, pose)
    assert selectors.get_led_state(game.state).gauge_steps == gauge_steps


@pytest.mark.parametrize(("offset_x", "expected_x"), [(40, 320), (142, 420)])
def test_viewport_follows_face_only_beyond_dead_band(offset_x, expected_x):
    game = GameHarness().start_round("mirror").run_until(MirrorPhase)
    result = FrameResult(FaceStatus.OK, 0, make_face(offset_x), make_scores())
    for _ in range(50):
        game.advance_time(0.1).send_event(FrameProcessed(result))
    assert game.scene.round.viewport.center_x == pytest.approx(expected_x, abs=0.1)


def test_override_with_hidden_face_stores_reason_not_zero():
    game = GameHarness(expressions=(Expression.HAPPY,)).start_round("request")
    game.run_until(ScoringPhase).run_for(3, pose_neutral)
    game.run_for(1, lambda game: FaceStatus.COVERED).press_buttons(Button.OK)
    (record,) = game.saved_attempts
    assert (record.outcome, record.score, record.is_accepted) == (Outcome.COVERED, None, True)


@pytest.mark.parametrize("pose", [pose_target, pose_neutral])
def test_assessment_attempt_has_same_duration_at_any_score(pose):
    game = GameHarness().start_round("assessment").run_until(ScoringPhase)
    expected_end_time = game.now + get_reaction_seconds(game.scene) + 4
    assert game.run_until(ResultPhase, pose).now == pytest.approx(expected_end_time, abs=0.2)


def test_charades_point_plays_guessed_prompt():
    game = GameHarness().start_round("charades").run_until(ScoringPhase).press_buttons(Button.OK)
    assert game.played_voice_prompts[-1] == "result.guessed"
