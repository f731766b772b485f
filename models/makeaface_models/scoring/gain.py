"""Baseline gain: how far a face has moved toward each expression from its own resting face.

The game counts a gain only while it is held, which excludes speech and blinks. The guards here
remove what can be held without being the expression.
"""

import math

import numpy as np

from makeaface_models.expressions import Expression
from makeaface_models.landmarks import MEDIAN_PITCH_DEGREES, FaceMeasurements, measure_face
from makeaface_models.scoring.baseline import FaceBaseline
from makeaface_models.types import MAX_SCORE, Face, FloatArray, HeadPose, Scores

_SCORE_PRIOR = 0.05  # Added to both sides of the odds, so that noise near 0 and 10 is not gain.
# Each guard takes effect linearly between two values of a measurement.
_CLEAR_TO_TOUCHED_LOGIT = 0.7, 1.4  # Changes in `Face.occlusion_logit`.
_OPEN_TO_CLOSED_EYE_CONTRAST = 0.8, 0.45  # Fractions of the baseline's.
_LEVEL_TO_RAISED_DEGREES = 5, 12
_RESTING_TO_RAISED_BROWS = 0.004, 0.016  # Changes in eye spans.
_RESTING_TO_WIDE_EYES = 0.004, 0.012
_MIN_BASELINE_EYE_CONTRAST = 0.15
_MAX_POSTURE_GAIN = 1.2  # What posture alone can add to sad on a resting face.
# The change of each measurement, in eye spans, per degree that the head is raised.
_PITCH_SLOPES = FaceMeasurements(-0.0028, 0, 0.0005, 0.0035, 0, 0.0024, 0.0026, -0.0006)


def compute_log_odds_gains(scores: Scores, baseline_scores: Scores) -> FloatArray:
    """Return the change in log(s / (10 - s)) from `baseline_scores` to `scores`."""
    upper_bound = MAX_SCORE + _SCORE_PRIOR
    odds = (scores + _SCORE_PRIOR) / (upper_bound - scores)
    baseline_odds = (baseline_scores + _SCORE_PRIOR) / (upper_bound - baseline_scores)
    return np.log(odds / baseline_odds, dtype=np.float32)


def measure_at_baseline_pose(face: Face, baseline: FaceBaseline) -> FaceMeasurements:
    """Measure `face`, compensating for the foreshortening by a head turn since `baseline`."""
    pitch_change = face.pose.pitch - baseline.pose.pitch
    pairs = zip(measure_face(face.landmarks), _PITCH_SLOPES, strict=True)
    measurements = FaceMeasurements(*(value - slope * pitch_change for value, slope in pairs))
    scale = _compute_foreshortening(baseline.pose) / _compute_foreshortening(face.pose)
    return measurements._replace(
        upper_lip_height=measurements.upper_lip_height * scale,
        eyelid_gap=measurements.eyelid_gap * scale,
        brow_height=measurements.brow_height * scale,
    )


def _compute_foreshortening(pose: HeadPose) -> float:
    """Return the factor by which `pose` scales a vertical distance in eye spans."""
    tilt = pose.pitch - MEDIAN_PITCH_DEGREES  # The features face the camera at the median pitch.
    return math.cos(math.radians(tilt)) / math.cos(math.radians(pose.yaw))


def discount_posture(gains: FloatArray, face: Face, baseline: FaceBaseline) -> FloatArray:
    """Reduce a positive gain for sad, at most to 0, for a hand, a raised head or closed eyes."""
    guarded_gains = gains.copy()
    if (gain := gains[index := Expression.SAD.class_index]) > 0:
        guarded_gains[index] = max(0, gain - _MAX_POSTURE_GAIN * _measure_posture(face, baseline))
    return guarded_gains


def _measure_posture(face: Face, baseline: FaceBaseline) -> float:
    """Return 0 for the posture of `baseline`, and 1 if any of the three has clearly changed."""
    weights = [
        _compute_ramp(face.occlusion_logit - baseline.occlusion_logit, *_CLEAR_TO_TOUCHED_LOGIT),
        _compute_ramp(face.pose.pitch - baseline.pose.pitch, *_LEVEL_TO_RAISED_DEGREES),
    ]
    if baseline.eye_contrast >= _MIN_BASELINE_EYE_CONTRAST:
        fraction = face.eye_contrast / baseline.eye_contrast
        weights.append(_compute_ramp(fraction, *_OPEN_TO_CLOSED_EYE_CONTRAST))
    return max(weights)


def discount_open_mouth(gains: FloatArray, face: Face, baseline: FaceBaseline) -> FloatArray:
    """Reduce a positive gain for surprised, at most to 0, unless the brows or eyes move too."""
    guarded_gains = gains.copy()
    if gains[index := Expression.SURPRISED.class_index] > 0:
        guarded_gains[index] *= _measure_upper_face_opening(face, baseline)
    return guarded_gains


def _measure_upper_face_opening(face: Face, baseline: FaceBaseline) -> float:
    """Return 0 at rest, and 1 for raised brows or widened eyes."""
    measurements = measure_at_baseline_pose(face, baseline)
    return max(
        _compute_ramp(
            measurements.brow_height - baseline.measurements.brow_height, *_RESTING_TO_RAISED_BROWS
        ),
        _compute_ramp(
            measurements.eyelid_gap - baseline.measurements.eyelid_gap, *_RESTING_TO_WIDE_EYES
        ),
    )


def _compute_ramp(value: float, start: float, end: float) -> float:
    """Map `value` linearly from 0 at `start` to 1 at `end`, clipped to that range."""
    return min(1.0, max(0.0, (value - start) / (end - start)))
