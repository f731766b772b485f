"""Follows the player through a stream by position, size and motion, never by identity."""

import math

from makeaface_models.geometry import Roi, is_continuous, is_same_position
from makeaface_models.preprocessing import FramePyramids
from makeaface_models.tracking.change_detector import MAX_SEARCH_INTERVAL_SECONDS, ChangeDetector
from makeaface_models.tracking.face_finder import (
    DETECTION_INTERVAL_SECONDS,
    FaceCandidate,
    FaceFinder,
    is_small_roi,
)
from makeaface_models.tracking.motion import MotionProbe
from makeaface_models.tracking.subject_selector import SubjectSelector
from makeaface_models.types import FaceStatus

_GRACE_SECONDS = 2.0  # A first face is scored for this long before it must have moved.
_MAX_PROBE_COUNT = 12
_MAX_PROBE_OFFSET = 0.25  # In ROI sizes.
_MAX_CONTINUITY_SECONDS = 0.25  # Frames further apart may differ by any amount.
# For this long after the player is lost, a face below this fraction of their size is behind them.
_ABSENCE_SECONDS = 10.0
_MIN_RETURN_SIZE_RATIO = 0.85
# A stricter limit applies to a face that appears too soon for the player to have moved back.
_REVEAL_SECONDS = 0.8
_MAX_REVEALED_SIZE_RATIO = 0.92


