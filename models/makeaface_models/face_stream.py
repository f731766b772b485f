"""The scoring state of one face across consecutive frames."""

import math

from makeaface_models.baseline import FaceBaseline
from makeaface_models.face_finder import DETECTION_INTERVAL_SECONDS, FaceCandidate, FaceFinder
from makeaface_models.geometry import Roi
from makeaface_models.preprocessing import FramePyramids
from makeaface_models.scorers.base import Scorer
from makeaface_models.smoothing import AdaptiveSmoother
from makeaface_models.tracker import TrackerOutput
from makeaface_models.types import Face, FaceStatus, FrameResult, Scores
from makeaface_models.visibility import align_face, diagnose_unconfirmed_face, locate_face

_LANDMARK_STEP_FRACTION = 0.03  # Of the ROI size; a larger landmark change is not smoothed.
# The tracker fits a frontal shape to a full profile, whose far half then looks covered or blurred.
_PROFILE_STATUSES = FaceStatus.COVERED, FaceStatus.BLURRED
_PROFILE_RECHECK_SECONDS = 1.0  # While a face is refused anyway, so only the advice can be late.
# Hysteresis: a visible face becomes covered above the first logit, and stays so down to minus the
# second. Neither a beard nor a hand then makes the status flicker.
_CLEAR_OCCLUSION_LOGIT = 1.0
_OCCLUSION_HYSTERESIS = 2.5
_SCORE_STEP = 3.0  # A larger score change is not smoothed.


class FaceStream:
    """Aligns and scores one face. Unless `is_smoothed`, no frame affects the next one's scores."""

    def __init__(self, scorer: Scorer, finder: FaceFinder, is_smoothed: bool) -> None:
        self._scorer = scorer
        self._finder = finder
        self._occlusion_margin = 0.0
        self._is_profile = False
        self._profile_check_time = -math.inf
        self._is_smoothed = is_smoothed
        self._previous_time = 0.0
        self._landmark_smoother = AdaptiveSmoother()
        self.record_refusal()

    def record_refusal(self) -> None:
        """Record a frame without scores, so that smoothing restarts at the next scores."""
        self._stream_scorer = self._scorer.create_stream_scorer()
        self._score_smoother = AdaptiveSmoother()

    def process_face(
        self,
        frame: FramePyramids,
        candidate: FaceCandidate,
        time: float,
        baseline: FaceBaseline | None = None,
    ) -> FrameResult:
        elapsed_seconds = abs(time - self._previous_time)
        self._previous_time = time
        face: Face | FaceStatus
        if output := candidate.tracker_output:
            if self._is_smoothed:
                output = self._smooth_output(output, elapsed_seconds)
                candidate = FaceCandidate(candidate.roi, output)
            face = align_face(frame, output, self._finder.tracker)
            may_be_profile = self._is_profile or face in _PROFILE_STATUSES
            if may_be_profile and self._check_profile(frame, output.roi, time):
                face = FaceStatus.TURNED_AWAY
        else:
            face = diagnose_unconfirmed_face(frame, candidate)
        location = locate_face(candidate)
        if isinstance(face, FaceStatus):
            self.record_refusal()
            return FrameResult(face, time, location=location)
        uncorrected_scores = scores = self._score_face(face, elapsed_seconds)
        gains = None
        if baseline:
            scores, gains = self._scorer.compare_with_baseline(face, scores, baseline)
        return FrameResult(FaceStatus.OK, time, face, scores, gains, uncorrected_scores, location)

    def _check_profile(self, frame: FramePyramids, roi: Roi, time: float) -> bool:
        interval = DETECTION_INTERVAL_SECONDS if self._is_profile else _PROFILE_RECHECK_SECONDS
        if abs(time - self._profile_check_time) >= interval:
            self._profile_check_time = time
            self._is_profile = self._finder.is_profile(frame, roi)
        return self._is_profile

    def _smooth_output(self, output: TrackerOutput, elapsed_seconds: float) -> TrackerOutput:
        landmarks = self._landmark_smoother.smooth_values(
            output.landmarks, elapsed_seconds, output.roi.size * _LANDMARK_STEP_FRACTION
        )
        logit = output.occlusion_logit
        if logit > _CLEAR_OCCLUSION_LOGIT:
            self._occlusion_margin = _OCCLUSION_HYSTERESIS
        else:
            logit += self._occlusion_margin
            if logit <= 0:
                self._occlusion_margin = -_CLEAR_OCCLUSION_LOGIT
        return TrackerOutput(landmarks, output.pose, output.roi, output.presence_logit, logit)

    def _score_face(self, face: Face, elapsed_seconds: float) -> Scores:
        if not self._is_smoothed:
            return self._scorer.score_face(face)
        scores = self._stream_scorer.score_face(face)
        return self._score_smoother.smooth_values(scores, elapsed_seconds, _SCORE_STEP)
