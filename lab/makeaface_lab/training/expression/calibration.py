"""Calibration of the expression network and of the pass thresholds, on validation data only."""

import itertools
import json
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from makeaface_lab.datasets.ferplus import load_child_row_indices, load_ferplus
from makeaface_lab.metrics import (
    compute_overshoot,
    compute_vote_metrics,
    get_majority_labels,
)
from makeaface_lab.paths import get_data_root
from makeaface_lab.training.augmentation.face_crops import standardize_images
from makeaface_lab.training.core.networks import ExpressionNet
from makeaface_lab.training.core.trainer import predict_outputs
from makeaface_lab.training.data.face_pool import append_other_class
from makeaface_models.expressions import CLASS_COUNT, DEFAULT_EXPRESSIONS, EXPRESSIONS, Expression
from makeaface_models.scorers.network import NetworkScorer, convert_logits_to_scores
from makeaface_models.scoring.levels import Level

_MAX_OVERSHOOT = 0.5  # The target on test data is 0.7.
_FREQUENT_EXPRESSIONS = (*DEFAULT_EXPRESSIONS, Expression.SURPRISED)
_PASS_FRACTIONS = {Level.GENTLE: 0.95, Level.USUAL: 0.8, Level.TRICKY: 0.5}  # Of clear faces.
_MOVEMENT_THRESHOLDS = {Level.GENTLE: 3.5, Level.USUAL: 5.0, Level.TRICKY: 7.0}  # A guess.
# No resting face may pass, and no level may require a perfect score. A face that six raters in
# ten would name passes `usual`.
_THRESHOLD_RANGES = {Level.GENTLE: (3, 4.5), Level.USUAL: (4, 6), Level.TRICKY: (5, 9)}
# Raters rarely agree on `disgusted`, so even its clear faces score low, and other faces near zero.
_DISGUSTED_THRESHOLD_RANGES = {
    Level.GENTLE: (1.5, 4.5),
    Level.USUAL: (2, 6),
    Level.TRICKY: (3.5, 9),
}
_MIN_CLEAR_FACE_COUNT = 50
_MIN_RARE_VOTE_FRACTION = 0.45


def calibrate_network(network: ExpressionNet) -> None:
    """Fold a logit scale and class biases into the last layer of `network`.

    They are first fitted to the votes. The network underestimates sad and angry, so those biases
    are then raised as far as improves the metrics for children without exceeding _MAX_OVERSHOOT.
    """
    directory = get_data_root() / "ferplus"
    validation_set = load_ferplus(directory, "validation")
    votes = validation_set.votes
    inputs = standardize_images(torch.from_numpy(validation_set.images)[:, None])
    logits = (predict_outputs(network, inputs) + predict_outputs(network, inputs.flip(3))) / 2
    scale, bias = _fit_scale_and_bias(logits, append_other_class(votes))
    is_child = np.isin(validation_set.row_indices, load_child_row_indices(directory, "validation"))
    labels = get_majority_labels(votes)

    def compute_objective(candidate: tuple[Tensor, Tensor]) -> float:
        scores = convert_logits_to_scores((logits * candidate[0] + candidate[1]).numpy())
        overshoot = max(
            compute_overshoot(scores[:, expression.class_index], votes[:, expression.class_index])
            for expression in _FREQUENT_EXPRESSIONS
        )
        metrics = compute_vote_metrics(scores, votes)
        child_metrics = compute_vote_metrics(scores[is_child], votes[is_child])
        objective = metrics["accuracy"] + metrics["mean recall"] + child_metrics["mean recall"] / 4
        # The mean over four expressions, because the minimum can depend on only twenty faces.
        child_scores = [
            min(scores[is_child & (labels == class_index), class_index].mean(), 7)
            for class_index in range(len(DEFAULT_EXPRESSIONS))
        ]
        return objective + float(np.mean(child_scores)) / 10 - max(overshoot - _MAX_OVERSHOOT, 0)

    sad, angry = torch.eye(CLASS_COUNT)[[Expression.SAD.class_index, Expression.ANGRY.class_index]]
    offsets = np.arange(0, 1, 0.1).tolist()
    grid = itertools.product((1, 1.05, 1.1, 1.2), offsets, offsets)
    candidates = [
        (scale * factor, bias * factor + sad * sad_offset + angry * angry_offset)
        for factor, sad_offset, angry_offset in grid
    ]
    best_scale, best_bias = max(candidates, key=compute_objective)
    with torch.no_grad():
        network.head.weight.mul_(best_scale)
        network.head.bias.mul_(best_scale).add_(best_bias)
        for parameter in network.head.parameters():
            parameter.sub_(parameter.mean(0))  # Centered logits need a smaller int8 range.


def _fit_scale_and_bias(logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    scale = torch.ones(1, requires_grad=True)
    bias = torch.zeros(CLASS_COUNT, requires_grad=True)
    optimizer = torch.optim.Adam([scale, bias], 0.02)
    for _ in range(300):
        optimizer.zero_grad()
        loss = functional.cross_entropy(logits * scale + bias, targets)
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
    return scale.detach(), bias.detach()


def write_levels(model_path: Path, output_path: Path) -> None:
    """Set each threshold so that the level's _PASS_FRACTIONS of clear validation faces pass.

    For an expression with few clear faces, the faces with half of the votes count too.
    """
    validation_set = load_ferplus(get_data_root() / "ferplus", "validation")
    scorer = NetworkScorer(model_path)
    scores = np.array([scorer.score_crop(image) for image in validation_set.images])
    labels = get_majority_labels(validation_set.votes)

    def compute_threshold(level: Level, expression: Expression) -> float:
        class_index = expression.class_index
        is_clear = labels == class_index
        if is_clear.sum() < _MIN_CLEAR_FACE_COUNT:
            votes = validation_set.votes[:, class_index]
            is_clear = votes >= min(_MIN_RARE_VOTE_FRACTION, votes.max())
        threshold = np.quantile(scores[is_clear, class_index], 1 - _PASS_FRACTIONS[level])
        is_disgusted = expression == Expression.DISGUSTED
        ranges = _DISGUSTED_THRESHOLD_RANGES if is_disgusted else _THRESHOLD_RANGES
        return round(float(threshold.clip(*ranges[level])), 1)

    thresholds = {
        "network": {
            level: {expression: compute_threshold(level, expression) for expression in EXPRESSIONS}
            for level in _PASS_FRACTIONS
        },
        "movement": {
            level: dict.fromkeys(EXPRESSIONS, threshold)
            for level, threshold in _MOVEMENT_THRESHOLDS.items()
        },
    }
    output_path.write_text(json.dumps(thresholds, indent=1) + "\n")
