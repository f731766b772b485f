"""The result of every evaluation: scores for unseen faces, with their metrics."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.sample import Sample
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.metrics import (
    Estimate,
    Labels,
    Mask,
    ScoreMatrix,
    compute_confusion_matrix,
    compute_correlation,
    compute_mean_recall,
    estimate_by_bootstrap,
    predict_labels,
)
from makeaface_models.expressions import EXPRESSIONS, Expression

_MIN_GROUPS_FOR_INTERVAL = 3


@dataclass(frozen=True, eq=False)
class Predictions:
    """One row of `scores` for each row of `dataset`. An undefined metric is NaN.

    The metrics assume that every row has a label or rating for `task`: see `select_task`.
    """

    task: LearningTask
    dataset: Dataset  # Its `skipped` includes the test files that could not be scored.
    scores: ScoreMatrix
    cpu_milliseconds: float = math.nan  # Per face, excluding detection and landmarks.
    is_out_of_bag: bool = False  # Whether some rows were scored by only a subset of the trees.
    fold_names: Mapping[Sample, str] = field(default_factory=dict)  # Of a cross-validation.

    def select_rows(self, mask: Mask) -> "Predictions":
        return replace(self, dataset=self.dataset.select_rows(mask), scores=self.scores[mask])

    def select_task(self, task: LearningTask) -> "Predictions":
        """Select the rows that have a label or rating for `task`."""
        return replace(self.select_rows(task.get_row_mask(self.dataset)), task=task)

    def average_by_file(self) -> "Predictions":
        """Replace the frames of each clip by one row with their mean scores."""
        rows_by_file = defaultdict(list)
        for row, sample in enumerate(self.dataset.samples):
            rows_by_file[sample.source if isinstance(sample.source, Path) else row].append(row)
        is_first = np.zeros(len(self.dataset), bool)
        is_first[[rows[0] for rows in rows_by_file.values()]] = True
        return replace(
            self,
            dataset=replace(self.dataset.select_rows(is_first), skipped=self.dataset.skipped),
            scores=np.array([self.scores[rows].mean(0) for rows in rows_by_file.values()]),
        )

    @property
    def predicted_labels(self) -> Labels:
        return predict_labels(self.scores, self.task.class_indices)

    @property
    def has_interval(self) -> bool:
        """Whether there are enough subjects for the interval of `estimate_recall`."""
        return len(set(self.dataset.group_keys)) >= _MIN_GROUPS_FOR_INTERVAL

    def compute_confusion(self) -> Labels:
        """Return counts with labels in rows and predictions in columns, for the task's classes."""
        indices = self.task.class_indices
        counts = compute_confusion_matrix(self.dataset.labels, self.predicted_labels)
        return counts[np.ix_(indices, indices)]

    def _get_class_indices(self, expression: Expression | None) -> list[int]:
        return [expression.class_index] if expression else self.task.class_indices

    def compute_recall(self, expression: Expression | None = None) -> float:
        """Return the recall of `expression`, or the mean recall if it is None."""
        class_indices = self._get_class_indices(expression)
        if not np.isin(self.dataset.labels, class_indices).any():
            return math.nan
        return compute_mean_recall(self.dataset.labels, self.predicted_labels, class_indices)

    def estimate_recall(self, reference: "Predictions | None" = None) -> Estimate:
        """Estimate the mean recall, or its gain over `reference`, by resampling subjects."""
        labels = self.dataset.labels
        hits = (self.predicted_labels == labels).astype(float)
        if reference:
            hits -= reference.predicted_labels == labels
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
