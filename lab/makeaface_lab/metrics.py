"""Metrics shared by every evaluation in the lab."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS

Labels = NDArray[np.int64]  # Indices into EXPRESSIONS.
ScoreMatrix = NDArray[np.float32]  # Shape (n, 7): scores from 0 to 10, or vote fractions.
Mask = NDArray[np.bool_]

UNCLEAR_LABEL = -1
MAJORITY_FRACTION = 0.55  # Exceeded by 6 of 10 votes, and not by an even blend.
_BOOTSTRAP_RESAMPLE_COUNT = 1000
_HIGH_SCORE = 5


@dataclass(frozen=True)
class Estimate:
    """A point estimate and its 95% confidence interval."""

    value: float
    low: float
    high: float


def get_majority_labels(votes: ScoreMatrix) -> Labels:
    """Return each row's class with more than MAJORITY_FRACTION of the votes, or UNCLEAR_LABEL."""
    return np.where(votes.max(1) > MAJORITY_FRACTION, votes.argmax(1), UNCLEAR_LABEL)


def predict_labels(scores: ScoreMatrix, class_indices: Sequence[int]) -> Labels:
    """Return each row's highest-scoring class among `class_indices`."""
    predictions: Labels = np.asarray(class_indices)[scores[:, class_indices].argmax(1)]
    return predictions


def compute_mean_recall(
    targets: Labels, predictions: Labels, class_indices: Sequence[int]
) -> float:
    """Average the recall over those of `class_indices` that occur in `targets`."""
    recalls = [
        (predictions[targets == class_index] == class_index).mean()
        for class_index in class_indices
        if class_index in targets
    ]
    return float(np.mean(recalls))


def compute_confusion_matrix(
    targets: Labels, predictions: Labels, class_count: int = len(EXPRESSIONS)
) -> Labels:
    """Return counts with a row for each target class and a column for each predicted class."""
    counts = np.bincount(targets * class_count + predictions, minlength=class_count**2)
    return counts.reshape(class_count, class_count)


def compute_correlation(first: ScoreMatrix, second: ScoreMatrix) -> float:
    """Return the Pearson correlation of two vectors."""
    return float(np.corrcoef(first, second)[0, 1])


def compute_vote_metrics(scores: ScoreMatrix, votes: ScoreMatrix) -> dict[str, float]:
    """Compute the model card's metrics for `scores` (0 to 10) against vote fractions (0 to 1)."""
    targets = get_majority_labels(votes)
    class_indices = [expression.class_index for expression in DEFAULT_EXPRESSIONS]
    predictions = predict_labels(scores, class_indices)
    return {
        "accuracy": float((scores.argmax(1) == targets)[targets != UNCLEAR_LABEL].mean()),
        "mean recall": compute_mean_recall(targets, predictions, class_indices),
        "worst mean score": min(
            float(scores[targets == index, index].mean()) for index in class_indices
        ),
        "worst correlation": min(
            compute_correlation(scores[:, index], votes[:, index]) for index in class_indices
        ),
    }


def compute_overshoot(scores: ScoreMatrix, votes: ScoreMatrix) -> float:
    """Return the mean amount by which scores of 5 or more exceed the votes out of ten."""
    is_high = scores >= _HIGH_SCORE
    return float((scores[is_high] - votes[is_high] * 10).mean())


def estimate_proportion(success_count: int, trial_count: int) -> Estimate:
    """Estimate a proportion with its Wilson score interval."""
    from scipy.stats import binomtest  # Deferred: scipy.stats takes about 0.5 s to import.

    interval = binomtest(success_count, trial_count).proportion_ci(method="wilson")
    return Estimate(success_count / trial_count, float(interval.low), float(interval.high))


def estimate_by_bootstrap(compute_metric: Callable[[Labels], float], row_count: int) -> Estimate:
    """Estimate a metric of row indices, with the percentile interval of 1,000 seeded resamples."""
    rng = np.random.default_rng(0)
    resamples = rng.integers(row_count, size=(_BOOTSTRAP_RESAMPLE_COUNT, row_count))
    low, high = np.nanpercentile([compute_metric(rows) for rows in resamples], [2.5, 97.5])
    return Estimate(compute_metric(np.arange(row_count)), float(low), float(high))
