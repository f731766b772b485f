"""Cameras that play back generated frames or a video file in real time."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

import cv2

from makeaface_firmware.camera.base import Camera, Frame, Image
from makeaface_firmware.errors import DeviceError, VideoReadError
from makeaface_firmware.video_reader import VideoReader

_TARGET_SIZE_PIXELS = 960  # Approximately the longer dimension of a real camera's frames.
_MAX_DOWNSCALE_FACTOR = 0.75  # A smaller reduction is not worth the resize.


class PlaybackCamera(Camera):
    """Returns each frame when its timestamp is due.

    A slow reader delays the playback: frames are neither dropped nor delivered in a burst.

    Args:
        generate_frames: Called at each `start`; yields frames with timestamps in seconds from 0.
    """

    def __init__(
        self,
        generate_frames: Callable[[], Iterator[Frame]],
        get_time: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._generate_frames = generate_frames
        self._get_time = get_time
        self._sleep = sleep
        self._frames: Iterator[Frame] = iter(())
        self._start_time = 0.0

    def start(self) -> None:
        self._frames = self._generate_frames()
        self._start_time = self._get_time()

    def read(self) -> Frame:
        frame = next(self._frames)
        delay_seconds = self._start_time + frame.timestamp - self._get_time()
        if delay_seconds > 0:
            self._sleep(delay_seconds)
        else:
            self._start_time -= delay_seconds
        return Frame(frame.image, self._start_time + frame.timestamp)

    def stop(self) -> None:
        self._frames = iter(())


class VideoFileCamera(PlaybackCamera):
    """Loops a video file at its native frame rate, from the first frame at each `start`."""

    def __init__(
        self,
        path: Path,
        get_time: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        super().__init__(self._decode_frames, get_time, sleep)
        self._path = path
        self._is_validated = False

    def check_connection(self) -> None:
        if self._is_validated and self._path.is_file():
            return
        self._is_validated = False
        try:
            VideoReader(self._path)
        except VideoReadError as error:
            raise DeviceError(str(error)) from error
        self._is_validated = True

    def _decode_frames(self) -> Iterator[Frame]:
        try:
            for frame in VideoReader(self._path).loop_frames():
                yield Frame(_downscale_image(frame.image), frame.timestamp)
        except VideoReadError as error:
            raise DeviceError(str(error)) from error


def _downscale_image(image: Image) -> Image:
    scale = _TARGET_SIZE_PIXELS / max(image.shape)
    if scale >= _MAX_DOWNSCALE_FACTOR:
        return image
    scale = 1 / math.ceil(1 / scale)  # INTER_AREA is several times faster with an integer divisor.
    return cast(Image, cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
