"""The view model of a pupil's report. Every figure comes from one PupilProgress."""

import datetime
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from makeaface.domain.classroom import PupilProgress
from makeaface.domain.goals import GoalStatus
from makeaface.domain.progress import DayProgress, Period
from makeaface.domain.records import PromptLevel
from makeaface.locales import Translator
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import get_gain_threshold

_MAX_BAR_COUNT = 8
_MAX_GOAL_ROW_COUNT = 7  # So that the report fits on two pages.
_MAX_LOW_SCORE = 3.0  # The lowest pass mark. Below it, gain says more than the score does.
_OPTIONAL_NAMES = ("unrecorded", "by_teacher")  # The key lists these parts only if a bar has them.

_DayKey = tuple[datetime.date, str]  # A day of practice, and the model that scored it.


@dataclass(frozen=True)
class DayBin:
    """Consecutive days of practice under one model. It is one bar of each chart."""

    days: frozenset[_DayKey]
    label: str
    is_model_changed: bool


@dataclass(frozen=True)
class FaceRow:
    target: Expression
    # For each bin, (help, fraction of its trials) from least help to "not_yet".
    bars: list[list[tuple[str, float]]]
    scores: list[float]  # In the first and last bar with a score; one value if there is one bar.
    gains: list[float]  # Likewise; empty unless one of `scores` is low.


@dataclass(frozen=True)
class PupilView:
    period: str
    goals: list[GoalStatus]
    hidden_goal_count: int
    day_bins: list[DayBin]
    rows: list[FaceRow]
    help_names: list[str]
    model_change_dates: list[str]
    has_untrusted_date: bool
    assessed_targets: list[Expression]
    gain_threshold: float


def build_pupil_view(progress: PupilProgress, period: Period, translator: Translator) -> PupilView:
    days = sorted(
        (day for days in progress.days.values() for day in days), key=lambda day: day.date
    )
    day_bins = _partition_days(days, translator)
    rows = [_build_row(target, days, day_bins) for target, days in progress.days.items()]
    used_names = {name for row in rows for bar in row.bars for name, _ in bar}
    # Open goals come first, then the latest of those that were met and followed.
    goals = list(reversed(progress.goals))
    goals.sort(key=lambda status: status.goal.is_closed)
    visible_goals = [status for status in progress.goals if status in goals[:_MAX_GOAL_ROW_COUNT]]
    assessed_targets = {target for result in progress.assessments for target, _ in result.summaries}
    return PupilView(
        period=_format_period(days, period, progress.round_count, translator),
        goals=visible_goals,
        hidden_goal_count=len(goals) - len(visible_goals),
        day_bins=day_bins,
        rows=rows,
        help_names=[*PromptLevel, *filter(used_names.__contains__, _OPTIONAL_NAMES), "not_yet"],
        model_change_dates=[
            translator.format_date(min(day_bin.days)[0])
            for day_bin in day_bins
            if day_bin.is_model_changed
        ],
        has_untrusted_date=any(day_bin.label.endswith("?") for day_bin in day_bins),
        assessed_targets=[target for target in Expression if target in assessed_targets],
        gain_threshold=get_gain_threshold(Expression.HAPPY),
    )


def _format_period(
    days: Sequence[DayProgress], period: Period, round_count: int, translator: Translator
) -> str:
    dates = [translator.format_date(day.date, is_trusted=day.is_date_trusted) for day in days]
    first = translator.format_date(period.first_date) if period.first_date else None
    last = translator.format_date(period.last_date) if period.last_date else None
    if dates:
        first = first or dates[0]
        last = last or dates[-1]
    if first and last:
        return first if first == last else translator("paper.period", first=first, last=last)
    if first or last:
        return translator("paper.since" if first else "paper.until", first=first, last=last)
    return "" if round_count else translator("paper.nothing")


def _partition_days(days: Sequence[DayProgress], translator: Translator) -> list[DayBin]:
    """Divide evenly by days of practice, so that holidays and wrong dates leave no gaps."""
    keys = list(dict.fromkeys((day.date, day.model) for day in days))
    untrusted_dates = {day.date for day in days if not day.is_date_trusted}
    bin_width = math.ceil(len(keys) / _MAX_BAR_COUNT)
    day_bins: list[DayBin] = []
    for _, group in groupby(keys, key=lambda key: key[1]):
        run = list(group)
        bar_count = math.ceil(len(run) / bin_width)
        for index in range(bar_count):
            day_keys = run[index * len(run) // bar_count : (index + 1) * len(run) // bar_count]
            date = day_keys[0][0]
            is_trusted = date not in untrusted_dates
            label = translator.format_date(date, has_year=False, is_trusted=is_trusted)
            day_bins.append(DayBin(frozenset(day_keys), label, bool(day_bins) and index == 0))
    return day_bins


def _build_row(
    target: Expression, days: Sequence[DayProgress], day_bins: Sequence[DayBin]
) -> FaceRow:
    bars = []
    scores: list[float] = []
    gains: list[float] = []
    for day_bin in day_bins:
        if day_bin.is_model_changed:  # Figures from different models are not comparable.
            scores.clear()
            gains.clear()
        summaries = [day.summary for day in days if (day.date, day.model) in day_bin.days]
        counts = Counter[str](dict.fromkeys((*PromptLevel, *_OPTIONAL_NAMES, "not_yet"), 0))
        for summary in summaries:
            counts.update({str(level): count for level, count in summary.passed_counts.items()})
            counts["unrecorded"] += summary.passed_count - sum(summary.passed_counts.values())
            counts["by_teacher"] += summary.teacher_passed_count
            counts["not_yet"] += (
                summary.trial_count - summary.passed_count - summary.teacher_passed_count
            )
        bars.append([(name, count / counts.total()) for name, count in counts.items() if count])
        scores += _compute_mean([(item.mean_score, item.trial_count) for item in summaries])
        gains += _compute_mean([(item.mean_gain, item.trial_count) for item in summaries])
    del scores[1:-1], gains[1:-1]
    is_score_low = target != Expression.NEUTRAL and any(score < _MAX_LOW_SCORE for score in scores)
    return FaceRow(target, bars, scores, gains if is_score_low else [])


def _compute_mean(weighted_values: Sequence[tuple[float | None, int]]) -> list[float]:
    """Return the weighted mean in a list, which is empty if every value is None."""
    pairs = [(value, weight) for value, weight in weighted_values if value is not None]
    total_weight = sum(weight for _, weight in pairs)
    return [sum(value * weight for value, weight in pairs) / total_weight] if pairs else []
