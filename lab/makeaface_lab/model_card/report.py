"""Evaluation results, and their Markdown and JSON forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from tabulate import tabulate

from makeaface_lab.metrics import Estimate, estimate_by_bootstrap, estimate_proportion

NumberFormat = Literal[".1%", ".2%", ".1f", ".2f", ".3f"]
_JSON_DECIMALS = 6


@dataclass(frozen=True)
class Metric:
    name: str
    estimate: Estimate | float
    number_format: NumberFormat
    target: str = ""
    direction: Literal["higher", "lower"] = "higher"  # Which values are better.

    @property
    def value(self) -> float:
        return self.estimate.value if isinstance(self.estimate, Estimate) else self.estimate

    def format_row(self) -> list[str]:
        interval = ""
        if isinstance(self.estimate, Estimate):
            interval = _format_interval(self.estimate, self.number_format)
        return [self.name, f"{self.value:{self.number_format}}", interval, self.target]

    def to_json(self) -> dict[str, Any]:
        estimate = self.estimate
        interval = [estimate.low, estimate.high] if isinstance(estimate, Estimate) else []
        return {
            "name": self.name,
            "value": round(float(self.value), _JSON_DECIMALS),
            "interval": [round(float(bound), _JSON_DECIMALS) for bound in interval],
            "format": self.number_format,
            "target": self.target,
            "better": self.direction,
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Metric":
        value = record["value"]
        estimate = Estimate(value, *record["interval"]) if record["interval"] else value
        return cls(record["name"], estimate, record["format"], record["target"], record["better"])


@dataclass(frozen=True)
class ReportSection:
    """Either `metrics`, which CI checks for regressions, or a plain table of `rows`."""

    title: str
    metrics: Sequence[Metric] = ()
    header: Sequence[str] = ("Measure", "Result", "95% interval", "Target")
    rows: Sequence[Sequence[object]] = ()

    def to_markdown(self) -> str:
        rows = [*self.rows, *(metric.format_row() for metric in self.metrics)]
        table = tabulate(rows, self.header, tablefmt="github", disable_numparse=True)
        return f"### {self.title}\n\n{table}\n"

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "header": list(self.header),
            "metrics": [metric.to_json() for metric in self.metrics],
            "rows": [[str(cell) for cell in row] for row in self.rows],
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "ReportSection":
        metrics = [Metric.from_json(metric) for metric in record["metrics"]]
        return cls(record["title"], metrics, record["header"], record["rows"])


def estimate_mean(values: ArrayLike) -> Estimate:
    samples = np.asarray(values, float)
    return estimate_by_bootstrap(lambda indices: float(samples[indices].mean()), len(samples))


def estimate_fraction(outcomes: ArrayLike) -> Estimate:
    """Estimate the fraction of boolean `outcomes` that are true."""
    flags = np.asarray(outcomes, bool)
    return estimate_proportion(int(flags.sum()), len(flags))


def format_with_interval(estimate: Estimate, number_format: str) -> str:
    return f"{estimate.value:{number_format}} ({_format_interval(estimate, number_format)})"


def _format_interval(estimate: Estimate, number_format: str) -> str:
    return f"{estimate.low:{number_format}} to {estimate.high:{number_format}}"
