"""The values that one frame contributes to an attempt or a step, and to the gauge."""

from makeaface.game.round_state import Round
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scoring.hints import Hint, compute_region_gain, get_guided_hints
from makeaface_models.scoring.levels import Level, compute_pass_fraction, get_gain_threshold
from makeaface_models.types import FrameResult

# A gain of one threshold fills this much of the gauge. Gain alone never fills more than the limit.
_GAUGE_FRACTION_PER_GAIN_THRESHOLD = 0.25
_MAX_GAIN_GAUGE_FRACTION = 0.7
# Swaying alone can double a score near 0, which is a gain. An expression that was not requested
# therefore also needs this score to count as a movement. An estimate.
_MIN_UNREQUESTED_SCORE = 2.0
_WARMUP_MOVEMENTS = (
    (Expression.SURPRISED, Hint.BROWS_UP),
    (Expression.SURPRISED, Hint.OPEN_MOUTH),
    (Expression.ANGRY, Hint.BROWS_DOWN),
)
_POSED_EXPRESSIONS = tuple(target for target in EXPRESSIONS if target != Expression.NEUTRAL)


def measure_expression(
    round_: Round, result: FrameResult, expression: Expression
) -> tuple[float, float | None]:
    """Return the frame's score and gain for `expression`, less any part that has been held."""
    score, gain = _get_frame_values(result, expression)
    if round_.onset_filter is None:
        return score, gain
    return round_.onset_filter.discount_values(expression, score, gain, round_.scorer_name)


def compute_gauge_fraction(
    round_: Round, expression: Expression, score: float, gain: float | None
) -> float:
    """Return 1 or more for a pass. A movement toward `expression` shows even if its score is 0."""
    fraction = compute_pass_fraction(round_.level, expression, score, gain, round_.scorer_name)
    if gain is None or expression == Expression.NEUTRAL:
        return fraction
    gain_fraction = _GAUGE_FRACTION_PER_GAIN_THRESHOLD * gain / get_gain_threshold(expression)
    return max(fraction, min(gain_fraction, _MAX_GAIN_GAUGE_FRACTION))


def measure_movement(round_: Round, result: FrameResult, target: Expression, hint: Hint) -> float:
    """Return the movement of the region of `hint` alone; 1 or more if it is clear."""
    if result.face is None or round_.resting_face is None:
        return 0
    return compute_region_gain(target, hint.region, result.face, round_.resting_face, result.gains)


def measure_any_movement(round_: Round, result: FrameResult) -> float:
    """Return 1 or more for any visible expression, or for a faint or partial requested one."""
    fractions = [
        _compute_unrequested_fraction(
            round_, expression, *measure_expression(round_, result, expression)
        )
        for expression in _POSED_EXPRESSIONS
    ]
    if (target := round_.cue.target) != Expression.NEUTRAL:
        fractions.append(measure_onset(round_, result, target))
        fractions += (
            _measure_landmark_movement(round_, result, target, hint)
            for hint in get_guided_hints(target)
        )
    return max(fractions)


def measure_onset(round_: Round, result: FrameResult, expression: Expression) -> float:
    """Return 1 or more if the face has newly moved toward `expression`, however faintly."""
    score, gain = measure_expression(round_, result, expression)
    return compute_pass_fraction(Level.BEGINNER, expression, score, gain, round_.scorer_name)


def measure_warmup(round_: Round, result: FrameResult) -> float:
    """Return 1 or more if the face is clearly not at rest. A held expression counts."""
    fractions = [
        _measure_landmark_movement(round_, result, *movement) for movement in _WARMUP_MOVEMENTS
    ]
    fractions += (
        _compute_unrequested_fraction(round_, expression, *_get_frame_values(result, expression))
        for expression in _POSED_EXPRESSIONS
    )
    return max(fractions)


def _compute_unrequested_fraction(
    round_: Round, expression: Expression, score: float, gain: float | None
) -> float:
    fraction = compute_pass_fraction(Level.BEGINNER, expression, score, gain, round_.scorer_name)
    return min(fraction, score / _MIN_UNREQUESTED_SCORE)


def _measure_landmark_movement(
    round_: Round, result: FrameResult, target: Expression, hint: Hint
) -> float:
    """Skip the slower comparison of pixels, for callers that test the frame's gains themselves."""
    if result.face is None or round_.resting_face is None:
        return 0
    return compute_region_gain(target, hint.region, result.face, round_.resting_face)


def _get_frame_values(result: FrameResult, expression: Expression) -> tuple[float, float | None]:
    assert result.scores is not None
    index = expression.class_index
    return float(result.scores[index]), None if result.gains is None else float(result.gains[index])
