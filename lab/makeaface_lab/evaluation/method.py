"""The interface through which `evaluate_method` trains and scores, and the methods by name."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from makeaface_lab.console import track_progress
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.errors import DatasetError
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.methods.config import MethodConfig
from makeaface_lab.methods.registry import train_method
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.metrics import ScoreMatrix
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.scorers.base import Scorer


class Method(ABC):
    skip_reason = "in the model's training data"  # Of a test face that it does not score.

    @abstractmethod
    def predict_faces(
        self, train_set: Dataset, test_set: Dataset, task: LearningTask
    ) -> Predictions:
        """Learn from `train_set`, and score `test_set`. A face that may not be tested is NaN."""


@dataclass(frozen=True)
class NamedMethod(Method):
    """A built-in scorer, or one of TRAINABLE_METHODS. It trains on the train split."""

    name: str
    config: MethodConfig

    def predict_faces(
        self, train_set: Dataset, test_set: Dataset, task: LearningTask
    ) -> Predictions:
        task.validate_labels(train_set.select_split("train"))
        scorer = train_method(self.name, train_set, task, self.config)
        return Predictions(task, test_set, *score_dataset(scorer, test_set))


def score_dataset(scorer: Scorer, dataset: Dataset) -> tuple[ScoreMatrix, float]:
    """Score faces one at a time, as the kiosk does. Also return the CPU milliseconds per face."""
    start_cpu_seconds = time.process_time()
    rows = [scorer.score_face(face) for face in track_progress(dataset.faces, "Scoring", "face")]
    cpu_milliseconds = 1000 * (time.process_time() - start_cpu_seconds) / max(len(rows), 1)
    return np.array(rows, np.float32).reshape(-1, len(EXPRESSIONS)), cpu_milliseconds


def evaluate_scorer(scorer: Scorer, task: LearningTask, dataset: Dataset) -> Predictions:
    """Score the task's faces with a scorer that the caller has trained on other subjects."""
    dataset = task.select_faces(dataset)
    if not len(dataset):
        raise DatasetError(f"{dataset.name}: the held-out subjects have no face to test on")
    return Predictions(task, dataset, *score_dataset(scorer, dataset))
