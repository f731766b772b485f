"""Scores compared with FER+'s ten votes per face: accuracy, calibration and pass rates."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from makeaface_lab.datasets.ferplus import load_child_row_indices, load_ferplus
from makeaface_lab.datasets.sample import HeldOutSplit
from makeaface_lab.metrics import (
    UNCLEAR_LABEL,
    Estimate,
    ScoreMatrix,
    compute_confusion_matrix,
    compute_vote_metrics,
    estimate_by_bootstrap,
    get_majority_labels,
)
from makeaface_lab.model_card.report import (
    Metric,
    ReportSection,
    estimate_fraction,
    estimate_mean,
    format_with_interval,
)
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scoring.levels import Level, get_pass_threshold
from makeaface_models.types import MAX_SCORE

_MIN_CALIBRATION_BIN_COUNT = 5


@dataclass(frozen=True, eq=False)
class FerPlusPredictions:
    scores: ScoreMatrix
    votes: ScoreMatrix  # Fractions of the ten raters.
    is_child: NDArray[np.bool_]

    def estimate_metric(self, name: str, *, is_children_only: bool = False) -> Estimate:
        """Bootstrap the entry `name` of `compute_vote_metrics`."""
        scores = self.scores[self.is_child] if is_children_only else self.scores
        votes = self.votes[self.is_child] if is_children_only else self.votes
        return estimate_by_bootstrap(
            lambda indices: compute_vote_metrics(scores[indices], votes[indices])[name], len(scores)
        )


@cache
def score_ferplus(
    pipeline: FacePipeline, directory: Path, split: HeldOutSplit
) -> FerPlusPredictions:
    ferplus = load_ferplus(directory, split)
    scores = np.array([pipeline.process_crop(image).scores for image in ferplus.images])
    is_child = np.isin(ferplus.row_indices, load_child_row_indices(directory, split))
    return FerPlusPredictions(scores, ferplus.votes, is_child)


def measure_agreement(predictions: FerPlusPredictions) -> list[Metric]:
    is_clear = get_majority_labels(predictions.votes) != UNCLEAR_LABEL
    estimate_metric = predictions.estimate_metric
    return [
        Metric(
            f"Accuracy, 7 expressions, {is_clear.sum():,} clear FER+ faces",
            estimate_metric("accuracy"),
            ".1%",
            "93%",
        ),
        Metric("Mean recall, default four", estimate_metric("mean recall"), ".1%", "91%"),
        Metric(
            f"The same on {(is_clear & predictions.is_child).sum()} children",
            estimate_metric("mean recall", is_children_only=True),
            ".1%",
            "88%",
        ),
        Metric(
            "Mean score of children's clear faces, worst of the four",
            estimate_metric("worst mean score", is_children_only=True),
            ".2f",
            "6.5",
        ),
        Metric(
            f"Correlation with the votes, {len(is_clear):,} faces, worst of the four",
            estimate_metric("worst correlation"),
            ".3f",
            "0.86",
        ),
    ]


def measure_confusion(predictions: FerPlusPredictions) -> ReportSection:
    labels = get_majority_labels(predictions.votes)
    is_clear = labels != UNCLEAR_LABEL
    counts = compute_confusion_matrix(labels[is_clear], predictions.scores.argmax(1)[is_clear])
    rows = [[name, *row] for name, row in zip(EXPRESSIONS, counts.tolist(), strict=True)]
    header = ["People said", *EXPRESSIONS]
    return ReportSection("Confusion on clear faces", header=header, rows=rows)


def measure_calibration(predictions: FerPlusPredictions) -> ReportSection:
    vote_counts = predictions.votes * MAX_SCORE
    votes_near_seven = estimate_mean(vote_counts[abs(predictions.scores - 7) <= 0.5])
    metrics = [Metric("Votes for faces scored 6.5 to 7.5", votes_near_seven, ".2f", "about 7")]
    for expression in EXPRESSIONS:
        scores = predictions.scores[:, expression.class_index]
        is_high = scores >= 5
        if is_high.any():
            name = f"Score less votes, {is_high.sum()} {expression} scores of 5 or more"
            bias = estimate_mean(scores[is_high] - vote_counts[is_high, expression.class_index])
            metrics.append(Metric(name, bias, ".2f", "at most 0.7", "lower"))
    return ReportSection("Calibration", metrics)


def measure_pass_rates(predictions: FerPlusPredictions, scorer_name: str) -> ReportSection:
    labels = get_majority_labels(predictions.votes)
    levels = [level for level in Level if level is not Level.BEGINNER]
    rows = []
    for expression in EXPRESSIONS:
        class_index = expression.class_index
        thresholds = {level: get_pass_threshold(level, expression, scorer_name) for level in levels}
        is_passed = predictions.scores[:, class_index] >= thresholds[Level.USUAL]
        true_pass_rate = estimate_fraction(is_passed[labels == class_index])
        false_pass_rate = is_passed[~np.isin(labels, (class_index, UNCLEAR_LABEL))].mean()
        rates = format_with_interval(true_pass_rate, ".0%"), f"{false_pass_rate:.1%}"
        rows.append([expression, *thresholds.values(), *rates])
    header = ["Expression", *levels, "Its clear faces that pass at usual", "Other clear faces"]
    return ReportSection("Levels", header=header, rows=rows)


def plot_calibration(predictions: FerPlusPredictions, output_path: Path) -> None:
    """Plot mean votes against mean score in bins of one point, for the default expressions."""
    figure = Figure(figsize=(11, 3.1), layout="constrained")
    all_axes = figure.subplots(1, len(DEFAULT_EXPRESSIONS), sharey=True)
    for expression, axes in zip(DEFAULT_EXPRESSIONS, all_axes, strict=True):
        scores = predictions.scores[:, expression.class_index]
        votes = predictions.votes[:, expression.class_index] * MAX_SCORE
        masks = [scores.astype(int) == lower_bound for lower_bound in range(MAX_SCORE)]
        masks = [mask for mask in masks if mask.sum() >= _MIN_CALIBRATION_BIN_COUNT]
        mean_scores = [scores[mask].mean() for mask in masks]
        mean_votes = [votes[mask].mean() for mask in masks]
        errors = [1.96 * votes[mask].std() / mask.sum() ** 0.5 for mask in masks]
        axes.plot([0, MAX_SCORE], [0, MAX_SCORE], color="#999999", linewidth=1)
        axes.errorbar(mean_scores, mean_votes, errors, marker="o", markersize=4, color="#1b6ca8")
        axes.set(title=expression, xlabel="Score", aspect="equal", xticks=range(0, 11, 2))
    figure.axes[0].set_ylabel("People who agree, of ten")
    figure.savefig(output_path, dpi=90, bbox_inches="tight")
