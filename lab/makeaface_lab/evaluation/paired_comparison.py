"""Compare scores between conditions, paired by subject."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import wilcoxon

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.metrics import ScoreMatrix
from makeaface_models.expressions import EXPRESSIONS, Expression


@dataclass(frozen=True)
class PairedComparison:
    subject_count: int  # Subjects present in every condition.
    means: list[float]  # One per condition.
    p_value: float  # Wilcoxon signed-rank test; NaN unless there are two conditions that differ.


def compare_within_subjects(
    conditions: Sequence[Dataset], scores: Sequence[ScoreMatrix]
) -> dict[Expression, PairedComparison]:
    """Compare each intended expression's score. `scores[i]` has a row per face of condition i."""
    comparisons = {}
    for expression in EXPRESSIONS:
        means_by_condition = [
            _average_by_subject(dataset, condition_scores, expression)
            for dataset, condition_scores in zip(conditions, scores, strict=True)
        ]
        subjects = sorted(set.intersection(*map(set, means_by_condition)))
        if not subjects:
            continue
        paired = np.array(
            [[means[subject] for subject in subjects] for means in means_by_condition]
        )
        can_test = len(conditions) == 2 and len(subjects) > 1 and np.ptp(paired, axis=0).any()
        p_value = wilcoxon(*paired).pvalue if can_test else math.nan
        comparisons[expression] = PairedComparison(len(subjects), paired.mean(1).tolist(), p_value)
    return comparisons


def _average_by_subject(
    dataset: Dataset, scores: ScoreMatrix, expression: Expression
) -> dict[str, float]:
    values = scores[:, expression.class_index]
    mask = np.array([sample.intended_expression == expression for sample in dataset.samples])
    mask &= ~np.isnan(values)
    return {
        subject: float(values[mask & (dataset.group_keys == subject)].mean())
        for subject in set(dataset.group_keys[mask])
    }
