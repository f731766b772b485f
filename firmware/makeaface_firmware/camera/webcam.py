"""A USB or built-in webcam, through OpenCV."""

import sys
import time
from pathlib import Path
from typing import cast

import cv2

from makeaface_firmware.camera.base import Camera, Frame, Image
from makeaface_firmware.errors import (
    CameraBusyError,
    CameraMissingError,
    CameraUnresponsiveError,
)
from makeaface_firmware.native_logs import disable_opencv_logging

_REQUESTED_SIZE = (1280, 720)


class Webcam(Camera):
    """The camera with OpenCV index `device_index`."""

    def __init__(self, device_index: int) -> None:
        self._device_index = device_index
        self._capture = cv2.VideoCapture()

    def check_connection(self) -> None:
        if sys.platform == "linux" and not Path(f"/dev/video{self._device_index}").exists():
            raise CameraMissingError(
                f"Webcam {self._device_index} not found: connect it, or select another camera "
                "with --camera or camera.source"
            )

    def start(self) -> None:
        self.check_connection()
        disable_opencv_logging()
        if not self._capture.open(self._device_index):
            raise CameraBusyError(
                f"Webcam {self._device_index} cannot be opened: close other programs that use it, "
                "and check that this user is in the group video"
            )
        width, height = _REQUESTED_SIZE
        # USB 2 carries only 10 uncompressed 1280x720 frames per second.
        self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)

    def read(self) -> Frame:
        has_frame, image = self._capture.read()
        if not has_frame:
            raise CameraUnresponsiveError(
                f"Webcam {self._device_index} not answering: check its cable"
            )
        return Frame(cast(Image, cv2.cvtColor(image, cv2.COLOR_BGR2RGB, image)), time.monotonic())

    def stop(self) -> None:
        self._capture.release()
