"""Learning tasks, and the evaluation of a scorer on a task."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from makeaface_lab.console import track_progress
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.errors import DatasetError
from makeaface_lab.metrics import (
    Estimate,
    Labels,
    Mask,
    ScoreMatrix,
    compute_correlation,
    compute_mean_recall,
    estimate_by_bootstrap,
    predict_labels,
)
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS, Expression
from makeaface_models.scorers.base import Scorer

_MIN_FACES_PER_CLASS = 5
# Relative to the largest class. Downsampling to a rarer class leaves a tree too few faces.
_MIN_CLASS_RATIO = 1 / 50


@dataclass(frozen=True)
class LearningTask:
    """Classify among `expressions` or, if `is_regression`, predict their quality from 0 to 10."""

    expressions: tuple[Expression, ...]
    is_regression: bool = False

    @property
    def class_indices(self) -> list[int]:
        return [expression.class_index for expression in self.expressions]

    def get_row_mask(self, dataset: Dataset) -> Mask:
        """Mark the faces with a quality, or with a majority label among `expressions`."""
        if self.is_regression:
            return np.asarray(~np.isnan(dataset.quality[:, 0]))
        return np.isin(dataset.labels, self.class_indices)

    def select_faces(self, dataset: Dataset) -> Dataset:
        return dataset.select_rows(self.get_row_mask(dataset))

    def get_targets(self, dataset: Dataset) -> ScoreMatrix:
        """Return targets from 0 to 1, with shape (faces, len(expressions))."""
        if self.is_regression:
            return dataset.quality[:, self.class_indices] / np.float32(10)
        return np.equal.outer(dataset.labels, self.class_indices).astype(np.float32)

    def validate_labels(self, dataset: Dataset) -> None:
        """Raise DatasetError if `dataset` lacks a class or the ratings that the task needs."""
        if self.is_regression:
            if len(self.select_faces(dataset)) < 2:
                raise DatasetError(f"{dataset.name} has no quality ratings")
            return
        missing = [
            expression
            for expression in self.expressions
            if expression.class_index not in dataset.labels
        ]
        if missing:
            raise DatasetError(f"{dataset.name} has no {' or '.join(missing)} faces")


TASKS = {
    "happy-sad": LearningTask((Expression.HAPPY, Expression.SAD)),
    "happy-neutral": LearningTask((Expression.NEUTRAL, Expression.HAPPY)),
    "four": LearningTask(DEFAULT_EXPRESSIONS),
    "quality": LearningTask(DEFAULT_EXPRESSIONS, is_regression=True),
}


def create_task(
    datasets: Sequence[Dataset], requested: Sequence[Expression] | None, is_regression: bool
) -> LearningTask:
    """Create a task for `requested`, or for all expressions with enough faces in every data set.

    Raises:
        DatasetError: If a data set cannot train the task.
    """
    if not requested:
        class_indices = np.arange(len(EXPRESSIONS))
        counts = np.array([(data.labels[:, None] == class_indices).sum(0) for data in datasets])
        minimum = np.maximum(_MIN_FACES_PER_CLASS, _MIN_CLASS_RATIO * counts.max(1, keepdims=True))
        requested = [EXPRESSIONS[index] for index in np.flatnonzero((counts >= minimum).all(0))]
    expressions = tuple(expression for expression in EXPRESSIONS if expression in requested)
    if len(expressions) < (1 if is_regression else 2):
        names = " and ".join(dataset.name for dataset in datasets)
        raise DatasetError(
            f"{names}: two expressions are needed, each with {_MIN_FACES_PER_CLASS} faces or more"
        )
    task = LearningTask(expressions, is_regression)
    for dataset in datasets:
        task.validate_labels(dataset)
    return task


@dataclass(frozen=True, eq=False)
class EvaluationResult:
    """A scorer's outputs on faces outside its training data. An undefined metric is NaN."""

    task: LearningTask
    dataset: Dataset
    scores: ScoreMatrix
    cpu_milliseconds: float = math.nan  # Per face, excluding detection and landmarks.

    @property
    def predictions(self) -> Labels:
        return predict_labels(self.scores, self.task.class_indices)

    def _get_class_indices(self, expression: Expression | None) -> list[int]:
        return [expression.class_index] if expression else self.task.class_indices

    def compute_recall(self, expression: Expression | None = None) -> float:
        """Return the recall of `expression`, or the mean recall if it is None."""
        class_indices = self._get_class_indices(expression)
        if not np.isin(self.dataset.labels, class_indices).any():
            return math.nan
        return compute_mean_recall(self.dataset.labels, self.predictions, class_indices)

    def estimate_recall(self, reference: "EvaluationResult | None" = None) -> Estimate:
        """Estimate the mean recall, or its gain over `reference`, by resampling subjects."""
        labels = self.dataset.labels
        hits = (self.predictions == labels).astype(float)
        if reference:
            hits -= reference.predictions == labels
        groups, group_indices = np.unique(self.dataset.group_keys, return_inverse=True)
        totals = np.zeros((2, len(groups), len(EXPRESSIONS)))
        np.add.at(totals[0], (group_indices, labels), hits)
        np.add.at(totals[1], (group_indices, labels), 1)

        def compute_metric(resample: Labels) -> float:
            hit_counts, face_counts = np.bincount(resample, minlength=len(groups)) @ totals
            return float(np.mean(hit_counts[face_counts > 0] / face_counts[face_counts > 0]))

        return estimate_by_bootstrap(compute_metric, len(groups))

    def compute_certainty(self, expression: Expression | None = None) -> float:
        """Return the video-call paper's certainty: the mean probability of the true class.

        Scores are normalized over the task's classes. Without `expression`, classes are averaged.
        """
        scores = self.scores[:, self.task.class_indices] + 1e-9
        probabilities = scores / scores.sum(1, keepdims=True)
        certainties = [
            probabilities[self.dataset.labels == index, self.task.class_indices.index(index)].mean()
            for index in self._get_class_indices(expression)
            if index in self.dataset.labels
        ]
        return float(np.mean(certainties)) if certainties else math.nan

    def compute_mse(self, expression: Expression | None = None) -> float:
        """Return the mean squared error against the quality, on the scale from 0 to 10."""
        errors = (self.scores - self.dataset.quality)[:, self._get_class_indices(expression)]
        return float(np.mean(errors**2))

    def compute_correlation(self, expression: Expression | None = None) -> float:
        """Return the correlation with quality, averaged over expressions where both vary."""
        pairs = [
            (self.scores[:, index], self.dataset.quality[:, index])
            for index in self._get_class_indices(expression)
        ]
        correlations = [compute_correlation(*pair) for pair in pairs if np.ptp(pair, axis=1).all()]
        return float(np.mean(correlations)) if correlations else math.nan


def score_dataset(scorer: Scorer, dataset: Dataset) -> tuple[ScoreMatrix, float]:
    """Score faces one at a time, as the kiosk does. Also return the CPU milliseconds per face."""
    start_cpu_seconds = time.process_time()
    rows = [scorer.score_face(face) for face in track_progress(dataset.faces, "Scoring", "face")]
    cpu_milliseconds = 1000 * (time.process_time() - start_cpu_seconds) / max(len(rows), 1)
    return np.array(rows, np.float32).reshape(-1, len(EXPRESSIONS)), cpu_milliseconds


def evaluate_scorer(scorer: Scorer, task: LearningTask, dataset: Dataset) -> EvaluationResult:
    dataset = task.select_faces(dataset)
    if not len(dataset):
        raise DatasetError(f"{dataset.name}: the held-out subjects have no face to test on")
    return EvaluationResult(task, dataset, *score_dataset(scorer, dataset))
