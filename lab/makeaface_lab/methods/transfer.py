"""LIRIS-CSE's transfer learning, from the shipped network: a new head, or fine-tuning."""

import copy
import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.methods.torch_scorer import compute_sampling_weights
from makeaface_lab.metrics import MAJORITY_FRACTION
from makeaface_lab.training.augmentation.face_crops import augment_faces, standardize_images
from makeaface_lab.training.core.networks import ExpressionNet
from makeaface_lab.training.core.precision import create_autocast
from makeaface_lab.training.core.trainer import (
    predict_outputs,
    set_memory_format,
    train_network,
)
from makeaface_lab.training.pretrained import load_pretrained_network
from makeaface_models.scorers.base import Scorer
from makeaface_models.scorers.network import convert_logits_to_scores
from makeaface_models.types import Face, Scores

_AUGMENTATION_STRENGTH = 0.5
_LABEL_SMOOTHING = 0.1  # Towards the shipped output: one label is less certain than ten votes.
_CALIBRATION_FACE_COUNT = 200

_HEAD_EXAMPLE_COUNT = 2000  # A small study is augmented up to this many examples.
_MAX_VIEWS_PER_FACE = 8
_L2_WEIGHTS = (1.0, 0.1, 0.01, 0.001)  # Towards the shipped head; selected on the validation split.
_DEFAULT_L2_WEIGHT = 0.1  # Used if the validation split is empty.

_BATCH_SIZE = 64
_EPOCH_COUNT = 3
_STEP_COUNT_RANGE = (40, 400)
_LEARNING_RATE = 1e-4


class _HeadExamples(NamedTuple):
    features: Tensor
    targets: Tensor
    weights: Tensor  # Sum to 1.


class FloatScorer(Scorer):
    """An adapted network before quantization."""

    name = "adapted"

    def __init__(self, network: ExpressionNet) -> None:
        self.network = network.eval()
        head_weights = network.head.weight.detach().numpy().tobytes()
        self.version = hashlib.sha256(head_weights).hexdigest()[:8]

    @torch.inference_mode()
    def score_face(self, face: Face) -> Scores:
        """Average the logits with those of the mirrored crop, as the exported model does."""
        inputs = standardize_images(torch.from_numpy(face.crop)[None, None])
        logits = self.network(torch.cat([inputs, inputs.flip(3)])).mean(0)
        return convert_logits_to_scores(logits.numpy())


def _stack_crops(dataset: Dataset) -> Tensor:
    return torch.from_numpy(np.array([face.crop for face in dataset.faces]))[:, None]


def _select_training_faces(dataset: Dataset, task: LearningTask) -> Dataset:
    """Select the task's faces, including the blends of its expressions."""
    if task.is_regression:
        return task.select_faces(dataset)
    return dataset.select_rows(dataset.votes[:, task.class_indices].sum(1) > MAJORITY_FRACTION)


def build_targets(dataset: Dataset, task: LearningTask, shipped_logits: Tensor) -> Tensor:
    """Combine the study's labels for the task's classes with the shipped output for the others.

    A study of only happy and neutral faces therefore does not suppress the sad class.
    """
    shipped = shipped_logits.softmax(1)
    other_classes = shipped.index_fill(1, torch.tensor(task.class_indices), 0) + 1e-9
    other_total = other_classes.sum(1, keepdim=True)
    if task.is_regression:
        task_classes = torch.from_numpy(task.get_targets(dataset))
        task_classes = task_classes / task_classes.sum(1, keepdim=True).clamp(min=1)
    else:
        votes = torch.from_numpy(dataset.votes[:, task.class_indices])
        task_classes = votes / votes.sum(1, keepdim=True) * (1 - other_total)
        task_classes = task_classes.lerp(shipped[:, task.class_indices], _LABEL_SMOOTHING)
    targets = other_classes / other_total * (1 - task_classes.sum(1, keepdim=True)).clamp(min=0)
    targets[:, task.class_indices] = task_classes
    return targets


