"""Frame differencing that tells when another face may have entered, to save detector passes."""

from collections.abc import Iterable
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from makeaface_models.geometry import Roi
from makeaface_models.preprocessing import FramePyramids, to_grayscale
from makeaface_models.types import Image

MAX_SEARCH_INTERVAL_SECONDS = 2.0  # While the scene around the tracked faces does not change.
_THUMBNAIL_SIZE = 32  # Cells on each side. Each is the mean of 4 by 4 samples of the frame.
_MIN_CELL_CHANGE = 8  # Gray levels.
# A face changes a compact block of cells, whereas a shaking camera changes thin lines along edges.
_BLOCK_SHAPE = 3, 3
_MIN_CHANGED_CELL_COUNT = 7
_SUBJECT_RADIUS = 0.75  # In ROI sizes. Changes this near to the subject are its own movement.


class ChangeDetector:
    """Compares frames of one size with a reference frame, outside each subject's head and body."""

    def __init__(self, frame: FramePyramids) -> None:
        self._reference = _create_thumbnail(frame)

    def has_any_change(self, frame: FramePyramids, subjects: Iterable[Roi]) -> bool:
        return bool(self._find_changed_cells(frame, subjects).any())

    def has_large_change(self, frame: FramePyramids, subject: Roi) -> bool:
        """Whether a face that could compete with `subject` may have entered."""
        is_changed = self._find_changed_cells(frame, [subject])
        is_changed[_to_cell_index(subject.y + subject.size / 2, frame.height) :] = False
        counts = cv2.boxFilter(is_changed.astype("u1"), -1, _BLOCK_SHAPE, normalize=False)
        return bool(counts.max() >= _MIN_CHANGED_CELL_COUNT)

    def _find_changed_cells(
        self, frame: FramePyramids, subjects: Iterable[Roi]
    ) -> NDArray[np.bool_]:
        is_changed = cv2.absdiff(_create_thumbnail(frame), self._reference) >= _MIN_CELL_CHANGE
        for subject in subjects:
            radius = subject.size * _SUBJECT_RADIUS
            left, right = (_to_cell_index(subject.x + dx, frame.width) for dx in (-radius, radius))
            is_changed[_to_cell_index(subject.y - subject.size, frame.height) :, left:right] = False
        return is_changed


def _to_cell_index(position: float, frame_length: int) -> int:
    return max(0, round(position / frame_length * _THUMBNAIL_SIZE))


def _create_thumbnail(frame: FramePyramids) -> Image:
    sample_count = 4 * _THUMBNAIL_SIZE
    samples = cv2.resize(frame.image, (sample_count, sample_count), interpolation=cv2.INTER_NEAREST)
    gray_samples = to_grayscale(cast(Image, samples))
    size = _THUMBNAIL_SIZE, _THUMBNAIL_SIZE
    return cast(Image, cv2.resize(gray_samples, size, interpolation=cv2.INTER_AREA))
