"""What a method learns: the classes to distinguish, or their quality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.errors import DatasetError
from makeaface_lab.metrics import (
    Mask,
    ScoreMatrix,
)
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS, Expression
from makeaface_models.types import MAX_SCORE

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
            return dataset.quality[:, self.class_indices] / np.float32(MAX_SCORE)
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
