"""Discounts an expression that the child has held since before it was requested."""

import math
from dataclasses import dataclass

import numpy as np

from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level, get_gain_threshold, get_pass_threshold
from makeaface_models.types import FloatArray, Scores

_TIME_CONSTANT_SECONDS = 0.15  # A dip of a frame or two is not a release.
_MIN_SCORE_RISE = 3.0  # A held expression that strengthens by this much counts as newly made.


@dataclass(frozen=True, eq=False)
class OnsetFilter:
    """Both arrays have shape (2, 7): a row of scores and a row of gains."""

    smoothed: FloatArray
    minimum: FloatArray  # Of `smoothed`, since the resting face or the previous attempt.

    def restart(self) -> "OnsetFilter":
        return OnsetFilter(self.smoothed, self.smoothed)

    def is_held(self, expression: Expression, scorer_name: str) -> bool:
        """Return whether the face has shown `expression` without a break."""
        return any(self._get_held_values(expression, scorer_name))

    def discount_values(
        self, expression: Expression, score: float, gain: float | None, scorer_name: str
    ) -> tuple[float, float | None]:
        """Return a frame's `score` and `gain`, less the part that has been held."""
        held_score, held_gain = self._get_held_values(expression, scorer_name)
        if held_score and score - held_score < _MIN_SCORE_RISE:
            return max(score - held_score, 0), None if gain is None else 0
        return score, None if gain is None else gain - held_gain

    def _get_held_values(self, expression: Expression, scorer_name: str) -> tuple[float, float]:
        if expression == Expression.NEUTRAL:
            return 0, 0
        score, gain = self.minimum[:, expression.class_index].tolist()
        return (
            score if score >= get_pass_threshold(Level.GENTLE, expression, scorer_name) else 0,
            gain if gain >= get_gain_threshold(expression) else 0,
        )


def update_onset_filter(
    previous: OnsetFilter | None, scores: Scores, gains: FloatArray | None, elapsed_seconds: float
) -> OnsetFilter:
    """Add one frame to `previous`, which is None before the first."""
    values = np.array([scores, np.zeros_like(scores) if gains is None else gains], np.float32)
    if previous is None:
        return OnsetFilter(values, values)
    decay = math.exp(-elapsed_seconds / _TIME_CONSTANT_SECONDS)
    smoothed = values + (previous.smoothed - values) * np.float32(decay)
    return OnsetFilter(smoothed, np.minimum(previous.minimum, smoothed))
