"""Two-stage face search: the detector proposes faces and the tracker confirms them."""

from dataclasses import dataclass

from makeaface_models.geometry import Roi, contains_center, is_converged
from makeaface_models.preprocessing import FramePyramids
from makeaface_models.tracking.detector import FaceDetector
from makeaface_models.tracking.landmark_network import LandmarkTracker, TrackerOutput

_ROI_TO_BOX_RATIO = 1.56  # The tracker's ROI size over the detector's box size, on muxspace.
_MIN_UNCONFIRMED_LOGIT = 1.0  # A detection above this counts even if the tracker rejects it.
_MIN_COMBINED_LOGIT = 5.0  # Presence logit + 2 * detection logit, to accept a new face.
_ABSENT_LOGIT = -3.0  # Below this presence logit, a second tracker pass is not attempted.
_MAX_TRACKER_PASSES = 3
_MAX_FACES_PER_ROI = 6
_SMALL_ROI_FRACTION = 0.28  # A smaller tracker ROI may be detectable only in tiles.
_PROFILE_SEARCH_RATIO = 2.0
_SIDE_ROI_FRACTION = 0.55
DETECTION_INTERVAL_SECONDS = 0.3  # Between searches for other faces while a face is tracked.


@dataclass(frozen=True, eq=False)
class FaceCandidate:
    roi: Roi
    tracker_output: TrackerOutput | None  # None if the tracker rejected the detection.
    is_profile: bool = False


class FaceFinder:
    def __init__(self) -> None:
        self.detector = FaceDetector()
        self.tracker = LandmarkTracker()

    def track_face(self, frame: FramePyramids, roi: Roi) -> TrackerOutput | None:
        """Return the face in or near `roi`, recentering and repeating if it has moved far."""
        for _ in range(_MAX_TRACKER_PASSES):
            output = self.tracker.predict_landmarks(frame.gray, roi)
            if output.presence_logit < _ABSENT_LOGIT or is_converged(output.roi, roi):
                break
            roi = output.roi
        return output if output.presence_logit > 0 else None

    def is_profile(self, frame: FramePyramids, roi: Roi) -> bool:
        """Ask the detector whether the face in `roi` is seen from the side."""
        search_roi = Roi(roi.x, roi.y, roi.size * _PROFILE_SEARCH_RATIO)
        detections = self.detector.detect_faces(frame.color, search_roi)
        matches = [detection for detection in detections if contains_center(roi, detection.box)]
        return bool(matches) and matches[0].is_profile

    def find_prominent_faces(self, frame: FramePyramids) -> list[FaceCandidate]:
        """Search the full frame, and also its tiles unless that finds a large confirmed face."""
        faces = self.find_faces(frame, [frame.get_full_roi()], [])
        confirmed_faces = [face for face in faces if face.tracker_output]
        if all(is_small_roi(face.roi, frame) for face in confirmed_faces):
            rois = [frame.get_full_roi(zoom=0.6), *frame.generate_tiles()]
            faces = self.find_faces(frame, rois, confirmed_faces) or faces
        return faces

    def find_all_faces(
        self, frame: FramePyramids, known_faces: list[FaceCandidate]
    ) -> list[FaceCandidate]:
        """Return `known_faces` followed by the other faces in the frame, at every scale."""
        rois = [frame.get_full_roi(), frame.get_full_roi(zoom=0.6), *frame.generate_tiles()]
        return self.find_faces(frame, rois, known_faces)

    def find_rival_faces(self, frame: FramePyramids, subject: FaceCandidate) -> list[FaceCandidate]:
        """Return `subject` followed by the faces that are large enough to compete with it."""
        rois = [frame.get_full_roi()]
        if is_small_roi(subject.roi, frame):
            size = frame.width * _SIDE_ROI_FRACTION
            rois += [Roi(left + size / 2, subject.roi.y, size) for left in (0, frame.width - size)]
        return self.find_faces(frame, rois, [subject])

    def find_faces(
        self, frame: FramePyramids, rois: list[Roi], known_faces: list[FaceCandidate]
    ) -> list[FaceCandidate]:
        """Return `known_faces` followed by the other faces detected in `rois`."""
        faces = list(known_faces)
        detections = [
            detection for roi in rois for detection in self.detector.detect_faces(frame.color, roi)
        ]
        detections.sort(key=lambda detection: -detection.box.size)
        for detection in detections[: _MAX_FACES_PER_ROI * len(rois)]:
            box = detection.box
            if any(contains_center(face.roi, box) for face in faces):
                continue
            roi = Roi(box.x, box.y, box.size * _ROI_TO_BOX_RATIO, box.angle)
            output = self.track_face(frame, roi)
            detection_logit = detection.confidence_logit
            if output and output.presence_logit + detection_logit * 2 > _MIN_COMBINED_LOGIT:
                if not any(contains_center(face.roi, output.roi) for face in faces):
                    faces.append(FaceCandidate(output.roi, output))
            elif detection_logit > _MIN_UNCONFIRMED_LOGIT:
                faces.append(FaceCandidate(roi, None, detection.is_profile))
        return faces


def is_small_roi(roi: Roi, frame: FramePyramids) -> bool:
    return roi.size < frame.get_full_roi().size * _SMALL_ROI_FRACTION
