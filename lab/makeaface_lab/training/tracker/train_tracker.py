"""Distillation of Face Mesh into the landmark tracker."""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from makeaface_lab.training.core.networks import TrackerNet
from makeaface_lab.training.core.precision import create_autocast, get_training_device
from makeaface_lab.training.core.trainer import TrainingConfig, predict_outputs, train_with_muon
from makeaface_lab.training.tracker.initialization import copy_int8_weights
from makeaface_lab.training.tracker.sample_cache import SampleCache
from makeaface_lab.training.tracker.tracker_dataset import TrackerDataset
from makeaface_models.landmarks import MEASUREMENT_WEIGHTS
from makeaface_models.paths import TRACKER_MODEL_PATH
from makeaface_models.tracking.landmark_network import (
    ANGLES_SLICE,
    LOGITS_SCALE,
    LOGITS_SLICE,
    ROI_SLICE,
    SHAPE_SLICE,
)

_LANDMARK_WEIGHTS = [0.4] * 17 + [1.0] * 19 + [1.4] * 32  # Jaw; brows and nose; eyes and mouth.
_LOSS_WEIGHTS = [3.0, 3, 1, 1, 1]  # In the order of `_compute_losses`.
_CLEAN_FRACTION = 0.65  # Of the samples: centered faces with nothing drawn on them.
_IGNORED_FRACTION = 0.02  # Of each batch, in the occlusion loss.


@dataclass(frozen=True)
class TrackerConfig(TrainingConfig):
    sample_count: int  # Generated once, because a sample costs more than a training step on it.
    sprite_count: int  # Of synthetic backgrounds, and of occluders.


@cache
def _get_shape_projection(device: torch.device) -> Tensor:
    """Return the matrix from shape errors to weighted coordinate and measurement errors."""
    coordinate_weights = torch.tensor(_LANDMARK_WEIGHTS).repeat_interleave(2)
    coordinates = coordinate_weights.diag() * 2 / len(coordinate_weights)
    measurements = torch.from_numpy(MEASUREMENT_WEIGHTS) / len(MEASUREMENT_WEIGHTS)
    return torch.cat([coordinates, measurements]).T.to(device)


def _compute_losses(outputs: Tensor, targets: Tensor, may_hide_hand: Tensor) -> Tensor:
    """Return the losses for shape, ROI, head angles, presence and occlusion."""
    presence, occlusion = targets[:, LOGITS_SLICE].T
    errors = (outputs - targets) * (presence * (1 - 0.7 * occlusion))[:, None]
    presence_losses, occlusion_losses = functional.binary_cross_entropy_with_logits(
        outputs[:, LOGITS_SLICE] * LOGITS_SCALE,
        targets[:, LOGITS_SLICE] * 0.996 + 0.002,
        reduction="none",
    ).T
    # Some FER+ faces are occluded by real hands but labelled as clear. The clear samples with the
    # highest loss are ignored; otherwise the network learns to tell synthetic from real hands.
    clear_losses = occlusion_losses * presence * (occlusion == 0) * may_hide_hand
    ignored_indices = clear_losses.topk(int(len(outputs) * _IGNORED_FRACTION)).indices
    return torch.stack(
        [
            (errors[:, SHAPE_SLICE] @ _get_shape_projection(outputs.device)).abs().sum(1).mean(),
            errors[:, ROI_SLICE].abs().mean() * 2,
            errors[:, ANGLES_SLICE].abs().mean() * 0.3,
            presence_losses.mean() * 2,
            (occlusion_losses * presence.index_fill(0, ignored_indices, 0)).mean(),
        ]
    )


def train_tracker(config: TrackerConfig) -> TrackerNet:
    """Continue from the weights of the shipped tracker."""
    device = get_training_device()
    torch.manual_seed(0)
    validation_set = TrackerDataset("validation", config.sprite_count)
    validation_inputs, *validation_labels = validation_set.sample_batch(8 * config.batch_size)
    dataset = TrackerDataset("train", config.sprite_count)
    network = TrackerNet().to(device)
    copy_int8_weights(TRACKER_MODEL_PATH, network, dataset.sample_batch(2 * config.batch_size)[0])
    samples = SampleCache(dataset, config.sample_count, _CLEAN_FRACTION)
    loss_weights = torch.tensor(_LOSS_WEIGHTS, device=device)

    def compute_loss() -> Tensor:
        inputs, *labels = samples.sample_batch(config.batch_size)
        with create_autocast(device.type):
            outputs = network(inputs).float()
        return _compute_losses(outputs, *labels) @ loss_weights

    def format_report() -> str:
        losses = _compute_losses(predict_outputs(network, validation_inputs), *validation_labels)
        return f"shape, ROI, angle, presence and occlusion losses {losses.cpu().numpy().round(3)}"

    train_with_muon(network, compute_loss, config, format_report)
    return network.cpu()
