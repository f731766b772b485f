"""Estimation of a subject's resting face, and its subtraction from scores."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from makeaface_models.expressions import Expression
from makeaface_models.landmarks import FaceMeasurements, measure_face
from makeaface_models.types import MAX_SCORE, Face, FrameResult, HeadPose, Image, Scores

_MIN_RESTING_SECONDS = 0.5
_MIN_FRAME_COUNT = 3
# Frames that are this much less neutral than the most neutral half second are not at rest.
_MAX_NEUTRAL_SCORE_DROP = 3.0
_SMILE_SCORE = 3.5  # The movement scorer gives this to 87% of smiles, and to 8% of other faces.
_POSED_SCORE = 8.0  # Some resting faces look sad or angry, but not to eight raters in ten.
_NEUTRAL_INDEX = Expression.NEUTRAL.class_index


@dataclass(frozen=True, eq=False)
class FaceBaseline:
    """A subject's resting face, and the head pose in which it was seen."""

    scores: Scores
    measurements: FaceMeasurements
    pose: HeadPose
    eye_contrast: float = 0.0
    occlusion_logit: float = 0.0
    crop: Image | None = None

    @property
    def is_neutral(self) -> bool:
        """False if the subject smiled or posed throughout the baseline period."""
        is_smiling = self.scores[Expression.HAPPY.class_index] >= _SMILE_SCORE
        return not is_smiling and bool(self.scores[_NEUTRAL_INDEX + 1 :].max() < _POSED_SCORE)


def estimate_baseline(frame_results: Sequence[FrameResult]) -> FaceBaseline | None:
    """Return the median of the frames at rest, or None if too few frames were scored.

    A giggle is left out. Speech is not, so that the same speech is no gain later.
    `frame_results` must be in time order and scored without a baseline.
    """
    samples = [
        (result.time, result.scores, result.face)
        for result in frame_results
        if result.face and result.scores is not None
    ]
    times = np.array([time for time, _, _ in samples])
    last_indices = np.searchsorted(times, times + _MIN_RESTING_SECONDS)
    windows = [
        slice(first_index, last_index + 1)
        for first_index, last_index in enumerate(last_indices)
        if first_index + _MIN_FRAME_COUNT - 1 <= last_index < len(samples)
    ]
    if not windows:
        return None
    scores = np.array([frame_scores for _, frame_scores, _ in samples])
    neutral_scores = scores[:, _NEUTRAL_INDEX]
    best_score = max(float(np.median(neutral_scores[window])) for window in windows)
    (rows,) = np.nonzero(neutral_scores >= best_score - _MAX_NEUTRAL_SCORE_DROP)
    return _compute_median_baseline(scores[rows], [samples[row][2] for row in rows])


def create_baseline(frame_result: FrameResult) -> FaceBaseline | None:
    """Return the baseline for one photograph of a resting face, or None if it was not scored."""
    if frame_result.face is None or frame_result.scores is None:
        return None
    return _compute_median_baseline(frame_result.scores[None], [frame_result.face])


def _compute_median_baseline(scores: Scores, faces: Sequence[Face]) -> FaceBaseline:
    def compute_medians(rows: Sequence[Sequence[float]]) -> list[float]:
        return list(map(float, np.median(rows, axis=0)))

    median_scores = np.median(scores, axis=0)
    return FaceBaseline(
        median_scores,
        FaceMeasurements(*compute_medians([measure_face(face.landmarks) for face in faces])),
        HeadPose(*compute_medians([astuple(face.pose) for face in faces])),
        float(np.median([face.eye_contrast for face in faces])),
        float(np.median([face.occlusion_logit for face in faces])),
        faces[np.abs(scores - median_scores).sum(1).argmin()].crop,
    )


def subtract_baseline(scores: Scores, baseline_scores: Scores) -> Scores:
    """Return 10 * (s - b) / (10 - b), clipped at 0, for (..., 7) `scores`. Neutral is unchanged."""
    headroom = np.maximum(MAX_SCORE - baseline_scores, 1)
    corrected_scores = np.maximum(MAX_SCORE * (scores - baseline_scores) / headroom, 0)
    corrected_scores[..., _NEUTRAL_INDEX] = scores[..., _NEUTRAL_INDEX]
    return corrected_scores.astype(np.float32)
