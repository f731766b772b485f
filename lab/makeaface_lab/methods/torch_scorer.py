"""Train, save and load the PyTorch networks that run only in the lab, as `.pt` files."""

import hashlib
import pickle
from pathlib import Path
from typing import BinaryIO

import numpy as np
import torch
from torch import Tensor, nn

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.methods.config import PIXEL_NETWORKS, MethodConfig
from makeaface_lab.methods.landmark_networks import LandmarkNetwork
from makeaface_lab.methods.pixel_networks import PixelNetwork
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.training.core.precision import create_autocast
from makeaface_lab.training.core.trainer import train_network
from makeaface_models.errors import ModelError
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scorers.base import Scorer
from makeaface_models.types import MAX_SCORE, Face, Scores

_BATCH_SIZE = 64
_EPOCH_COUNT = 20
_POINT_IMAGE_EPOCH_COUNT = 6  # This network overfits sooner.
_STEP_COUNT_RANGE = (100, 1000)  # Applies only to the default epoch counts.
_LEARNING_RATE = 1e-3


class TorchScorer(Scorer):
    def __init__(self, network: LandmarkNetwork | PixelNetwork, task: LearningTask) -> None:
        self._network = network.eval()
        self._task = task
        self.name = network.kind
        self.expressions = task.expressions
        weights = b"".join(tensor.detach().numpy().tobytes() for tensor in network.parameters())
        self.version = hashlib.sha256(weights).hexdigest()[:8]

    @torch.inference_mode()
    def score_face(self, face: Face) -> Scores:
        (logits,) = self._network(self._network.stack_inputs([face]))
        probabilities = logits.sigmoid() if self._task.is_regression else logits.softmax(0)
        scores = np.zeros(len(EXPRESSIONS), np.float32)
        scores[self._task.class_indices] = MAX_SCORE * probabilities.numpy()
        return scores

    def write_checkpoint(self, file: BinaryIO) -> None:
        network = self._network
        names = [str(expression) for expression in self.expressions]
        header = (network.kind, network.image_size, names, self._task.is_regression)
        torch.save((*header, network.state_dict()), file)


def _create_network(
    kind: str, output_count: int, image_size: int
) -> LandmarkNetwork | PixelNetwork:
    if kind in PIXEL_NETWORKS:
        return PixelNetwork(kind, output_count)
    return LandmarkNetwork(kind, output_count, image_size)


def load_torch_scorer(path: Path) -> TorchScorer:
    """Load a file from `write_checkpoint`. Raises ModelError for any other content."""
    try:
        kind, image_size, names, is_regression, weights, *_ = torch.load(path, weights_only=True)
        network = _create_network(kind, len(names), image_size)
        network.load_state_dict(weights)
        return TorchScorer(network, LearningTask(tuple(map(Expression, names)), is_regression))
    except (
        pickle.UnpicklingError,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise ModelError(f"{path} is not a network from `makeaface lab train`") from error
    except OSError as error:
        raise ModelError(f"cannot load the model {path}: {error.strerror}") from error


def compute_sampling_weights(dataset: Dataset, task: LearningTask) -> Tensor:
    """Return a weight per face that gives every class the same total weight."""
    if task.is_regression:
        return torch.ones(len(dataset))
    votes = torch.from_numpy(dataset.votes[:, task.class_indices])
    return (votes / votes.sum(0).clamp(min=1)).sum(1)


def _get_step_count(kind: str, face_count: int, epoch_count: int | None) -> int:
    if epoch_count:
        return max(1, epoch_count * face_count // _BATCH_SIZE)
    epoch_count = _POINT_IMAGE_EPOCH_COUNT if kind == "point-image" else _EPOCH_COUNT
    return int(np.clip(epoch_count * face_count // _BATCH_SIZE, *_STEP_COUNT_RANGE))


def train_torch_scorer(
    kind: str, dataset: Dataset, task: LearningTask, config: MethodConfig
) -> TorchScorer:
    dataset = task.select_faces(dataset)
    torch.manual_seed(config.seed)
    generator = torch.Generator().manual_seed(config.seed)
    network = _create_network(kind, len(task.expressions), config.point_image_size)
    inputs = network.stack_inputs(dataset.faces)
    targets = torch.from_numpy(task.get_targets(dataset))
    weights = compute_sampling_weights(dataset, task)
    criterion = nn.BCEWithLogitsLoss() if task.is_regression else nn.CrossEntropyLoss()

    def compute_loss(step: int) -> Tensor:
        rows = torch.multinomial(weights, _BATCH_SIZE, replacement=True, generator=generator)
        with create_autocast():
            logits = network(inputs[rows])
        loss: Tensor = criterion(logits.float(), targets[rows])
        return loss

    step_count = _get_step_count(kind, len(dataset), config.epoch_count)
    learning_rate = config.learning_rate or _LEARNING_RATE
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    train_network(network, [optimizer], compute_loss, step_count)
    return TorchScorer(network, task)
