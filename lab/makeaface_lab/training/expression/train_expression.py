"""The shipped expression network, distilled from the teacher's labels of the transfer set."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from makeaface_lab.metrics import compute_vote_metrics
from makeaface_lab.training.augmentation.face_changes import FaceChanges, generate_occluders
from makeaface_lab.training.augmentation.face_crops import augment_faces, standardize_images
from makeaface_lab.training.core.networks import ExpressionNet
from makeaface_lab.training.core.precision import create_autocast, get_training_device
from makeaface_lab.training.core.trainer import (
    TrainingConfig,
    predict_outputs,
    restore_finished_run,
    set_memory_format,
    train_with_muon,
)
from makeaface_lab.training.data.face_pool import find_closed_eyes, load_face_pool
from makeaface_lab.training.expression.transfer_set import build_transfer_set
from makeaface_lab.training.pretrained import load_teacher_network
from makeaface_models.expressions import Expression
from makeaface_models.scorers.network import convert_logits_to_scores

_TEMPERATURES = (1, 2)
_MILD_STRENGTH = 0.03
_JITTER = 0.5  # More costs accuracy, and the kiosk aligns its crops.
_DEGRADED_FRACTION = 0.75  # Of each batch's faces, which get a second view.
_CONSISTENCY_WEIGHT = 0.4
_TEACHER_WEIGHT = 0.6
_ODDS_PRIOR = 0.005  # As in baseline gain.
# Open eyes and an open mouth are part of these, so faces that show them neither blink nor talk.
_WIDE_CLASS_INDICES = [Expression.SURPRISED.class_index, Expression.SCARED.class_index]
_MAX_WIDE_PROBABILITY = 0.25


@dataclass(frozen=True)
class ExpressionConfig(TrainingConfig):
    morph_count: int
    sprite_count: int


def _compute_log_odds(logits: Tensor) -> Tensor:
    probabilities = logits.softmax(1)[:, :-1]
    return (probabilities + _ODDS_PRIOR).log() - (1 + _ODDS_PRIOR - probabilities).log()


def _format_validation_report(network: ExpressionNet) -> str:
    """Describe the FER+ validation metrics of `network`, with flip averaging."""
    pool = load_face_pool("validation")
    logits = predict_outputs(network, standardize_images(pool.images[pool.is_ferplus]))
    logits = torch.unflatten(logits, 0, (2, -1)).mean(0).cpu()
    votes = pool.votes[pool.is_ferplus][: len(logits)].cpu()
    metrics = compute_vote_metrics(convert_logits_to_scores(logits.numpy()), votes[:, :-1].numpy())
    metrics["loss"] = functional.cross_entropy(logits, votes).item()
    return ", ".join(f"{name} {value:.4f}" for name, value in metrics.items())


def train_expression_network(config: ExpressionConfig) -> ExpressionNet:
    """Return a weighted mean of the teacher's weights and those of its distilled copy.

    The mean keeps most of the teacher's accuracy and of the copy's invariance (Wortsman et al.
    2022).
    """
    network = set_memory_format(load_teacher_network().to(get_training_device()))
    if not restore_finished_run(network, config):
        _distill_network(network, config)
    teacher_state = load_teacher_network().state_dict()
    for name, tensor in network.cpu().state_dict().items():
        if tensor.is_floating_point():
            tensor.lerp_(teacher_state[name], _TEACHER_WEIGHT)
    return network


def _distill_network(network: ExpressionNet, config: ExpressionConfig) -> None:
    """Train `network` to give its present logits on a mild and on a degraded view of each face.

    A consistency loss on the two views' log-odds keeps baseline gain near zero on a resting face.
    """
    device = get_training_device()
    transfer_set = build_transfer_set(network, config.morph_count)
    closed_eyes = find_closed_eyes(load_face_pool("train"))
    occluders = generate_occluders(config.sprite_count, device)
    is_wide_class = torch.zeros_like(transfer_set.logits[0])
    is_wide_class[_WIDE_CLASS_INDICES] = 1
    face_count = config.batch_size
    degraded_count = round(face_count * _DEGRADED_FRACTION)
    is_degraded = torch.arange(face_count + degraded_count, device=device) >= face_count

    def compute_loss() -> Tensor:
        indices = transfer_set.index_sampler.sample_indices(face_count)
        indices = torch.cat([indices, indices[:degraded_count]])
        targets = transfer_set.logits[indices]
        may_change = is_degraded & (targets.softmax(1) @ is_wide_class < _MAX_WIDE_PROBABILITY)
        strengths = _MILD_STRENGTH + torch.rand(len(indices), device=device) * is_degraded
        inputs = augment_faces(
            transfer_set.images[indices],
            strengths[:, None, None, None],
            transfer_set.points[indices],
            FaceChanges(may_change[:, None, None, None].float(), closed_eyes, occluders),
            _JITTER,
        )
        with create_autocast(device.type):
            logits = network(inputs).float()
        distillation_losses = [
            functional.cross_entropy(logits / temperature, (targets / temperature).softmax(1))
            * temperature
            for temperature in _TEMPERATURES
        ]
        log_odds = _compute_log_odds(logits)
        # Only the degraded view is pulled: otherwise adverse conditions would flatten all scores.
        inconsistency = functional.smooth_l1_loss(
            log_odds[face_count:], log_odds[:degraded_count].detach(), beta=0.3
        )
        return torch.stack(distillation_losses).sum() + _CONSISTENCY_WEIGHT * inconsistency

    train_with_muon(network, compute_loss, config, lambda: _format_validation_report(network))
