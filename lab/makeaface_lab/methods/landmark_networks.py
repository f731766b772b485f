"""The video-call paper's three networks, whose only input is the 68 landmarks."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from makeaface_lab.training.core.trainer import set_memory_format
from makeaface_models import landmarks
from makeaface_models.preprocessing import CROP_SIZE
from makeaface_models.types import Face

# Each region's landmark slices, and the slice whose mean is its origin.
_REGIONS = (
    ((landmarks.MOUTH,), landmarks.MOUTH),
    ((landmarks.NOSE,), landmarks.NOSE),
    ((landmarks.LEFT_BROW, landmarks.LEFT_EYE), landmarks.LEFT_EYE),
    ((landmarks.RIGHT_BROW, landmarks.RIGHT_EYE), landmarks.RIGHT_EYE),
)


def compute_relative_points(points: Tensor) -> Tensor:
    """Return each region's origin and its points relative to it, then the jaw's size and center."""
    features = []
    for member_slices, origin_slice in _REGIONS:
        origin = points[:, origin_slice].mean(1, keepdim=True)
        features += [origin, *(points[:, members] - origin for members in member_slices)]
    jaw = points[:, landmarks.JAW]
    jaw_size = jaw.amax(1, keepdim=True) - jaw.amin(1, keepdim=True)
    return torch.cat([*features, jaw_size, jaw.mean(1, keepdim=True)], 1).flatten(1)


def render_point_image(points: Tensor, size: int) -> Tensor:
    """Return binary images of shape (n, 1, size, size), with a 10% margin for the jaw."""
    x, y = ((points + 0.1) / 1.2 * size).long().clamp(0, size - 1).unbind(2)
    images = torch.zeros(len(points), size * size).scatter_(1, y * size + x, 1.0)
    return images.view(-1, 1, size, size)


class LandmarkNetwork(nn.Module):
    """Maps points of shape (n, 68, 2), from 0 to 1 across the crop, to a logit per expression.

    The attribute name `layers` is part of the keys in users' `.pt` files.
    """

    def __init__(self, kind: str, output_count: int, image_size: int) -> None:
        super().__init__()
        self.kind = kind
        self.image_size = image_size
        if kind == "point-image":
            feature_count = 32 * ((image_size - 2) // 2) ** 2
            layers = [nn.Conv2d(1, 32, 3), nn.MaxPool2d(2), nn.ReLU(), nn.Dropout(0.25)]
            self.layers = nn.Sequential(
                *layers, nn.Flatten(), nn.Linear(feature_count, output_count)
            )
            set_memory_format(self.layers)
            return
        input_count = self._prepare_inputs(torch.zeros(1, landmarks.LANDMARK_COUNT, 2)).shape[1]
        # With standardized inputs, 20 epochs replace the paper's 5,000.
        layers = [nn.BatchNorm1d(input_count, eps=1e-8, affine=False)]
        for in_features, out_features in ((input_count, 1024), (1024, 512), (512, 256)):
            layers += [nn.Linear(in_features, out_features), nn.ReLU(), nn.Dropout(0.5)]
        self.layers = nn.Sequential(*layers, nn.Linear(256, output_count))

    def stack_inputs(self, faces: Sequence[Face]) -> Tensor:
        return torch.from_numpy(np.array([face.crop_landmarks for face in faces])) / CROP_SIZE

    def _prepare_inputs(self, points: Tensor) -> Tensor:
        if self.kind == "point-image":
            images = render_point_image(points, self.image_size)
            is_flipped = torch.rand(len(images), 1, 1, 1) < 0.5 * self.training
            return torch.where(is_flipped, images.flip(3), images)
        if self.kind == "relative-points":
            return compute_relative_points(points)
        return points.flatten(1)

    def forward(self, points: Tensor) -> Tensor:
        logits: Tensor = self.layers(self._prepare_inputs(points))
        return logits
