"""Rotated square regions of interest (ROIs): fitting, comparison and tiling."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from makeaface_models.types import FloatArray, Points

# Offsets are between centers, in ROI sizes. Size changes are absolute logarithms of size ratios.
_SAME_POSITION_MAX_OFFSET = 0.35
_SAME_POSITION_MAX_SIZE_CHANGE = 0.35
_CONVERGED_MAX_OFFSET = 0.06
_CONVERGED_MAX_SIZE_CHANGE = 0.08
_CONVERGED_MAX_RADIANS = 0.12
_CONTINUOUS_MAX_OFFSET = 0.4
_CONTINUOUS_MAX_SIZE_CHANGE = 0.15
_CENTRAL_AREA_RADIUS = 0.35


@dataclass(frozen=True)
class Roi:
    """A square with center (`x`, `y`) and side `size` in pixels, rotated clockwise by `angle`."""

    x: float
    y: float
    size: float
    angle: float = 0.0  # Radians.

    def to_image(self, points: Points) -> Points:
        """Map `points` from normalized ROI coordinates (0 to 1) to image pixels."""
        axis = cmath.rect(self.size, self.angle)
        return _transform_points(points, axis, complex(self.x, self.y) - axis * (0.5 + 0.5j))

    def from_image(self, points: Points, size: float = 1) -> Points:
        """Map `points` from image pixels to ROI coordinates that run from 0 to `size`."""
        factor = cmath.rect(size / self.size, -self.angle)
        offset = size * (0.5 + 0.5j) - complex(self.x, self.y) * factor
        return _transform_points(points, factor, offset)


def _to_complex(points: Points) -> NDArray[np.complex64]:
    """Return (..., 2) `points` as (..., 1) complex numbers x + iy."""
    return np.ascontiguousarray(points, np.float32).view(np.complex64)


def _transform_points(points: Points, factor: complex, offset: complex) -> Points:
    """Apply a similarity transform. Complex arithmetic takes the fewest numpy calls."""
    return (_to_complex(points) * factor + offset).view(np.float32)


class RoiFitter:
    """Weighted least-squares similarity fit of landmarks to normalized `reference_points`."""

    def __init__(self, reference_points: Points, weights: FloatArray | None = None) -> None:
        raw_weights = np.ones(len(reference_points)) if weights is None else weights.astype(float)
        centroid_weights = raw_weights / raw_weights.sum()
        reference = (reference_points - 0.5) @ (1, 1j)
        centroid = centroid_weights @ reference
        offsets = reference - centroid
        axis_weights = centroid_weights * offsets.conj() / (centroid_weights @ abs(offsets) ** 2)
        # The ROI's axis and center are both linear in the complex points.
        self._projection = np.array(
            [axis_weights, centroid_weights - axis_weights * centroid], "c8"
        )

    def fit_roi(self, points: Points) -> Roi:
        """Return the ROI in which `points` lie closest to the reference points."""
        (axis,), (center,) = self._projection.dot(_to_complex(points)).tolist()
        return Roi(center.real, center.imag, *cmath.polar(axis))


def compute_center_distance(first: Roi, second: Roi) -> float:
    return math.hypot(first.x - second.x, first.y - second.y)


def _compute_size_change(first: Roi, second: Roi) -> float:
    return abs(math.log(first.size / second.size))


def is_same_position(
    first: Roi, second: Roi, max_offset: float = _SAME_POSITION_MAX_OFFSET
) -> bool:
    """Whether the sizes are similar and the centers within `max_offset` of the larger size."""
    offset = compute_center_distance(first, second) / max(first.size, second.size)
    return (
        offset < max_offset and _compute_size_change(first, second) < _SAME_POSITION_MAX_SIZE_CHANGE
    )


def is_converged(predicted_roi: Roi, input_roi: Roi) -> bool:
    """Whether the tracker's `predicted_roi` is so near `input_roi` that no second pass helps."""
    return (
        compute_center_distance(predicted_roi, input_roi) / predicted_roi.size
        < _CONVERGED_MAX_OFFSET
        and _compute_size_change(predicted_roi, input_roi) < _CONVERGED_MAX_SIZE_CHANGE
        and abs(predicted_roi.angle - input_roi.angle) < _CONVERGED_MAX_RADIANS
    )


def is_continuous(previous_roi: Roi, roi: Roi) -> bool:
    """Whether one head could move from `previous_roi` to `roi` between consecutive frames."""
    offset = compute_center_distance(previous_roi, roi) / previous_roi.size
    return (
        offset < _CONTINUOUS_MAX_OFFSET
        and _compute_size_change(previous_roi, roi) < _CONTINUOUS_MAX_SIZE_CHANGE
    )


def contains_center(outer: Roi, inner: Roi) -> bool:
    """Whether the center of `inner` lies in the central area of `outer`."""
    return compute_center_distance(outer, inner) < outer.size * _CENTRAL_AREA_RADIUS


def generate_tiles(
    width: int, height: int, tile_size: float, stride: float = 1.0, tolerance: float = 0.0
) -> list[Roi]:
    """Cover an image with evenly spaced tiles, in row order.

    `stride` is the maximum spacing, and `tolerance` the length that may stay uncovered, both in
    tile sizes.
    """

    def compute_centers(length: int) -> list[float]:
        if length <= tile_size:
            return [length / 2]
        tile_count = math.ceil((length / tile_size - 1 - tolerance) / stride) + 1
        return list(map(float, np.linspace(tile_size / 2, length - tile_size / 2, tile_count)))

    return [Roi(x, y, tile_size) for y in compute_centers(height) for x in compute_centers(width)]
