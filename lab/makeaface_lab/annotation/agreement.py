"""Inter-rater agreement, and the raters' agreement with the intended expression."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from makeaface_lab.datasets.ratings import (
    UNDECIDED,
    Rating,
    RatingsByRater,
    get_majority_label,
    group_ratings_by_file,
)
from makeaface_lab.metrics import Labels, compute_confusion_matrix
from makeaface_models.expressions import EXPRESSIONS, Expression

CATEGORIES = (*EXPRESSIONS, UNDECIDED)


@dataclass(frozen=True, eq=False)
class Agreement:
    """Agreement statistics. A statistic that the ratings leave undefined is NaN."""

    intended_confusion: Labels  # Rows: the intended expression. Columns: CATEGORIES.
    pairwise_confusions: dict[tuple[str, str], Labels]  # Rows: first rater. Columns: second.
    fleiss_kappa: float
    icc_file_count: int  # Files rated by every rater who gave qualities.
    icc_single: float
    icc_mean: float


def compute_cohen_kappa(confusion: Labels) -> float:
    expected = float(confusion.sum(0) @ confusion.sum(1) / confusion.sum() ** 2)
    return _correct_for_chance(float(confusion.trace() / confusion.sum()), expected)


def compute_fleiss_kappa(counts: Labels) -> float:
    """Compute kappa from counts of shape (files, categories). The rater count may vary by file."""
    counts = counts[counts.sum(1) > 1]
    if not len(counts):
        return math.nan
    rater_counts = counts.sum(1)
    observed = ((counts * (counts - 1)).sum(1) / (rater_counts * (rater_counts - 1))).mean()
    expected = ((counts.sum(0) / counts.sum()) ** 2).sum()
    return _correct_for_chance(float(observed), float(expected))


def _correct_for_chance(observed: float, expected: float) -> float:
    return (observed - expected) / (1 - expected) if expected < 1 else math.nan


def compute_icc(ratings: NDArray[np.float64]) -> tuple[float, float]:
    """Return Shrout and Fleiss's ICC(2,1) and ICC(2,k) for `ratings` of shape (files, raters)."""
    file_count, rater_count = ratings.shape
    if min(file_count, rater_count) < 2 or np.ptp(ratings) == 0:
        return math.nan, math.nan
    file_mean_square = rater_count * ratings.mean(1).var(ddof=1)
    rater_mean_square = file_count * ratings.mean(0).var(ddof=1)
    residuals = ratings - ratings.mean(0) - ratings.mean(1, keepdims=True) + ratings.mean()
    error_mean_square = (residuals**2).sum() / ((file_count - 1) * (rater_count - 1))
    rater_variance = (rater_mean_square - error_mean_square) / file_count
    denominators = (
        file_mean_square + (rater_count - 1) * error_mean_square + rater_count * rater_variance,
        file_mean_square + rater_variance,
    )
    icc_single, icc_mean = (
        float((file_mean_square - error_mean_square) / denominator) if denominator > 0 else math.nan
        for denominator in denominators
    )
    return icc_single, icc_mean


def _get_category_index(rating: Rating) -> int:
    return CATEGORIES.index(rating.label or UNDECIDED)


def _count_index_pairs(index_pairs: list[tuple[int, int]]) -> Labels:
    rows, columns = np.array(index_pairs, np.int64).reshape(-1, 2).T
    return compute_confusion_matrix(rows, columns, len(CATEGORIES))


def _compute_pairwise_confusions(ratings_by_rater: RatingsByRater) -> dict[tuple[str, str], Labels]:
    confusions = {}
    for (first_rater, first), (second_rater, second) in combinations(ratings_by_rater.items(), 2):
        index_pairs = [
            (_get_category_index(first[path]), _get_category_index(second[path]))
            for path in first.keys() & second.keys()
        ]
        if index_pairs:
            confusions[first_rater, second_rater] = _count_index_pairs(index_pairs)
    return confusions


def _build_quality_matrix(
    ratings_by_rater: RatingsByRater, intended_expressions: Mapping[Path, Expression | None]
) -> NDArray[np.float64]:
    """Return shape (files, raters): quality as the intended expression, or else the majority's."""
    quality_raters = [
        with_quality
        for ratings in ratings_by_rater.values()
        if (
            with_quality := {
                path: rating for path, rating in ratings.items() if rating.quality is not None
            }
        )
    ]
    qualities = [
        [rater[path].get_quality(expression) for rater in quality_raters]
        for path, ratings in group_ratings_by_file(ratings_by_rater).items()
        if quality_raters and all(path in rater for rater in quality_raters)
        if (expression := intended_expressions.get(path) or get_majority_label(ratings))
    ]
    return np.array(qualities, float).reshape(len(qualities), len(quality_raters))


def compute_agreement(
    ratings_by_rater: RatingsByRater, intended_expressions: Mapping[Path, Expression | None]
) -> Agreement:
    ratings_by_file = group_ratings_by_file(ratings_by_rater)
    intended_pairs = [
        (expression.class_index, _get_category_index(rating))
        for path, ratings in ratings_by_file.items()
        if (expression := intended_expressions.get(path))
        for rating in ratings
    ]
    category_counts = [
        np.bincount(list(map(_get_category_index, ratings)), minlength=len(CATEGORIES))
        for ratings in ratings_by_file.values()
    ]
    qualities = _build_quality_matrix(ratings_by_rater, intended_expressions)
    return Agreement(
        _count_index_pairs(intended_pairs),
        _compute_pairwise_confusions(ratings_by_rater),
        compute_fleiss_kappa(np.array(category_counts).reshape(-1, len(CATEGORIES))),
        len(qualities),
        *compute_icc(qualities),
    )
