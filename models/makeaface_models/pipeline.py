"""The per-frame pipeline: find the player's face, check its visibility, align it and score it."""

import hashlib

import cv2
import numpy as np

from makeaface_models.preprocessing import CROP_SIZE, FramePyramids, ImagePyramid, to_grayscale
from makeaface_models.quality.visibility import diagnose_missing_face, locate_face
from makeaface_models.scorers.base import Scorer
from makeaface_models.scoring.baseline import FaceBaseline
from makeaface_models.scoring.photometry import measure_eye_contrast
from makeaface_models.streams.crop_reference import MAX_RESULT_AGE_SECONDS
from makeaface_models.streams.face_stream import FaceStream
from makeaface_models.tracking.face_finder import FaceCandidate, FaceFinder
from makeaface_models.tracking.subject_selector import SubjectSelector
from makeaface_models.tracking.subject_tracker import SubjectTracker, select_candidate
from makeaface_models.types import Face, FaceLocation, FaceStatus, FrameResult, Image


class FacePipeline:
    """Converts RGB or grayscale images to FrameResults. It is stateful and not thread-safe.

    Args:
        is_smoothed: Whether a stream's landmarks and scores are averaged over time.
        requires_motion: Whether a stream ignores a face that does not move, such as a poster.
        max_result_age_seconds: How long a smoothed stream may reuse the networks' results for a
            face that has not changed. With 0 they run on every frame.
    """

    def __init__(
        self,
        scorer: Scorer,
        *,
        is_smoothed: bool = True,
        requires_motion: bool = True,
        max_result_age_seconds: float = MAX_RESULT_AGE_SECONDS,
    ) -> None:
        cv2.setNumThreads(0)  # On images this small, OpenCV's threads cost more than they save.
        self.scorer = scorer
        self.face_finder = FaceFinder()
        component_versions = f"{scorer.version} {self.face_finder.tracker.model.digest}"
        self.version = hashlib.sha256(component_versions.encode()).hexdigest()[:12]
        self._is_smoothed = is_smoothed
        self._requires_motion = requires_motion
        self._max_result_age_seconds = max_result_age_seconds
        self.reset_tracking()

    def reset_tracking(self) -> None:
        """Discard all state derived from earlier frames."""
        self._subject_tracker: SubjectTracker | None = None
        self._stream = FaceStream(
            self.scorer, self.face_finder, self._is_smoothed, self._max_result_age_seconds
        )
        self._last_frame_time = 0.0

    def process_frame(
        self, image: Image, time: float, baseline: FaceBaseline | None = None
    ) -> FrameResult:
        """Process the next frame of a stream at `time` seconds, relative to `baseline` if given."""
        frame = FramePyramids(image)
        tracker = self._subject_tracker
        if not tracker or tracker.selector.frame_shape != (frame.height, frame.width):
            self.reset_tracking()
            tracker = self._subject_tracker = SubjectTracker(
                self.face_finder, frame.height, frame.width, self._requires_motion
            )
        unchanged_face = self._stream.get_unchanged_face(frame, time)
        subject = tracker.track_subject(frame, abs(time - self._last_frame_time), unchanged_face)
        self._last_frame_time = time
        if isinstance(subject, FaceStatus) or tracker.selector.is_ambiguous:
            self._stream.record_refusal()
            return _create_refusal(frame, subject, time)
        return self.score_face(frame, subject, time, baseline)

    def score_face(
        self, frame: FramePyramids, face: FaceCandidate, time: float, baseline: FaceBaseline | None
    ) -> FrameResult:
        """Align and score the stream's next face. `makeaface bench` times this stage."""
        return self._stream.process_face(frame, face, time, baseline)

    def process_image(self, image: Image, baseline: FaceBaseline | None = None) -> FrameResult:
        """Process one photograph of any size, without using or changing the tracking state."""
        frame = FramePyramids(image)
        selector = SubjectSelector(frame.height, frame.width)
        subject = select_candidate(selector, self.face_finder.find_prominent_faces(frame), None)
        if isinstance(subject, FaceStatus) or selector.is_ambiguous:
            return _create_refusal(frame, subject, 0.0)
        return self._score_still_face(frame, subject, baseline)

    def process_image_faces(self, image: Image) -> list[FrameResult]:
        """Return the result for every face in one photograph, from left to right."""
        frame = FramePyramids(image)
        faces = sorted(self.face_finder.find_all_faces(frame, []), key=lambda face: face.roi.x)
        return [self._score_still_face(frame, face, None) for face in faces]

    def process_crop(self, image: Image, baseline: FaceBaseline | None = None) -> FrameResult:
        """Score a face already framed like FER2013's, with no detection or visibility checks."""
        crop_shape = CROP_SIZE, CROP_SIZE
        resized_image = cv2.resize(to_grayscale(image), crop_shape, interpolation=cv2.INTER_AREA)
        crop = np.asarray(resized_image, np.uint8)
        tracker = self.face_finder.tracker
        pyramid = ImagePyramid(crop)
        mean_shape = tracker.mean_shape
        initial_roi = mean_shape.tracker_fitter.fit_roi(mean_shape.crop_points * CROP_SIZE)
        output = tracker.predict_landmarks(pyramid, initial_roi)
        if output.presence_logit > 0:
            output = tracker.predict_landmarks(pyramid, output.roi)
        scale = (np.array(image.shape[1::-1]) / CROP_SIZE).astype(np.float32)
        points = output.landmarks
        eye_contrast = measure_eye_contrast(crop, points)
        face = Face(points * scale, output.pose, crop, points, output.occlusion_logit, eye_contrast)
        uncorrected_scores = scores = self.scorer.score_face(face)
        gains = None
        if baseline:
            scores, gains = self.scorer.compare_with_baseline(face, scores, baseline)
        location = FaceLocation((0, 0, image.shape[1], image.shape[0]), face.landmarks, face.pose)
        return FrameResult(FaceStatus.OK, 0.0, face, scores, gains, uncorrected_scores, location)

    def _score_still_face(
        self, frame: FramePyramids, face: FaceCandidate, baseline: FaceBaseline | None
    ) -> FrameResult:
        stream = FaceStream(self.scorer, self.face_finder, is_smoothed=False)
        return stream.process_face(frame, face, 0.0, baseline)


def _create_refusal(
    frame: FramePyramids, subject: FaceCandidate | FaceStatus, time: float
) -> FrameResult:
    """Return the result for a frame with no subject, or with one that is not clearly the player."""
    if isinstance(subject, FaceCandidate):
        return FrameResult(FaceStatus.TWO_FACES, time, location=locate_face(subject))
    status = diagnose_missing_face(frame) if subject is FaceStatus.NO_FACE else subject
    return FrameResult(status, time)
