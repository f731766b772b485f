"""Scores the largest face in a large image, such as a video call, at a constant cost per frame.

FacePipeline expects one face that fills much of the image. ScreenTracker therefore searches a few
tiles on each frame, tracks the face that it finds, and passes a crop of it to the pipeline.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_models.geometry import Roi, generate_tiles
from makeaface_models.pipeline import FacePipeline
from makeaface_models.preprocessing import FramePyramids
from makeaface_models.scorers.base import Scorer
from makeaface_models.tracking.face_finder import FaceCandidate
from makeaface_models.types import FaceStatus, FrameResult, Image

_MIN_TILE_SIZE = 200  # In pixels. The detector finds a face of about a seventh of its tile.
_SEARCH_TILE_COUNT = 4  # Tiles per frame while no face is tracked.
_TRACKING_TILE_COUNT = 1
_MIN_SIZE_RATIO_TO_SWITCH = 1.25
_CROP_SIZE = 224
_CROP_MARGIN = 1.4


def generate_multiscale_tiles(width: int, height: int) -> list[Roi]:
    """Return overlapping tiles, from the full image down to _MIN_TILE_SIZE in halving steps."""
    tiles: list[Roi] = []
    tile_size = float(max(width, height))
    while not tiles or tile_size >= _MIN_TILE_SIZE:
        tiles += generate_tiles(width, height, tile_size)
        tile_size /= 2
    return tiles


class ScreenTracker:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        with suppress_native_stderr():
            # The crop follows the face, so the face appears motionless in it.
            self._pipeline = FacePipeline(scorer, requires_motion=False)
        self._image_size = (0, 0)
        self._tiles: Iterator[Roi] = iter(())
        self._face_roi: Roi | None = None

    def process_frame(self, image: Image, time: float) -> FrameResult:
        """Score the RGB `image`. The result's landmarks are in the coordinates of the crop."""
        frame = FramePyramids(image)
        finder = self._pipeline.face_finder
        if self._image_size != (frame.width, frame.height):
            self._image_size = (frame.width, frame.height)
            self._face_roi = None
            self._tiles = cycle(generate_multiscale_tiles(*self._image_size))
        output = finder.track_face(frame, self._face_roi) if self._face_roi else None
        tracked_faces = [FaceCandidate(output.roi, output)] if output else []
        rois = list(islice(self._tiles, _TRACKING_TILE_COUNT if output else _SEARCH_TILE_COUNT))
        if self._face_roi and not output:  # A face that was just lost is probably still nearby.
            rois[0] = replace(self._face_roi, size=3 * self._face_roi.size, angle=0)
        candidates = finder.find_faces(frame, rois, tracked_faces)
        faces = [face for face in candidates if face.tracker_output]
        if not faces:
            self._face_roi = None
            return FrameResult(FaceStatus.NO_FACE, time)

        def get_weighted_size(face: FaceCandidate) -> float:
            return face.roi.size * (_MIN_SIZE_RATIO_TO_SWITCH if face in tracked_faces else 1)

        largest_face = max(faces, key=get_weighted_size)
        if largest_face not in tracked_faces:
            self._pipeline.reset_tracking()
        self._face_roi = largest_face.roi
        crop_roi = replace(self._face_roi, size=_CROP_MARGIN * self._face_roi.size, angle=0)
        return self._pipeline.process_frame(frame.color.extract_crop(crop_roi, _CROP_SIZE), time)
