"""Per-file predictions on a data set, and the metrics that `lab evaluate` computes from them."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from makeaface_lab.datasets.dataset import Dataset, SkippedSample
from makeaface_lab.datasets.sample import Sample, get_column_values, get_majority_expression
from makeaface_lab.evaluation.tasks import EvaluationResult, LearningTask
from makeaface_lab.metrics import Estimate, Mask, ScoreMatrix, compute_confusion_matrix
from makeaface_models.expressions import EXPRESSIONS, Expression

JsonObject = dict[str, Any]
_MIN_GROUPS_FOR_INTERVAL = 3


@dataclass(frozen=True, eq=False)
class Predictions:
    """One row per scored file. A clip's scores are the mean over its frames."""

    dataset: Dataset
    scores: ScoreMatrix
    folds: Sequence[str]  # Empty strings without cross-validation.
    expressions: tuple[Expression, ...]  # The classes among which the prediction is made.
    learned_expressions: tuple[Expression, ...]  # The scores of any other class are undefined.

    def select_result(self, task: LearningTask, mask: Mask | None = None) -> EvaluationResult:
        """Select the rows within `mask` that have a label or rating for `task`."""
        rows = task.get_row_mask(self.dataset) & (True if mask is None else mask)
        return EvaluationResult(task, self.dataset.select_rows(rows), self.scores[rows])


def average_by_file(dataset: Dataset, scores: ScoreMatrix) -> tuple[Mask, ScoreMatrix]:
    """Return the mask of each file's first row, and the files' mean scores in the same order."""
    rows_by_file = defaultdict(list)
    for row, sample in enumerate(dataset.samples):
        rows_by_file[sample.source if isinstance(sample.source, Path) else row].append(row)
    is_first = np.zeros(len(dataset), bool)
    is_first[[rows[0] for rows in rows_by_file.values()]] = True
    return is_first, np.array([scores[rows].mean(0) for rows in rows_by_file.values()])


def _to_json_number(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 4)


def _compute_ratio(numerator: float, denominator: float) -> float | None:
    return _to_json_number(numerator / denominator) if denominator else None


def summarize_predictions(predictions: Predictions, mask: Mask | None = None) -> JsonObject:
    """Compute the metrics of the rows in `mask`. An undefined metric is None."""
    labeled = predictions.select_result(LearningTask(predictions.expressions), mask)
    rated = predictions.select_result(LearningTask(predictions.expressions, True), mask)
    indices = labeled.task.class_indices
    confusion = compute_confusion_matrix(labeled.dataset.labels, labeled.predictions)
    confusion = confusion[np.ix_(indices, indices)]
    has_interval = len(set(labeled.dataset.group_keys)) >= _MIN_GROUPS_FOR_INTERVAL
    recall = labeled.estimate_recall() if has_interval else Estimate(*[math.nan] * 3)
    by_expression = {
        str(expression): {
            "files": int(confusion[index].sum()),
            "recall": _compute_ratio(confusion[index, index], confusion[index].sum()),
            "precision": _compute_ratio(confusion[index, index], confusion[:, index].sum()),
            "f1": _compute_ratio(
                2 * confusion[index, index], confusion[index].sum() + confusion[:, index].sum()
            ),
            "certainty": _to_json_number(labeled.compute_certainty(expression)),
        }
        for index, expression in enumerate(predictions.expressions)
    }
    return {
        "files": len(labeled.dataset),
        "subjects": len({sample.group_key for sample in labeled.dataset.samples if sample.subject})
        or None,
        "accuracy": _compute_ratio(confusion.trace(), confusion.sum()),
        "mean_recall": _to_json_number(labeled.compute_recall()),
        "mean_recall_low": _to_json_number(recall.low),
        "mean_recall_high": _to_json_number(recall.high),
        "certainty": _to_json_number(labeled.compute_certainty()),
        "expressions": by_expression,
        "confusion_matrix": confusion.tolist(),
        "quality": _summarize_quality(rated),
    }


def _summarize_quality(result: EvaluationResult) -> JsonObject | None:
    if not len(result.dataset):
        return None
    return {
        "files": len(result.dataset),
        "mean_squared_error": _to_json_number(result.compute_mse()),
        "correlation": _to_json_number(result.compute_correlation()),
    }


def summarize_groups(predictions: Predictions, column: str) -> dict[str, JsonObject]:
    values = get_column_values(predictions.dataset.samples, column)
    return {
        value: summarize_predictions(predictions, values == value)
        for value in np.unique(values).tolist()
    }


def build_prediction_rows(
    predictions: Predictions, skipped: Sequence[SkippedSample], root: Path, columns: Sequence[str]
) -> list[JsonObject]:
    """Return one flat dictionary per file, the scored files first.

    Paths are relative to `root`. The manifest's `columns` follow the scores.
    """
    rows = []
    task = LearningTask(predictions.expressions)
    labels = EvaluationResult(task, predictions.dataset, predictions.scores).predictions
    for sample, scores, label, fold in zip(
        predictions.dataset.samples, predictions.scores, labels, predictions.folds, strict=True
    ):
        row = _build_row(sample, "ok", root) | {"fold": fold or None}
        row["prediction"] = str(EXPRESSIONS[label])
        for expression in predictions.learned_expressions:
            row[str(expression)] = _to_json_number(scores[expression.class_index])
        rows.append(row)
    rows += [_build_row(item.sample, item.reason, root) for item in skipped]
    samples = [*predictions.dataset.samples, *(item.sample for item in skipped)]
    for column in columns:
        for row, value in zip(rows, get_column_values(samples, column).tolist(), strict=True):
            row.setdefault(column, value or None)
    return rows


def _build_row(sample: Sample, status: str, root: Path) -> JsonObject:
    if isinstance(sample.source, Path):
        name = Path(os.path.relpath(sample.source, root)).as_posix()
    else:
        name = f"row {sample.attributes['row']}"
    label = get_majority_expression(sample.votes)
    return {
        "file": name,
        "subject": sample.subject or None,
        "split": sample.split if sample.is_labeled else None,
        "fold": None,
        "status": status,
        "label": str(label or ("" if sample.is_labeled else sample.other_label)) or None,
        "prediction": None,
        **dict.fromkeys(map(str, EXPRESSIONS)),
    }
