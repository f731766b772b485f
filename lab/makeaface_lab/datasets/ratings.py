"""Raters' responses, and their effect on the labels of a data set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from makeaface_lab.datasets.sample import Sample, compute_vote_fractions
from makeaface_models.expressions import EXPRESSIONS, Expression

UNDECIDED = "undecided"


@dataclass(frozen=True)
class Rating:
    """One rater's response to one file."""

    label: Expression | None  # None means undecided, or `other_label`.
    quality: float | None = None  # JEMImE's scale from 0 to 10, for `label`.
    other_label: str = ""  # A label outside the seven expressions, such as "contempt".

    def get_quality(self, expression: Expression) -> float:
        """Return the quality as `expression`: 0 (not recognized) unless it is the label."""
        return (self.quality or 0) if self.label == expression else 0


RatingsByRater = dict[str, dict[Path, Rating]]


def group_ratings_by_file(ratings_by_rater: RatingsByRater) -> dict[Path, list[Rating]]:
    ratings_by_file = defaultdict(list)
    for ratings in ratings_by_rater.values():
        for path, rating in ratings.items():
            ratings_by_file[path].append(rating)
    return dict(ratings_by_file)


def get_majority_label(ratings: Sequence[Rating]) -> Expression | None:
    """Return the label that more than half of `ratings` give, if any."""
    labels = [rating.label for rating in ratings]
    return next((label for label in labels if 2 * labels.count(label) > len(labels)), None)


def apply_ratings(samples: Sequence[Sample], ratings_by_rater: RatingsByRater) -> list[Sample]:
    """Replace the label of every rated sample with the raters' votes and mean quality."""
    ratings_by_file = group_ratings_by_file(ratings_by_rater)
    return [
        _replace_label(sample, ratings_by_file[sample.source])
        if isinstance(sample.source, Path) and sample.source in ratings_by_file
        else sample
        for sample in samples
    ]


def _replace_label(sample: Sample, ratings: Sequence[Rating]) -> Sample:
    labels = [rating.label for rating in ratings if rating.label]
    qualities = [
        [rating.get_quality(expression) for expression in EXPRESSIONS]
        for rating in ratings
        if rating.quality is not None
    ]
    quality = np.asarray(np.mean(qualities, 0), np.float32) if qualities else sample.quality
    return replace(
        sample,
        votes=compute_vote_fractions(labels) * np.float32(len(labels) / len(ratings)),
        quality=None if all(rating.other_label for rating in ratings) else quality,
        target=sample.intended_expression,
        other_label=next(filter(None, (rating.other_label for rating in ratings)), ""),
    )
