"""Batched face alignment and random geometric deformation.

Coordinates run from -1 to 1. *Face coordinates* span the kiosk's expression crop: the eyes are near
(±0.37, -0.23) and the mouth near (0, 0.56). Landmarks are pairs of (n, 1, 1, 68) tensors, so that
the same functions transform them and (n, 1, size, size) pixel grids.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from makeaface_lab.training.augmentation.sampling import Sampler
from makeaface_models.landmarks import LANDMARK_COUNT
from makeaface_models.tracking.landmark_network import MeanShape

_INVERSION_STEP_COUNT = 8


class Coordinates(NamedTuple):
    x: Tensor
    y: Tensor

    def compute_center(self, landmarks: slice) -> "Coordinates":
        return Coordinates(*(axis[..., landmarks].mean(-1, keepdim=True) for axis in self))

    def get_landmark(self, index: int) -> "Coordinates":
        return Coordinates(self.x[..., index : index + 1], self.y[..., index : index + 1])

    def to_points(self) -> Tensor:
        """Return the landmarks with shape (n, 68, 2)."""
        return torch.stack([self.x[:, 0, 0], self.y[:, 0, 0]], dim=-1)


def split_points(points: Tensor) -> Coordinates:
    """Convert (n, 68, 2) `points` to Coordinates."""
    return Coordinates(points[:, None, None, :, 0], points[:, None, None, :, 1])


class Similarity(NamedTuple):
    """A scale and rotation, as the image of the unit x vector, followed by a translation."""

    x: Tensor
    y: Tensor
    axis_x: Tensor
    axis_y: Tensor

    def apply_forward(self, source: Coordinates) -> Coordinates:
        x = self.x.addcmul(source.x, self.axis_x).addcmul(source.y, self.axis_y, value=-1)
        return Coordinates(x, self.y.addcmul(source.x, self.axis_y).addcmul(source.y, self.axis_x))

    def apply_inverse(self, target: Coordinates) -> Coordinates:
        squared_scale = self.axis_x.square() + self.axis_y.square()
        origin = torch.zeros_like(self.x)
        inverse = Similarity(
            origin, origin, self.axis_x / squared_scale, -self.axis_y / squared_scale
        )
        return inverse.apply_forward(Coordinates(target.x - self.x, target.y - self.y))


def create_similarity(x: Tensor, y: Tensor, log_scale: Tensor, angle: Tensor) -> Similarity:
    scale = log_scale.exp()
    return Similarity(x, y, scale * angle.cos(), scale * angle.sin())


@cache
def _get_fitting_matrix(device: torch.device, is_tracker_roi: bool) -> Tensor:
    """Return the runtime's RoiFitter, which is linear in the landmarks, as a (136, 4) matrix."""
    mean_shape = MeanShape()
    fitter = mean_shape.tracker_fitter if is_tracker_roi else mean_shape.crop_fitter
    basis = np.eye(LANDMARK_COUNT * 2, dtype=np.float32).reshape(-1, LANDMARK_COUNT, 2)
    rows = [
        (roi.x, roi.y, roi.size / 2 * np.cos(roi.angle), roi.size / 2 * np.sin(roi.angle))
        for roi in map(fitter.fit_roi, basis)
    ]
    return torch.tensor(rows, dtype=torch.float32, device=device)


def fit_face_roi(landmarks: Coordinates, *, is_tracker_roi: bool = False) -> Similarity:
    """Return the transform from face (or tracker ROI) coordinates to those of `landmarks`."""
    matrix = _get_fitting_matrix(landmarks.x.device, is_tracker_roi)
    return Similarity(*(landmarks.to_points().flatten(1) @ matrix).T[..., None, None, None])


@dataclass(frozen=True)
class Deformation:
    """A change of facial proportions, perspective and head pose, in face coordinates."""

    aspect_ratio: Tensor
    bend: Tensor  # Negative values lower the eyes and shorten the chin, as in a child.
    perspective_x: Tensor
    perspective_y: Tensor
    yaw: Tensor  # Radians; positive moves the nose to the right.
    pitch: Tensor  # Radians; positive moves the nose up.
    dome_width: Tensor  # A narrower face curves the lips more when the head is raised.
    nose_depth: Tensor

    def map_to_source(self, deformed: Coordinates) -> Coordinates:
        depth = (1 + self.perspective_x * deformed.x + self.perspective_y * deformed.y).clamp(0.5)
        x = deformed.x * self.aspect_ratio / depth
        y = deformed.y / self.aspect_ratio / depth
        y = y + self.bend * (1 - y.square()).clamp(min=0)
        # The depth of a generic face: a dome and a nose, relative to the outer eye corners.
        x_squared = x.square()
        y_squared = (y - 0.18).square()
        dome = (x_squared / -self.dome_width + y_squared / -1.3).exp()
        nose = (x_squared / -0.05 + y_squared / -0.09).exp()
        relief = 0.55 * dome + self.nose_depth * nose - 0.3
        return Coordinates(
            (x - relief * self.yaw.sin()) / self.yaw.cos(),
            (y + relief * self.pitch.sin()) / self.pitch.cos(),
        )

    def map_from_source(self, source: Coordinates) -> Coordinates:
        """Invert `map_to_source` by damped fixed-point iteration."""
        deformed = source
        for _ in range(_INVERSION_STEP_COUNT):
            mapped = self.map_to_source(deformed)
            deformed = Coordinates(
                deformed.x.add(source.x - mapped.x, alpha=0.75),
                deformed.y.add(source.y - mapped.y, alpha=0.75),
            )
        return deformed


def sample_deformation(sampler: Sampler) -> Deformation:
    """Sample mild deformations, and as conditions a camera up to 30° too high, low or aside."""
    perspective_y = sampler.sample_offset(0.06) + sampler.sample_condition(
        0.25
    ) * sampler.sample_offset(0.16)
    return Deformation(
        aspect_ratio=sampler.sample_offset(0.06).exp(),
        bend=sampler.sample_offset(0.07),
        perspective_x=sampler.sample_offset(0.06),
        perspective_y=perspective_y,
        yaw=sampler.sample_condition(0.3) * sampler.sample_offset(0.35),
        pitch=sampler.sample_condition(0.4) * sampler.sample_offset(0.52),
        dome_width=sampler.sample_range(0.3, 0.55),
        nose_depth=sampler.sample_range(0.12, 0.24),
    )
