"""The single-rule paper's baselines: the two MNIST tutorial networks, on the face's pixels."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from makeaface_lab.training.core.trainer import set_memory_format
from makeaface_models.types import Face

_IMAGE_SIZE = 28  # MNIST's.


class PixelNetwork(nn.Module):
    """Maps images of shape (n, 1, 28, 28), from 0 to 1, to a logit per expression."""

    image_size = _IMAGE_SIZE

    def __init__(self, kind: str, output_count: int) -> None:
        super().__init__()
        self.kind = kind
        if kind == "pixel-softmax":
            self.layers = nn.Sequential(nn.Flatten(), nn.Linear(_IMAGE_SIZE**2, output_count))
            return
        self.layers = nn.Sequential(
            *(nn.Conv2d(1, 32, 5, padding=2), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(32, 64, 5, padding=2), nn.MaxPool2d(2), nn.ReLU()),
            nn.Flatten(),
            *(nn.Linear(64 * (_IMAGE_SIZE // 4) ** 2, 1024), nn.ReLU(), nn.Dropout(0.5)),
            nn.Linear(1024, output_count),
        )
        set_memory_format(self.layers)

    def stack_inputs(self, faces: Sequence[Face]) -> Tensor:
        size = (_IMAGE_SIZE, _IMAGE_SIZE)
        images = [cv2.resize(face.crop, size, interpolation=cv2.INTER_AREA) for face in faces]
        return torch.from_numpy(np.array(images))[:, None] / 255

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.layers(images - 0.5)
        return logits
