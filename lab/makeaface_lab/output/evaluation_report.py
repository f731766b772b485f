"""Write the report of `lab evaluate DATA` as tables, JSON or CSV."""

import json
import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from makeaface.files import SHARED_FILE_MODE, write_atomically
from makeaface_lab.console import format_counts
from makeaface_lab.datasets.csv_io import write_csv, write_csv_rows
from makeaface_lab.evaluation.summary import JsonObject
from makeaface_lab.output.tables import (
    format_decimal,
    format_percent,
    print_confusion_matrix,
    print_table,
)


def print_report(report: JsonObject, output_format: str) -> None:
    if output_format == "json":
        print(json.dumps(report, indent=1))
    elif output_format == "csv":
        rows = report["predictions"]
        write_csv_rows(sys.stdout, list(rows[0]), (row.values() for row in rows), "\n")
    else:
        _print_tables(report)


def save_report(report: JsonObject, path: Path) -> None:
    """Write the predictions to a `.csv` file, or the entire report to a `.json` file."""
    if path.suffix.lower() == ".csv":
        rows = report["predictions"]
        write_csv(path, list(rows[0]), (row.values() for row in rows))
        return
    with write_atomically(path, mode=SHARED_FILE_MODE) as temporary_path:
        temporary_path.write_text(json.dumps(report, indent=1) + "\n")


def _format_fraction(value: float | None) -> str:
    return format_percent(math.nan if value is None else value)


def _format_summary(name: str, summary: JsonObject, has_quality: bool) -> list[str]:
    recall = _format_fraction(summary["mean_recall"])
    if summary["mean_recall_low"] is not None:
        low, high = (100 * summary[key] for key in ("mean_recall_low", "mean_recall_high"))
        recall += f" ({low:.1f} to {high:.1f})"
    cells = [
        name,
        f"{summary['files']:,}",
        f"{summary['subjects']:,}" if summary["subjects"] else "-",
        _format_fraction(summary["accuracy"]),
        recall,
        _format_fraction(summary["certainty"]),
    ]
    if has_quality:
        values = [
            (summary["quality"] or {}).get(key) for key in ("mean_squared_error", "correlation")
        ]
        cells += [format_decimal(math.nan if value is None else value) for value in values]
    return cells


def _print_tables(report: JsonObject) -> None:
    metrics = report["metrics"]
    has_quality = metrics["quality"] is not None
    header = ["", "Files", "Subjects", "Accuracy", "Mean recall (95%)", "Certainty"]
    header += ["Quality error", "Quality correlation"] * has_quality
    rows = [_format_summary("all", metrics, has_quality)]
    for column, groups in report["groups"].items():
        rows += [
            _format_summary(f"{column} {value or '(empty)'}", summary, has_quality)
            for value, summary in groups.items()
        ]
    print_table(f"{report['scorer']} on {report['data']}, {report['protocol']}", header, rows)
    names = list(metrics["expressions"])
    keys = ("recall", "precision", "f1", "certainty")
    print_table(
        "By expression",
        ["", "Files", "Recall", "Precision", "F1", "Certainty"],
        [
            [name, f"{values['files']:,}", *(_format_fraction(values[key]) for key in keys)]
            for name, values in metrics["expressions"].items()
            if values["files"]
        ],
    )
    print_confusion_matrix(names, np.array(metrics["confusion_matrix"]))
    if report["left_out"]:
        print(f"\nFiles left out of these metrics: {format_counts(Counter(report['left_out']))}")
