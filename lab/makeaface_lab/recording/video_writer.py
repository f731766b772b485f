"""Writes and displays a study's videos. Nothing outside the lab saves a camera image."""

from pathlib import Path
from typing import Self

import cv2
import pygame

from makeaface_lab.errors import LabError
from makeaface_models.types import Image


def draw_fitted_image(surface: pygame.Surface, rect: pygame.Rect, image: Image) -> None:
    """Draw the RGB `image`, unmirrored, at the largest size that fits in `rect`."""
    fitted_rect = pygame.Rect((0, 0), image.shape[1::-1]).fit(rect)
    if fitted_rect.width and fitted_rect.height:
        pixels = cv2.resize(image, fitted_rect.size).tobytes()
        surface.blit(pygame.image.frombuffer(pixels, fitted_rect.size, "RGB"), fitted_rect)


class VideoWriter:
    """Writes an MPEG-4 video at a constant frame rate. The first frame sets its size."""

    def __init__(self, path: Path, fps: float) -> None:
        self.path = path
        self.fps = fps
        self.frame_count = 0
        self._writer = cv2.VideoWriter()

    def write_frame(self, image: Image) -> None:
        """Append the RGB `image`. Raises LabError if the file cannot be created."""
        if not self.frame_count:
            height, width = image.shape[:2]
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            file_name = str(self.path.absolute())
            if not self._writer.open(file_name, cv2.CAP_FFMPEG, codec, self.fps, (width, height)):
                raise LabError(f"cannot write the video {self.path}")
        self._writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
        self.frame_count += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._writer.release()