def train_new_head(dataset: Dataset, task: LearningTask, seed: int) -> FloatScorer:
    """Fit the last layer on the frozen trunk, with an L2 penalty towards the shipped layer."""
    network = load_pretrained_network()
    torch.manual_seed(seed)
    train_set = _select_training_faces(dataset.select_split("train"), task)
    validation_set = _select_training_faces(dataset.select_split("validation"), task)
    view_count = int(np.clip(_HEAD_EXAMPLE_COUNT // len(train_set), 1, _MAX_VIEWS_PER_FACE))
    examples = _build_head_examples(network, train_set, task, view_count)
    if len(validation_set):
        validation = _build_head_examples(network, validation_set, task, view_count=1)
        heads = [_fit_head(network.head, examples, l2_weight) for l2_weight in _L2_WEIGHTS]
        network.head = min(heads, key=lambda head: _compute_head_loss(head, validation).item())
    else:
        network.head = _fit_head(network.head, examples, _DEFAULT_L2_WEIGHT)
    return FloatScorer(network)


def _build_head_examples(
    network: ExpressionNet, dataset: Dataset, task: LearningTask, view_count: int
) -> _HeadExamples:
    """Compute trunk features for each face and for `view_count - 1` augmentations of it."""
    crops = _stack_crops(dataset)
    augmented = [augment_faces(crops, _AUGMENTATION_STRENGTH) for _ in range(view_count - 1)]
    features = predict_outputs(network.trunk, torch.cat([standardize_images(crops), *augmented]))
    targets = build_targets(dataset, task, network.head(features[: len(dataset)]).detach())
    weights = compute_sampling_weights(dataset, task).repeat(view_count)
    return _HeadExamples(features, targets.repeat(view_count, 1), weights / weights.sum())


def _compute_head_loss(head: nn.Linear, examples: _HeadExamples) -> Tensor:
    logits = head(examples.features)
    return examples.weights @ nn.functional.cross_entropy(
        logits, examples.targets, reduction="none"
    )


def _fit_head(shipped_head: nn.Linear, examples: _HeadExamples, l2_weight: float) -> nn.Linear:
    head = copy.deepcopy(shipped_head)
    optimizer = torch.optim.LBFGS(head.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def compute_objective() -> Tensor:
        optimizer.zero_grad()
        penalty = (head.weight - shipped_head.weight.detach()).square().sum()
        penalty = penalty + (head.bias - shipped_head.bias.detach()).square().sum()
        objective = _compute_head_loss(head, examples) + l2_weight * penalty
        objective.backward()  # type: ignore[no-untyped-call]
        return objective

    optimizer.step(compute_objective)  # type: ignore[no-untyped-call]
    return head


def train_all_layers(dataset: Dataset, task: LearningTask, seed: int) -> FloatScorer:
    """Fine-tune every layer at a low learning rate, with frozen batch normalization statistics."""
    network = set_memory_format(load_pretrained_network())
    train_set = _select_training_faces(dataset.select_split("train"), task)
    crops = _stack_crops(train_set)
    sampling_weights = compute_sampling_weights(train_set, task)
    targets = build_targets(train_set, task, predict_outputs(network, standardize_images(crops)))

    generator = torch.Generator().manual_seed(seed)

    def compute_loss(step: int) -> Tensor:
        rows = torch.multinomial(
            sampling_weights, _BATCH_SIZE, replacement=True, generator=generator
        )
        batch = augment_faces(crops[rows], _AUGMENTATION_STRENGTH)
        with create_autocast():
            return nn.functional.cross_entropy(network.eval()(batch).float(), targets[rows])

    step_count = int(np.clip(_EPOCH_COUNT * len(train_set) // _BATCH_SIZE, *_STEP_COUNT_RANGE))
    optimizer = torch.optim.Adam(network.parameters(), _LEARNING_RATE, fused=True)
    train_network(network, [optimizer], compute_loss, step_count)
    return FloatScorer(network)


def export_adapted_model(scorer: FloatScorer, dataset: Dataset, output_path: Path) -> None:
    """Quantize to int8. Half of the calibration faces are augmented, to cover other lighting."""
    # Deferred: the converter takes seconds to import.
    from makeaface_lab.training.export.quantization import export_int8_model

    torch.manual_seed(0)
    crops = _stack_crops(dataset)[torch.randint(len(dataset), (_CALIBRATION_FACE_COUNT // 2,))]
    calibration_inputs = torch.cat([standardize_images(crops), augment_faces(crops)])
    with suppress_native_stderr():
        export_int8_model(scorer.network, calibration_inputs, output_path)
