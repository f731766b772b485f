"""The metrics and per-file rows of `lab evaluate`, as JSON values."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from makeaface_lab.datasets.dataset import count_skip_reasons
from makeaface_lab.datasets.sample import (
    Sample,
    count_subjects,
    get_column_values,
    get_majority_expression,
)
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.metrics import Estimate
from makeaface_models.expressions import EXPRESSIONS, Expression

JsonObject = dict[str, Any]


def summarize_predictions(
    predictions: Predictions, learned: Sequence[Expression], root: Path, columns: Sequence[str]
) -> JsonObject:
    """Return the keys `metrics`, `groups`, `left_out` and `predictions`. A clip counts once.

    Args:
        learned: The expressions that get a score; those of any other are undefined.
        root: The directory that the file names are relative to.
        columns: The manifest's columns to group by.
    """
    predictions = predictions.average_by_file()
    rows = _build_rows(predictions, learned, root, columns)
    left_out = count_skip_reasons(predictions.dataset.skipped) + Counter(
        f"labelled {row['label']}, which is not predicted" if row["label"] else "blend or unclear"
        for row in rows
        if row["prediction"] and row["label"] not in predictions.task.expressions
    )
    return {
        "metrics": _summarize_metrics(predictions),
        "groups": {column: _summarize_groups(predictions, column) for column in columns},
        "left_out": dict(left_out),
        "predictions": rows,
    }


def _to_json_number(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 4)


def _compute_ratio(numerator: float, denominator: float) -> float | None:
    return _to_json_number(numerator / denominator) if denominator else None


def _summarize_metrics(predictions: Predictions) -> JsonObject:
    """An undefined metric is None."""
    expressions = predictions.task.expressions
    labeled = predictions.select_task(LearningTask(expressions))
    rated = predictions.select_task(LearningTask(expressions, is_regression=True))
    confusion = labeled.compute_confusion()
    recall = labeled.estimate_recall() if labeled.has_interval else Estimate(*[math.nan] * 3)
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
        for index, expression in enumerate(expressions)
    }
    return {
        "files": len(labeled.dataset),
        "subjects": count_subjects(labeled.dataset.samples) or None,
        "accuracy": _compute_ratio(confusion.trace(), confusion.sum()),
        "mean_recall": _to_json_number(labeled.compute_recall()),
        "mean_recall_low": _to_json_number(recall.low),
        "mean_recall_high": _to_json_number(recall.high),
        "certainty": _to_json_number(labeled.compute_certainty()),
        "expressions": by_expression,
        "confusion_matrix": confusion.tolist(),
        "quality": _summarize_quality(rated),
    }


def _summarize_quality(result: Predictions) -> JsonObject | None:
    if not len(result.dataset):
        return None
    return {
        "files": len(result.dataset),
        "mean_squared_error": _to_json_number(result.compute_mse()),
        "correlation": _to_json_number(result.compute_correlation()),
    }


def _summarize_groups(predictions: Predictions, column: str) -> dict[str, JsonObject]:
    values = get_column_values(predictions.dataset.samples, column)
    return {
        value: _summarize_metrics(predictions.select_rows(values == value))
        for value in np.unique(values).tolist()
    }


def _build_rows(
    predictions: Predictions, learned: Sequence[Expression], root: Path, columns: Sequence[str]
) -> list[JsonObject]:
    """Return one flat dictionary per file, the scored files first."""
    rows = []
    skipped = predictions.dataset.skipped
    for sample, scores, label in zip(
        predictions.dataset.samples, predictions.scores, predictions.predicted_labels, strict=True
    ):
        row = _build_row(sample, "ok", root) | {"fold": predictions.fold_names.get(sample) or None}
        row["prediction"] = str(EXPRESSIONS[label])
        for expression in learned:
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
