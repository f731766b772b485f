"""Scoring of every face in a stream, with track ids assigned by continuity of position."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

import cv2

from makeaface_models.geometry import Roi, contains_center, is_same_position
from makeaface_models.preprocessing import FramePyramids
from makeaface_models.scorers.base import Scorer
from makeaface_models.streams.face_stream import FaceStream
from makeaface_models.tracking.change_detector import MAX_SEARCH_INTERVAL_SECONDS, ChangeDetector
from makeaface_models.tracking.face_finder import (
    DETECTION_INTERVAL_SECONDS,
    FaceCandidate,
    FaceFinder,
)
from makeaface_models.types import FrameResult, Image

_TRACK_TIMEOUT_SECONDS = 1.0  # A face that reappears at its position sooner keeps its id.
_MAX_RETURN_OFFSET = 0.6  # In ROI sizes.


@dataclass
class _Track:
    stream: FaceStream
    roi: Roi
    last_seen_time: float
    is_confirmed: bool = False  # Whether the tracker found the face in the previous frame.


class MultiFacePipeline:
    """Like FacePipeline, without subject selection. It is not thread-safe."""

    def __init__(self, scorer: Scorer, *, is_smoothed: bool = True) -> None:
        cv2.setNumThreads(0)
        self.scorer = scorer
        self._finder = FaceFinder()
        self._is_smoothed = is_smoothed
        self.reset_tracking()

    def reset_tracking(self) -> None:
        """Discard all tracks, and number the next one 0."""
        self._tracks: dict[int, _Track] = {}
        self._track_ids = count()
        self._last_check_time = -math.inf
        self._last_search: tuple[ChangeDetector, float] | None = None  # With its time.

    def process_frame(self, image: Image, time: float) -> dict[int, FrameResult]:
        """Return the result for each face in the next frame, by ascending track id."""
        frame = FramePyramids(image)
        self._tracks = {
            track_id: track
            for track_id, track in self._tracks.items()
            if track.is_confirmed or abs(time - track.last_seen_time) <= _TRACK_TIMEOUT_SECONDS
        }
        faces = self._update_tracks(frame, time)
        has_lost_face = len(faces) < sum(track.is_confirmed for track in self._tracks.values())
        if has_lost_face or self._is_search_due(frame, time, faces.values()):
            self._last_check_time = time
            self._last_search = ChangeDetector(frame), time
            new_faces = self._finder.find_all_faces(frame, list(faces.values()))[len(faces) :]
            for face in sorted(new_faces, key=lambda face: face.roi.x):
                faces[self._assign_track(face, time, faces)] = face
        results = {}
        for track_id, track in self._tracks.items():
            track.is_confirmed = track_id in faces and bool(faces[track_id].tracker_output)
            if track_id in faces:
                track.roi = faces[track_id].roi
                track.last_seen_time = time
                results[track_id] = track.stream.process_face(frame, faces[track_id], time)
        return results

    def _is_search_due(
        self, frame: FramePyramids, time: float, faces: Collection[FaceCandidate]
    ) -> bool:
        """Whether a face may have entered, or one that the tracker rejected may still be there."""
        if abs(time - self._last_check_time) < DETECTION_INTERVAL_SECONDS:
            return False
        self._last_check_time = time
        if not self._last_search or not faces or len(faces) < len(self._tracks):
            return True
        change_detector, search_time = self._last_search
        if abs(time - search_time) >= MAX_SEARCH_INTERVAL_SECONDS:
            return True
        return change_detector.has_any_change(frame, [face.roi for face in faces])

    def _update_tracks(self, frame: FramePyramids, time: float) -> dict[int, FaceCandidate]:
        faces: dict[int, FaceCandidate] = {}
        for track_id, track in self._tracks.items():
            if not track.is_confirmed:
                continue
            face = track.stream.get_unchanged_face(frame, time)
            if not face and (output := self._finder.track_face(frame, track.roi)):
                face = FaceCandidate(output.roi, output)
            if face and not any(contains_center(other.roi, face.roi) for other in faces.values()):
                faces[track_id] = face
        return faces

    def _assign_track(
        self, face: FaceCandidate, time: float, assigned_faces: dict[int, FaceCandidate]
    ) -> int:
        """Return the id of an unassigned track at the position of `face`, or of a new track."""
        free_ids = (
            track_id
            for track_id, track in self._tracks.items()
            if track_id not in assigned_faces
            and is_same_position(track.roi, face.roi, _MAX_RETURN_OFFSET)
        )
        if (track_id := next(free_ids, None)) is None:
            track_id = next(self._track_ids)
        stream = FaceStream(self.scorer, self._finder, self._is_smoothed)
        self._tracks[track_id] = _Track(stream, face.roi, time)
        return track_id
