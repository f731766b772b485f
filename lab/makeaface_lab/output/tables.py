"""Print results as Markdown tables, which paste into a report."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tabulate import tabulate

from makeaface_lab.datasets.sample import count_subjects
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.metrics import Estimate, Labels
from makeaface_models.expressions import Expression


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = tabulate(list(rows), header, "github", disable_numparse=True)
    print(f"\n{title}\n\n{table}", flush=True)


def format_percent(fraction: float) -> str:
    return "-" if math.isnan(fraction) else f"{fraction:.1%}"


def format_decimal(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.2f}"


def format_estimate(fraction: Estimate, sign: str = "") -> str:
    """Format a fraction and its interval as percentages. `sign` is a format-spec sign option."""
    interval = f"{100 * fraction.low:{sign}.1f} to {100 * fraction.high:{sign}.1f}"
    return f"{fraction.value:{sign}.1%} ({interval})"


def format_result(result: Predictions, expression: Expression | None = None) -> str:
    """Format the task's metrics for `expression`, or their mean if it is None."""
    if result.task.is_regression:
        mse = format_decimal(result.compute_mse(expression))
        return f"{mse} / {format_decimal(result.compute_correlation(expression))}"
    return format_percent(result.compute_recall(expression))


def format_subject_count(result: Predictions) -> str:
    count = count_subjects(result.dataset.samples)
    return f"{count:,} subject{'s' * (count > 1)}" if count else "subjects not known"


def print_results(title: str, results: Mapping[str, Predictions]) -> None:
    """Print a column for each result of one task, and a row for each expression."""
    first = next(iter(results.values()))
    rows = [
        [expression or "mean", *(format_result(result, expression) for result in results.values())]
        for expression in (*first.task.expressions, None)
    ]
    metric_name = "Error / correlation" if first.task.is_regression else "Recall"
    size = f"{len(first.dataset):,} faces, {format_subject_count(first)}"
    print_table(f"{title} ({size})", [metric_name, *results], rows)


def print_install_instructions(model_path: Path) -> None:
    print(
        f'\nCopy it beside config.toml on the kiosk, and set:\n\n    scorer = "{model_path.name}"'
    )


def print_confusion_matrix(class_names: Sequence[str], counts: Labels) -> None:
    """Print the square `counts`, without the rows of the labels that do not occur."""
    rows = [[name, *row] for name, row in zip(class_names, counts, strict=True) if row.any()]
    print_table("Confusion matrix", ["Label \\ predicted", *class_names], rows)
