"""The region of the frame that the camera's exposure follows."""

import numpy as np

from makeaface_firmware.camera.base import Frame, Region
from makeaface_models.landmarks import INNER_FEATURES
from makeaface_models.types import FrameResult

_INNER_BOX_CORNERS = np.array([[0.25, 0.25], [0.75, 0.75]])  # In fractions of a face's box.
_FACE_TIMEOUT_SECONDS = 2.0  # A face that is briefly hidden must not change the exposure.


class FaceMeter:
    """`region` bounds the brows, eyes and mouth, so it includes no hair or background."""

    def __init__(self) -> None:
        self.region: Region | None = None
        self._last_face_timestamp = 0.0

    def add_result(self, frame: Frame, result: FrameResult) -> None:
        if result.face:
            points = result.face.landmarks[INNER_FEATURES]
        elif result.location:  # A face that is too dark to score needs metering most.
            left, top, width, height = result.location.box
            points = np.array([left, top] + _INNER_BOX_CORNERS * [width, height], np.float32)
        else:
            if frame.timestamp - self._last_face_timestamp > _FACE_TIMEOUT_SECONDS:
                self.region = None
            return
        self.region = Region.from_points(points, frame.image.shape)
        self._last_face_timestamp = frame.timestamp
