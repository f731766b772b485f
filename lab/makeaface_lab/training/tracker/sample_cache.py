"""Tracker samples that are generated once and then drawn many times, half of them flipped."""

import torch
from torch import Tensor
from tqdm import trange

from makeaface_lab.training.augmentation.face_crops import MAX_STANDARD_SCORE
from makeaface_lab.training.tracker.tracker_dataset import TrackerDataset
from makeaface_models.landmarks import FLIPPED_LANDMARK_INDICES
from makeaface_models.tracking.landmark_network import (
    ANGLES_SLICE,
    ROI_SLICE,
    SHAPE_SLICE,
    TRACKER_OUTPUT_SIZE,
)

_GENERATION_BATCH_SIZE = 64
_INPUT_SCALE = MAX_STANDARD_SCORE / 127  # Inputs are stored as int8, as the runtime passes them.


def flip_targets(targets: Tensor) -> Tensor:
    """Return the (n, 144) tracker targets of the horizontally flipped inputs."""
    signs = targets.new_ones(TRACKER_OUTPUT_SIZE)
    signs[SHAPE_SLICE][::2] = -1
    signs[[ROI_SLICE.start, ROI_SLICE.stop - 1, ANGLES_SLICE.start]] = -1  # x, angle and yaw.
    shapes = targets[:, SHAPE_SLICE].reshape(len(targets), -1, 2)[:, FLIPPED_LANDMARK_INDICES]
    return torch.cat([shapes.flatten(1), targets[:, SHAPE_SLICE.stop :]], dim=1) * signs


class SampleCache:
    def __init__(self, dataset: TrackerDataset, sample_count: int, clean_fraction: float) -> None:
        batches = []
        for index in trange(0, sample_count, _GENERATION_BATCH_SIZE, leave=False, disable=None):
            inputs, targets, may_hide_hand = dataset.sample_batch(
                _GENERATION_BATCH_SIZE, is_clean=index < sample_count * clean_fraction
            )
            batches.append(((inputs / _INPUT_SCALE).round().char(), targets, may_hide_hand))
        self._inputs, self._targets, self._may_hide_hand = map(
            torch.cat, zip(*batches, strict=True)
        )
        self._flipped_targets = flip_targets(self._targets)

    def sample_batch(self, batch_size: int) -> tuple[Tensor, Tensor, Tensor]:
        """Return what `TrackerDataset.sample_batch` does."""
        indices = torch.randint(len(self._inputs), (batch_size,), device=self._inputs.device)
        unflipped, flipped = indices.chunk(2)
        inputs = torch.cat([self._inputs[unflipped], self._inputs[flipped].flip(3)]) * _INPUT_SCALE
        targets = torch.cat([self._targets[unflipped], self._flipped_targets[flipped]])
        inputs = inputs.contiguous(memory_format=torch.channels_last)
        return inputs, targets, self._may_hide_hand[indices]
