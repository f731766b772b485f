"""A scorer that uses only lip, eyelid and brow geometry, with no expression classifier."""

import math

import numpy as np

from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.landmarks import DEFAULT_BASELINE_MEASUREMENTS, DEFAULT_BASELINE_POSE
from makeaface_models.scorers.base import Scorer
from makeaface_models.scoring.baseline import FaceBaseline
from makeaface_models.scoring.gain import discount_open_mouth, measure_at_baseline_pose
from makeaface_models.scoring.levels import get_gain_threshold
from makeaface_models.scoring.movements import compute_movement_scores
from makeaface_models.types import Face, FloatArray, HeadPose, Scores

_BEGINNER_SCORE = 2.0  # A fifth of an expression's movements passes the beginner level.
_GAINS_PER_POINT = np.abs([*map(get_gain_threshold, EXPRESSIONS)], dtype="f4") / _BEGINNER_SCORE
# The measurements are corrected for the pose of an average face, so each degree of a head turn
# beyond the tolerance leaves an error of up to this many points.
_POSE_TOLERANCE_DEGREES = 3.0
_POINTS_PER_YAW_DEGREE = 0.15
_POINTS_PER_PITCH_DEGREE = 0.3
_RESTING_SCORES = compute_movement_scores(
    DEFAULT_BASELINE_MEASUREMENTS, DEFAULT_BASELINE_MEASUREMENTS
)
_DEFAULT_BASELINE = FaceBaseline(
    _RESTING_SCORES, DEFAULT_BASELINE_MEASUREMENTS, DEFAULT_BASELINE_POSE
)


class MovementScorer(Scorer):
    name = "movement"
    version = "2"

    def score_face(self, face: Face) -> Scores:
        measurements = measure_at_baseline_pose(face, _DEFAULT_BASELINE)
        return compute_movement_scores(measurements, DEFAULT_BASELINE_MEASUREMENTS)

    def compare_with_baseline(
        self, face: Face, scores: Scores, baseline: FaceBaseline
    ) -> tuple[Scores, FloatArray]:
        measurements = measure_at_baseline_pose(face, baseline)
        corrected_scores = compute_movement_scores(measurements, baseline.measurements)
        changes = corrected_scores - _RESTING_SCORES
        changes -= changes.clip(0, _estimate_pose_error(face.pose, baseline.pose))
        return corrected_scores, discount_open_mouth(changes * _GAINS_PER_POINT, face, baseline)


def _estimate_pose_error(pose: HeadPose, baseline_pose: HeadPose) -> float:
    yaw_change = max(0, abs(pose.yaw - baseline_pose.yaw) - _POSE_TOLERANCE_DEGREES)
    pitch_change = max(0, abs(pose.pitch - baseline_pose.pitch) - _POSE_TOLERANCE_DEGREES)
    return math.hypot(_POINTS_PER_YAW_DEGREE * yaw_change, _POINTS_PER_PITCH_DEGREE * pitch_change)
