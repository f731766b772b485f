"""The shipped expression network: a copy of the teacher, possibly pruned, and then distilled."""

import copy
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from makeaface_lab.training.augmentation import augment_faces
from makeaface_lab.training.initialization import copy_pruned_weights
from makeaface_lab.training.networks import Architecture, ExpressionNet
from makeaface_lab.training.precision import create_autocast, get_training_device
from makeaface_lab.training.train_teacher import (
    TeacherConfig,
    format_validation_report,
    train_teacher,
)
from makeaface_lab.training.trainer import TrainingConfig, set_memory_format, train_with_muon
from makeaface_lab.training.transfer_set import TransferSet, build_transfer_set
from makeaface_models.expressions import Expression

_TEMPERATURES = (1, 2)
_MIN_RESTING_PROBABILITY = 0.55
_MILD_STRENGTH = 0.05
_JITTER = 0.5  # More costs accuracy, and the kiosk aligns its crops.
_DEGRADED_FRACTION = 0.75  # Of each batch's faces, which get a second view at full strength.
_MATCHED_STAGE_COUNT = 2  # The last ones.
_CONSISTENCY_WEIGHT = 0.12
_PROJECTION_SAMPLE_COUNT = 256


@dataclass(frozen=True)
class ExpressionConfig(TrainingConfig):
    architecture: Architecture
    morph_count: int
    teacher: TeacherConfig


class _Batch(NamedTuple):
    inputs: Tensor  # A mild view of every face, then a degraded view of the first ones.
    logits: Tensor  # The teacher's, for the mild views.
    features: list[Tensor]  # Likewise, with a row for each position, and unit variance.


def _to_rows(features: Tensor) -> Tensor:
    return features.permute(0, 2, 3, 1).flatten(0, 2).float()


def _fuse_normalization(network: ExpressionNet) -> ExpressionNet:
    """Return a faster copy of `network` for inference."""
    network = set_memory_format(copy.deepcopy(network).eval())
    for block in network.get_conv_blocks():
        block[0] = nn.utils.fuse_conv_bn_eval(block.convolution, block.normalization)
        block[1] = nn.Identity()
    return network


@torch.no_grad()
def _sample_batch(transfer_set: TransferSet, teacher: ExpressionNet, face_count: int) -> _Batch:
    indices = transfer_set.index_sampler.sample_indices(face_count)
    images = transfer_set.images[indices]
    points = transfer_set.points[indices]
    mild_views = augment_faces(images, _MILD_STRENGTH, points, jitter=_JITTER)
    with create_autocast(images.device.type):
        logits, stages = teacher.compute_stages(mild_views)
    rows = [_to_rows(stage) for stage in stages[-_MATCHED_STAGE_COUNT:]]
    first = slice(round(face_count * _DEGRADED_FRACTION))
    neutral_probabilities = logits[first].softmax(1)[:, Expression.NEUTRAL.class_index]
    is_resting = (neutral_probabilities > _MIN_RESTING_PROBABILITY)[:, None, None, None]
    degraded_views = augment_faces(images[first], 1.0, points[first], is_resting, _JITTER)
    return _Batch(
        torch.cat([mild_views, degraded_views]),
        logits.float(),
        [features / features.var(0).mean().sqrt() for features in rows],
    )


@torch.no_grad()
def _fit_projections(network: ExpressionNet, batch: _Batch) -> list[nn.Linear]:
    """Return the ridge regressions from the features of `network` to the teacher's."""
    _, stages = network.eval().compute_stages(batch.inputs[: len(batch.logits)])
    projections = []
    for stage, targets in zip(stages[-_MATCHED_STAGE_COUNT:], batch.features, strict=True):
        rows = functional.pad(_to_rows(stage), (0, 1), value=1)
        gram = rows.T @ rows
        gram.diagonal().add_(1e-3 * len(rows))
        *weights, bias = torch.linalg.solve(gram, rows.T @ targets)
        projection = nn.Linear(len(weights), len(bias), device=bias.device)
        projection.load_state_dict({"weight": torch.stack(weights, 1), "bias": bias})
        projections.append(projection)
    return projections


def _compute_log_odds(logits: Tensor) -> Tensor:
    probabilities = logits.softmax(1)[:, :-1]
    return (probabilities + 1e-3).log() - (1 + 1e-3 - probabilities).log()


def _compute_loss(network: ExpressionNet, projections: list[nn.Linear], batch: _Batch) -> Tensor:
    face_count = len(batch.logits)
    with create_autocast(batch.inputs.device.type):
        logits, stages = network.compute_stages(batch.inputs)
    logits = logits.float()
    targets = batch.logits.repeat(2, 1)[: len(logits)]
    losses = [
        functional.cross_entropy(logits / temperature, (targets / temperature).softmax(1))
        * temperature
        for temperature in _TEMPERATURES
    ]
    for projection, stage, features in zip(
        projections, stages[-_MATCHED_STAGE_COUNT:], batch.features, strict=True
    ):
        losses.append(functional.mse_loss(projection(_to_rows(stage[:face_count])), features))
    log_odds = _compute_log_odds(logits)
    degraded_odds = log_odds[face_count:]
    # Only the degraded view is pulled: otherwise adverse conditions would flatten all scores.
    mild_odds = log_odds[: len(degraded_odds)].detach()
    inconsistency = functional.smooth_l1_loss(degraded_odds, mild_odds, beta=0.3)
    return torch.stack(losses).sum() + _CONSISTENCY_WEIGHT * inconsistency


def train_expression_network(config: ExpressionConfig) -> ExpressionNet:
    """Match the teacher's logits and feature maps (Romero et al. 2015) on a mild view of a face.

    A degraded view has the same target logits. A consistency loss on the two views' log-odds keeps
    baseline gain near zero on a resting face.
    """
    teacher = train_teacher(config.teacher)
    network = ExpressionNet(config.architecture).to(get_training_device())
    copy_pruned_weights(teacher, network)
    teacher = _fuse_normalization(teacher)
    transfer_set = build_transfer_set(config.morph_count)
    torch.manual_seed(0)
    projections = _fit_projections(
        network, _sample_batch(transfer_set, teacher, _PROJECTION_SAMPLE_COUNT)
    )
    train_with_muon(
        nn.ModuleList([network, *projections]),
        lambda: _compute_loss(
            network, projections, _sample_batch(transfer_set, teacher, config.batch_size)
        ),
        config,
        lambda: format_validation_report(network),
    )
    return network.cpu()
