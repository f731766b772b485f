"""The scoring state of one face across consecutive frames."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from makeaface_models.geometry import Roi
from makeaface_models.preprocessing import CROP_SIZE, FramePyramids
from makeaface_models.quality.visibility import align_face, diagnose_unconfirmed_face, locate_face
from makeaface_models.scorers.base import Scorer
from makeaface_models.scoring.baseline import FaceBaseline
from makeaface_models.streams.crop_reference import MAX_RESULT_AGE_SECONDS, CropReference
from makeaface_models.streams.smoothing import BoundedSmoother
from makeaface_models.tracking.face_finder import (
    DETECTION_INTERVAL_SECONDS,
    FaceCandidate,
    FaceFinder,
)
from makeaface_models.types import Face, FaceLocation, FaceStatus, FrameResult, Scores

_LANDMARK_SMOOTHING_SECONDS = 0.25
_MAX_LANDMARK_LAG = 0.008  # In ROI sizes.
_EYE_SMOOTHING_SECONDS = 0.6  # Several blinks long.
_SCORE_SMOOTHING_SECONDS = 0.1
_MAX_SCORE_LAG = 1.0
# After a larger change the face is moving, so the next frame is scored.
_MAX_HELD_SCORE_CHANGE = 1.0
# The tracker fits a frontal shape to a full profile, whose far half then looks covered or blurred.
_PROFILE_STATUSES = FaceStatus.COVERED, FaceStatus.BLURRED
_PROFILE_RECHECK_SECONDS = 1.0  # While a face is refused anyway, so only the advice can be late.
# Hysteresis: a visible face becomes covered above the first logit, and stays so down to minus the
# second. Neither a beard nor a hand then makes the status flicker.
_CLEAR_OCCLUSION_LOGIT = 1.0
_OCCLUSION_HYSTERESIS = 2.5


class _AlignedFace(NamedTuple):
    face: Face
    location: FaceLocation
    roi: Roi  # Of its crop.
    reference: CropReference


class FaceStream:
    """Aligns and scores one face. Unless `is_smoothed`, no frame affects the next one's scores.

    In a smoothed stream, a face that has not changed keeps its landmarks and its scores for up to
    `max_result_age_seconds`. One that has only moved is tracked again, and keeps its scores.
    """

    def __init__(
        self,
        scorer: Scorer,
        finder: FaceFinder,
        is_smoothed: bool,
        max_result_age_seconds: float = MAX_RESULT_AGE_SECONDS,
    ) -> None:
        self._scorer = scorer
        self._finder = finder
        self._occlusion_margin = 0.0
        self._is_profile = False
        self._profile_check_time = -math.inf
        self._is_smoothed = is_smoothed
        self._max_age_seconds = max_result_age_seconds if is_smoothed else 0
        self._landmark_smoother = BoundedSmoother(_LANDMARK_SMOOTHING_SECONDS)
        self._eye_smoother = BoundedSmoother(_EYE_SMOOTHING_SECONDS)
        self.record_refusal()

    def record_refusal(self) -> None:
        """Record a frame without scores, so that smoothing restarts at the next scores."""
        self._score_smoother = BoundedSmoother(_SCORE_SMOOTHING_SECONDS)
        self._candidate: FaceCandidate | None = None
        self._aligned: _AlignedFace | None = None
        self._scored: tuple[CropReference, Scores] | None = None

    def get_unchanged_face(self, frame: FramePyramids, time: float) -> FaceCandidate | None:
        """Return the previous frame's face if it is unchanged in `frame` and needs no tracking."""
        aligned = self._aligned
        if not aligned or aligned.reference.is_expired(time):
            return None
        crop = frame.gray.extract_crop(aligned.roi, CROP_SIZE)
        return None if aligned.reference.is_outdated(crop, time) else self._candidate

    def process_face(
        self,
        frame: FramePyramids,
        candidate: FaceCandidate,
        time: float,
        baseline: FaceBaseline | None = None,
    ) -> FrameResult:
        if not (self._aligned and self._scored and candidate is self._candidate):
            aligned = self._align_face(frame, candidate, time)
            if isinstance(aligned, FrameResult):
                self.record_refusal()
                return aligned
            self._candidate, self._aligned = candidate, aligned
            if not self._scored or self._scored[0].is_outdated(aligned.face.crop, time):
                self._scored = aligned.reference, self._score_face(aligned)
        face, location, *_ = self._aligned
        _, scores = self._scored
        if self._is_smoothed:
            scores = self._score_smoother.smooth_values(scores, time, _MAX_SCORE_LAG)
        uncorrected_scores = scores
        gains = None
        if baseline:
            scores, gains = self._scorer.compare_with_baseline(face, scores, baseline)
        return FrameResult(FaceStatus.OK, time, face, scores, gains, uncorrected_scores, location)

    def _score_face(self, aligned: _AlignedFace) -> Scores:
        if not self._is_smoothed:
            return self._scorer.score_face(aligned.face)
        scores = self._scorer.score_stream_face(aligned.face)
        # A first frame is followed up too, because the tracker settles on its second.
        step = cv2.norm(scores, self._scored[1], cv2.NORM_INF) if self._scored else math.inf
        if step > _MAX_HELD_SCORE_CHANGE:
            aligned.reference.expire()
        return scores

    def _align_face(
        self, frame: FramePyramids, candidate: FaceCandidate, time: float
    ) -> _AlignedFace | FrameResult:
        """Return the aligned face, or the result that refuses it."""
        if not (output := candidate.tracker_output):
            status = diagnose_unconfirmed_face(frame, candidate)
            return FrameResult(status, time, location=locate_face(candidate))
        occlusion_margin = 0.0
        if self._is_smoothed:
            max_lag = output.roi.size * _MAX_LANDMARK_LAG
            landmarks = self._landmark_smoother.smooth_values(output.landmarks, time, max_lag)
            output = output._replace(landmarks=landmarks)
            occlusion_margin = self._update_occlusion_margin(output.occlusion_logit)
        location = locate_face(FaceCandidate(candidate.roi, output))
        crop_roi = self._finder.tracker.mean_shape.crop_fitter.fit_roi(output.landmarks)
        face = align_face(frame, output, crop_roi, occlusion_margin)
        may_be_profile = self._is_profile or face in _PROFILE_STATUSES
        if may_be_profile and self._check_profile(frame, output.roi, time):
            face = FaceStatus.TURNED_AWAY
        if isinstance(face, FaceStatus):
            return FrameResult(face, time, location=location)
        if self._is_smoothed:
            contrasts = np.array([face.eye_contrast], np.float32)
            contrast = self._eye_smoother.smooth_values(contrasts, time, math.inf).item()
            face = replace(face, eye_contrast=contrast)
        reference = CropReference(face.crop, time, self._max_age_seconds)
        return _AlignedFace(face, location, crop_roi, reference)

    def _check_profile(self, frame: FramePyramids, roi: Roi, time: float) -> bool:
        interval = DETECTION_INTERVAL_SECONDS if self._is_profile else _PROFILE_RECHECK_SECONDS
        if abs(time - self._profile_check_time) >= interval:
            self._profile_check_time = time
            self._is_profile = self._finder.is_profile(frame, roi)
        return self._is_profile

    def _update_occlusion_margin(self, logit: float) -> float:
        """Return the margin for this frame's `logit`, and set the next frame's."""
        if logit > _CLEAR_OCCLUSION_LOGIT:
            self._occlusion_margin = _OCCLUSION_HYSTERESIS
            return 0
        margin = self._occlusion_margin
        if logit + margin <= 0:
            self._occlusion_margin = -_CLEAR_OCCLUSION_LOGIT
        return margin
