"""The drawn pupil plays through the real models, and gets the help that fits."""

import pytest

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.domain.records import PromptLevel
from makeaface.game import selectors
from makeaface.game.events import FrameProcessed
from makeaface.game.state import SummaryScene
from makeaface.simulation.autoplayer import PupilBehavior, get_scripted_rig
from makeaface_firmware.controls import GAUGE_STEP_COUNT
from makeaface_models.expressions import Expression
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from tests.support.game import GameHarness

pytestmark = pytest.mark.slow
_FPS = 6


def play_round(behavior, attempt_count=None, fps=_FPS, **settings):
    """Play `attempt_count` attempts or all. Return the game, and each prompt's last gauge."""
    game = GameHarness(**settings).start_round("request")
    pipeline = FacePipeline(load_scorer())
    pupil = SyntheticPupil()
    gauge_steps = {}
    while not isinstance(game.advance_time(1 / fps).scene, SummaryScene):
        image = pupil.render_frame(get_scripted_rig(game.state, game.now, behavior), game.now)
        result = pipeline.process_frame(image, game.now, selectors.get_baseline(game.state))
        game.send_event(FrameProcessed(result))
        gauge_steps[game.played_voice_prompts[-1]] = selectors.get_led_state(game.state).gauge_steps
        if len(game.saved_attempts) == attempt_count:
            break
    return game, gauge_steps


def test_skilled_pupil_passes_each_first_attempt():
    game, _ = play_round(PupilBehavior.SKILLED)
    assert [(record.prompt_level, record.is_passed) for record in game.saved_attempts] == [
        (PromptLevel.INDEPENDENT, True)
    ] * 4


def test_faint_pupil_moves_gauge_and_passes_with_guidance():
    game, gauge_steps = play_round(
        PupilBehavior.FAINT, 3, expressions=(Expression.ANGRY,), prompt_level=PromptLevel.SYMBOL
    )
    assert 0 < gauge_steps["ask.angry"] < GAUGE_STEP_COUNT
    assert [record.is_passed for record in game.saved_attempts] == [False, False, True]


def test_brows_only_pupil_fills_brow_gauge_but_not_mouth_gauge():
    _, gauge_steps = play_round(
        PupilBehavior.BROWS_ONLY, 1, expressions=(Expression.SAD,), prompt_level=PromptLevel.GUIDED
    )
    assert gauge_steps["hint.inner_brows_up"] == GAUGE_STEP_COUNT
    assert gauge_steps["hint.corners_down"] <= 1


def test_motionless_pupil_is_guided_and_finishes_within_75_seconds():
    game, _ = play_round(PupilBehavior.MOTIONLESS)
    assert game.now - GameHarness().now <= 75
    assert [record.prompt_level for record in game.saved_attempts[1:]] == [PromptLevel.GUIDED] * 4
    assert not any(record.is_passed for record in game.saved_attempts)


def test_grinning_pupil_is_asked_to_relax_and_does_not_pass():
    game, _ = play_round(PupilBehavior.GRINNING, 2, expressions=(Expression.HAPPY,))
    assert {"resting.before", "hint.relax"} <= set(game.played_voice_prompts)
    assert "hint.corners_up" not in game.played_voice_prompts
    assert [record.is_passed for record in game.saved_attempts] == [False, False]


@pytest.mark.parametrize("target", [Expression.ANGRY, Expression.SAD])
def test_blinks_of_motionless_pupil_are_no_movement_toward_frown(target):
    game, _ = play_round(PupilBehavior.MOTIONLESS, fps=15, expressions=(target,))
    assert len(game.saved_attempts) == 5