class SubjectTracker:
    """Selects the player in each frame of one size. `requires_motion` excludes posters."""

    def __init__(self, finder: FaceFinder, height: int, width: int, requires_motion: bool) -> None:
        self.selector = SubjectSelector(height, width)
        self._finder = finder
        self._requires_motion = requires_motion
        self._time = 0.0  # Increases even if the frames' timestamps do not.
        self._last_search_time = -math.inf
        self._search_deadline = -math.inf
        self._change_detector: ChangeDetector | None = None
        self._last_result: FaceCandidate | FaceStatus = FaceStatus.NO_FACE
        self._tracked_roi: Roi | None = None
        self._subject_probe: MotionProbe | None = None
        self._other_probes: list[MotionProbe] = []
        self._has_seen_person = False
        self._min_return_size = 0.0
        self._lost_size = 0.0
        self._loss_time = -math.inf

    def track_subject(
        self, frame: FramePyramids, elapsed_seconds: float, unchanged_face: FaceCandidate | None
    ) -> FaceCandidate | FaceStatus:
        """Return the player's face, or the reason why no face is the player's.

        `unchanged_face` is the previous frame's result, if it needs no tracking in `frame`.
        """
        self._time += elapsed_seconds
        result = self._last_result = self._find_subject(frame, elapsed_seconds, unchanged_face)
        if isinstance(result, FaceCandidate) and result.tracker_output:
            self._tracked_roi = result.roi
            self.selector.update_anchor(result.roi, elapsed_seconds)
        else:
            self._tracked_roi = None
        return result

    def _find_subject(
        self, frame: FramePyramids, elapsed_seconds: float, unchanged_face: FaceCandidate | None
    ) -> FaceCandidate | FaceStatus:
        is_search_due = self._time - self._last_search_time >= DETECTION_INTERVAL_SECONDS
        previous_roi = self._tracked_roi
        if subject := unchanged_face or self._track_previous_subject(frame, elapsed_seconds):
            if not is_search_due or self._can_skip_search(frame, subject):
                return subject
            faces = self._finder.find_rival_faces(frame, subject)
        elif is_search_due or previous_roi:
            faces = self._finder.find_prominent_faces(frame)
        else:  # Between tiled searches, search only the full frame.
            faces = self._finder.find_faces(frame, [frame.get_full_roi()], [])
            if all(is_small_roi(face.roi, frame) for face in faces):
                return self._last_result
            return self._select_among(frame, faces, None, None)
        self._last_search_time = self._time
        self._search_deadline = self._time + MAX_SEARCH_INTERVAL_SECONDS
        is_only_face = len(faces) == 1 and bool(subject)
        self._change_detector = ChangeDetector(frame) if is_only_face else None
        return self._select_among(frame, faces, subject, None if subject else previous_roi)

    def _can_skip_search(self, frame: FramePyramids, subject: FaceCandidate) -> bool:
        """Whether `subject` was alone at the last search, and the scene around it is the same."""
        self._last_search_time = self._time
        if not self._change_detector or self._time >= self._search_deadline:
            return False
        return not self._change_detector.has_large_change(frame, subject.roi)

    def _track_previous_subject(
        self, frame: FramePyramids, elapsed_seconds: float
    ) -> FaceCandidate | None:
        """Track the previous frame's subject. Returns None if it is lost, or is a picture."""
        if not (roi := self._tracked_roi):
            return None
        output = self._finder.track_face(frame, roi)
        may_jump = elapsed_seconds > _MAX_CONTINUITY_SECONDS
        probe = self._subject_probe
        if not output or not (may_jump or is_continuous(roi, output.roi)):
            self._subject_probe = None
            self._loss_time = self._time
            anchor = self.selector.anchor or roi
            self._lost_size = min(roi.size, anchor.size)
            self._min_return_size = _MIN_RETURN_SIZE_RATIO * self._lost_size
            return None
        face = FaceCandidate(output.roi, output)
        if probe and not self._is_person(frame, face, probe):
            self._subject_probe = None
            self._other_probes.append(probe)
            self.selector = SubjectSelector(frame.height, frame.width)
            return None
        self._has_seen_person |= bool(probe and probe.has_moved)
        return face

    def _select_among(
        self,
        frame: FramePyramids,
        faces: list[FaceCandidate],
        tracked_face: FaceCandidate | None,
        lost_roi: Roi | None,
    ) -> FaceCandidate | FaceStatus:
        """`lost_roi` is the subject's ROI in the previous frame, if tracking has just failed."""
        probes = {
            face: self._get_probe(frame, face, lost_roi)
            for face in faces
            if face is not tracked_face
        }
        if not tracked_face and self._time - self._loss_time <= _REVEAL_SECONDS:
            self._exclude_revealed_faces(faces)
        people = [face for face in faces if self._is_person(frame, face, probes.get(face))]
        candidates = [face for face in people if tracked_face or not self._is_behind(face)]
        subject = select_candidate(self.selector, candidates, tracked_face)
        if subject is FaceStatus.NO_FACE and len(candidates) < len(people):
            return FaceStatus.TOO_FAR
        if isinstance(subject, FaceCandidate) and subject is not tracked_face:
            if self._subject_probe:
                self._other_probes.append(self._subject_probe)
            self._subject_probe = probes[subject]
            if self._subject_probe in self._other_probes:
                self._other_probes.remove(self._subject_probe)
        del self._other_probes[:-_MAX_PROBE_COUNT]
        return subject

    def _get_probe(
        self, frame: FramePyramids, face: FaceCandidate, lost_roi: Roi | None
    ) -> MotionProbe | None:
        """Return the probe at the position of `face`, creating one if there is none."""
        if not self._requires_motion or not face.tracker_output:
            return None
        for probe in self._other_probes:
            if is_same_position(probe.roi, face.roi, _MAX_PROBE_OFFSET):
                return probe
        # A face that appears where the player has just vanished may have been behind them. One that
        # appears elsewhere in the same frame is the player, after a jump.
        has_jumped = lost_roi is not None and not is_same_position(lost_roi, face.roi)
        grace_seconds = _GRACE_SECONDS if has_jumped or not self._has_seen_person else 0
        probe = MotionProbe(frame, face.tracker_output, self._time, grace_seconds)
        self._other_probes.append(probe)
        return probe

    def _is_person(
        self, frame: FramePyramids, face: FaceCandidate, probe: MotionProbe | None
    ) -> bool:
        if not probe or not (output := face.tracker_output):
            return True
        if output.occlusion_logit > 0:
            return True  # It will be refused as COVERED, and its landmarks are unreliable.
        probe.update_motion(frame, output, self._time)
        return probe.is_person(self._time)

    def _exclude_revealed_faces(self, faces: list[FaceCandidate]) -> None:
        """Raise the size that a returning player must have above that of the smaller `faces`."""
        for face in filter(_is_uncovered, faces):
            if face.roi.size < self._lost_size * _MAX_REVEALED_SIZE_RATIO:
                midpoint = (face.roi.size + self._lost_size) / 2
                self._min_return_size = max(self._min_return_size, midpoint)

    def _is_behind(self, face: FaceCandidate) -> bool:
        is_recent = self._time - self._loss_time < _ABSENCE_SECONDS
        return is_recent and _is_uncovered(face) and face.roi.size < self._min_return_size


def _is_uncovered(face: FaceCandidate) -> bool:
    return face.tracker_output is not None and face.tracker_output.occlusion_logit <= 0


def select_candidate(
    selector: SubjectSelector, faces: list[FaceCandidate], tracked_face: FaceCandidate | None
) -> FaceCandidate | FaceStatus:
    """Apply `selector` to the ROIs of `faces`."""
    tracked_roi = tracked_face.roi if tracked_face else None
    subject_roi = selector.select_subject([face.roi for face in faces], tracked_roi)
    if isinstance(subject_roi, FaceStatus):
        return subject_roi
    return next(face for face in faces if face.roi is subject_roi)
