"""Difficulty levels, and the score or baseline gain that passes each."""

import json
import math
from enum import StrEnum
from functools import cache

from makeaface_models.expressions import Expression
from makeaface_models.paths import LEVELS_PATH

_Thresholds = dict[str, dict[str, dict[str, float]]]  # By scorer name, level and expression.

# In log-odds. Neutral passes by staying near its baseline. Chosen on the `acted` clips, where
# speech raises happy most.
_GAIN_THRESHOLDS = dict.fromkeys(Expression, 1.0) | {
    Expression.NEUTRAL: -0.6,
    Expression.HAPPY: 1.2,
    Expression.SAD: 0.7,
    Expression.ANGRY: 0.7,
}


class Level(StrEnum):
    """In ascending order of difficulty."""

    BEGINNER = "beginner"  # Passed by baseline gain, or by a score that passes GENTLE.
    GENTLE = "gentle"
    USUAL = "usual"
    TRICKY = "tricky"


def get_pass_threshold(level: Level, expression: Expression, scorer_name: str = "network") -> float:
    """Return the lowest passing score. A custom scorer uses the shipped network's thresholds."""
    thresholds = _load_thresholds()
    score_level = Level.GENTLE if level == Level.BEGINNER else level
    return thresholds.get(scorer_name, thresholds["network"])[score_level][expression]


def get_gain_threshold(expression: Expression) -> float:
    """Return the lowest gain that passes BEGINNER."""
    return _GAIN_THRESHOLDS[expression]


def compute_pass_fraction(
    level: Level,
    expression: Expression,
    score: float,
    gain: float | None,
    scorer_name: str = "network",
) -> float:
    """Return the progress toward `level`: 0 for none, and 1 or more exactly when it is passed.

    `score` has the baseline subtracted. `gain` is None if there is no baseline.
    """
    score_fraction = score / get_pass_threshold(level, expression, scorer_name)
    if gain is None:
        return score_fraction
    threshold = get_gain_threshold(expression)
    gain_fraction = gain / threshold if threshold > 0 else math.exp(gain - threshold)
    if expression == Expression.SURPRISED:  # A mouth that opens in speech can reach any score.
        score_fraction = min(score_fraction, max(gain_fraction, 0))
    return max(score_fraction, gain_fraction) if level == Level.BEGINNER else score_fraction


def is_level_passed(
    level: Level,
    expression: Expression,
    score: float,
    gain: float | None,
    scorer_name: str = "network",
) -> bool:
    return compute_pass_fraction(level, expression, score, gain, scorer_name) >= 1


def get_passed_level(
    expression: Expression, score: float, gain: float | None, scorer_name: str = "network"
) -> Level | None:
    """Return the highest level that `score` and `gain` pass, or None."""
    for level in reversed(Level):
        if is_level_passed(level, expression, score, gain, scorer_name):
            return level
    return None


@cache
def _load_thresholds() -> _Thresholds:
    thresholds: _Thresholds = json.loads(LEVELS_PATH.read_bytes())
    return thresholds
