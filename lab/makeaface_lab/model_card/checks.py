"""Checks of measured metrics against the fixed limits, and against the stored model card."""

import operator
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from makeaface_lab.model_card.report import Metric, ReportSection

LIMITS_PATH = Path(__file__).with_name("limits.toml")
_COMPARISONS = {"minimum": operator.ge, "maximum": operator.le}  # By table of limits.toml.
# By number format. int8 kernels round differently on other processors.
_TOLERANCES = {".1%": 0.011, ".2%": 0.0005, ".1f": 0.15, ".2f": 0.15, ".3f": 0.003}


def find_limit_violations(sections: Sequence[ReportSection]) -> list[str]:
    """Describe each limit in limits.toml that a metric violates, or that matches no metric."""
    metrics = [metric for section in sections for metric in section.metrics]
    violations = []
    for kind, limits in tomllib.loads(LIMITS_PATH.read_text("utf-8")).items():
        for prefix, limit in limits.items():
            matches = [metric for metric in metrics if metric.name.startswith(prefix)]
            if not matches:
                violations.append(f"{prefix}: not measured, but {LIMITS_PATH.name} has a {kind}")
            violations += [
                f"{metric.name}: {metric.value:.4f}, but the {kind} is {limit}"
                for metric in matches
                if not _COMPARISONS[kind](metric.value, limit)
            ]
    return violations


def find_regressions(
    sections: Sequence[ReportSection], card_sections: Sequence[ReportSection]
) -> list[str]:
    """Describe each metric that is worse than in `card_sections`, or is on one side only."""
    metrics = _index_metrics(sections)
    card_metrics = _index_metrics(card_sections)
    regressions = [
        f"{metric.name}: on the card, but not measured"
        for key, metric in card_metrics.items()
        if key not in metrics
    ]
    for key, metric in metrics.items():
        if key not in card_metrics:
            regressions.append(f"{metric.name}: measured, but not on the card")
            continue
        card_value = card_metrics[key].value
        sign = 1 if metric.direction == "higher" else -1
        if not sign * (card_value - metric.value) <= _TOLERANCES[metric.number_format]:
            measured_value = f"{metric.value:{metric.number_format}}"
            regressions.append(f"{metric.name}: {measured_value}, but the card has {card_value}")
    return regressions


def _index_metrics(sections: Sequence[ReportSection]) -> dict[str, Metric]:
    """Key the metrics by their names without the sample counts, which vary with the result."""
    return {
        re.sub(r"[\d,]+ ", "", metric.name): metric
        for section in sections
        for metric in section.metrics
    }
