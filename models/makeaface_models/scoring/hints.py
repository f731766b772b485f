"""The movements that guided practice asks for, and the measurement of each one alone."""

from makeaface_models.expressions import Expression
from makeaface_models.scoring.baseline import FaceBaseline
from makeaface_models.scoring.gain import measure_at_baseline_pose
from makeaface_models.scoring.levels import get_gain_threshold
from makeaface_models.scoring.movements import (
    MOVEMENTS,
    FaceRegion,
    Hint,
    compute_movement_scores,
)
from makeaface_models.scoring.photometry import measure_region_change
from makeaface_models.types import Face, FloatArray

__all__ = ["FaceRegion", "Hint", "compute_region_gain", "get_guided_hints"]

_CLEAR_COMPLETION = 0.35  # The fraction of a full movement that fills the guided gauge.
_RELAXED_SCORE = 7.0  # The movement scorer's neutral score that fills it for RELAX.
# Values of `measure_region_change`. Nine in ten still, relit faces stay below the first.
_RESTING_CHANGE = 0.12
_CLEAR_CHANGE = 0.25
_MIN_DIRECTION_FRACTION = 0.4  # Of a clear landmark movement, to show the direction of a change.
_GUIDED_HINTS = {
    Expression.NEUTRAL: (Hint.RELAX,),
    Expression.HAPPY: (Hint.CORNERS_UP,),
    Expression.SAD: (Hint.INNER_BROWS_UP, Hint.CORNERS_DOWN),
    Expression.ANGRY: (Hint.BROWS_DOWN, Hint.NARROW_EYES),
    Expression.SURPRISED: (Hint.BROWS_UP, Hint.OPEN_MOUTH),
    Expression.SCARED: (Hint.WIDEN_EYES, Hint.STRETCH_MOUTH),
    Expression.DISGUSTED: (Hint.BROWS_DOWN, Hint.WRINKLE_NOSE),
}


def get_guided_hints(target: Expression) -> tuple[Hint, ...]:
    """Return the main movements of `target`: one for each region, from the top of the face down."""
    return _GUIDED_HINTS[target]


def compute_region_gain(
    target: Expression,
    region: FaceRegion,
    face: Face,
    baseline: FaceBaseline,
    gains: FloatArray | None = None,
) -> float:
    """Measure the movement of `region` alone toward `target`: 0 for none, 1 or more if clear.

    Landmarks miss slanted brows and widened eyes. Given the frame's `gains`, a visible change in
    `region` therefore also counts, as far as the gain for `target` or the landmarks confirm
    its direction.
    """
    measurements = measure_at_baseline_pose(face, baseline)
    if target == Expression.NEUTRAL:
        scores = compute_movement_scores(measurements, baseline.measurements)
        return float(scores[target.class_index]) / _RELAXED_SCORE
    total_weight = 0.0
    completed_weight = 0.0
    for movement in MOVEMENTS[target]:
        if movement.weight > 0 and movement.hint.region == region:
            completion = movement.compute_completion(measurements, baseline.measurements)
            total_weight += movement.weight
            completed_weight += movement.weight * completion
    if not total_weight:
        return 0.0
    region_gain = completed_weight / total_weight / _CLEAR_COMPLETION
    if gains is None or baseline.crop is None:
        return region_gain
    change = measure_region_change(face.crop, baseline.crop, region)
    change_fraction = (change - _RESTING_CHANGE) / (_CLEAR_CHANGE - _RESTING_CHANGE)
    gain_fraction = float(gains[target.class_index]) / get_gain_threshold(target)
    direction_fraction = max(gain_fraction, region_gain / _MIN_DIRECTION_FRACTION)
    return max(region_gain, min(change_fraction, direction_fraction))
