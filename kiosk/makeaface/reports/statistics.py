"""The class's statistics, which pool its trials so that no figure points to one child."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from makeaface.domain.progress import Period
from makeaface.domain.records import UNSEEN_OUTCOMES, Outcome
from makeaface.storage.queries.statistics import (
    GroupKey,
    count_rounds,
    count_special_attempts,
    sum_trials,
)

MIN_PUPIL_COUNT = 5
MIN_GUEST_ROUND_COUNT = 20
_MAX_POINTS_PER_SERIES = 36


@dataclass(frozen=True)
class Cohort:
    """The pupils, whose members are pupils, or the guests, whose members are rounds."""

    name: str
    min_member_count: int  # The minimum group size for disclosing a statistic.


PUPIL_COHORT = Cohort("pupils", MIN_PUPIL_COUNT)
GUEST_COHORT = Cohort("guests", MIN_GUEST_ROUND_COUNT)


@dataclass(slots=True)
class ScoreAggregate:
    scored_count: int = 0  # Trials with a score.
    score_sum: float = 0.0  # Of each trial's best attempt.
    # Members with a scored trial. Collection stops at the cohort's minimum group size.
    members: set[object] = field(default_factory=set)
    unscored_counts: Counter[str] = field(default_factory=Counter)  # Attempts, by outcome.
    accepted_count: int = 0  # The teacher's "That counts".
    charades_point_count: int = 0

    @property
    def mean_score(self) -> float:
        return self.score_sum / self.scored_count

    @property
    def unseen_count(self) -> int:
        return sum(self.unscored_counts[outcome] for outcome in UNSEEN_OUTCOMES)


def merge_aggregates(aggregates: Iterable[ScoreAggregate]) -> ScoreAggregate:
    total = ScoreAggregate()
    for aggregate in aggregates:
        total.scored_count += aggregate.scored_count
        total.score_sum += aggregate.score_sum
        total.members |= aggregate.members
        if aggregate.unscored_counts:  # Counter.update is slow even for an empty argument.
            total.unscored_counts.update(aggregate.unscored_counts)
        total.accepted_count += aggregate.accepted_count
        total.charades_point_count += aggregate.charades_point_count
    return total


@dataclass(frozen=True)
class DayStatistics:
    """The attempts of one date under one model version."""

    date: str  # ISO 8601.
    is_date_trusted: bool
    model_version: str
    aggregates: dict[tuple[str, str], ScoreAggregate]  # By (target, task).

    def select_aggregates(self, target: str | None, task: str | None) -> list[ScoreAggregate]:
        """Return the aggregates that match `target` and `task`; None matches every value."""
        return [
            aggregate
            for (aggregate_target, aggregate_task), aggregate in self.aggregates.items()
            if target in (None, aggregate_target) and task in (None, aggregate_task)
        ]

    def aggregate_attempts(
        self, target: str | None = None, task: str | None = None
    ) -> ScoreAggregate:
        return merge_aggregates(self.select_aggregates(target, task))


@dataclass(frozen=True)
class PracticeStatistics:
    cohort: Cohort
    member_count: int
    round_count: int
    days: Sequence[DayStatistics]  # In ascending order of date.

    def aggregate_attempts(
        self, target: str | None = None, task: str | None = None
    ) -> ScoreAggregate:
        return merge_aggregates(
            aggregate for day in self.days for aggregate in day.select_aggregates(target, task)
        )

    def has_minimum_group_size(self, aggregate: ScoreAggregate) -> bool:
        return len(aggregate.members) >= self.cohort.min_member_count

    def find_model_changes(self) -> list[int]:
        """Return the indices in `days` whose model version differs from the preceding day's."""
        return [
            index
            for index, (previous_day, day) in enumerate(pairwise(self.days), 1)
            if day.model_version != previous_day.model_version
        ]

    def compute_series(self, target: str, task: str) -> list[list[tuple[float, float]]]:
        """Return one series of (mean day index, mean score) for every run of one model version.

        A series is empty if its run does not reach the minimum group size.
        """
        boundaries = [0, *self.find_model_changes(), len(self.days)]
        return [
            [
                (sum(day_bin) / len(day_bin), merge_aggregates(day_bin.values()).mean_score)
                for day_bin in self._group_days(range(start, end), target, task)
            ]
            for start, end in pairwise(boundaries)
        ]

    def _group_days(
        self, day_indices: range, target: str, task: str
    ) -> list[dict[int, ScoreAggregate]]:
        """Group the days with scores into bins that each have the minimum group size."""
        min_bin_width = math.ceil(len(self.days) / _MAX_POINTS_PER_SERIES)
        bins: list[dict[int, ScoreAggregate]] = [{}]

        def is_last_bin_disclosable() -> bool:
            return self.has_minimum_group_size(merge_aggregates(bins[-1].values()))

        for index in day_indices:
            aggregate = self.days[index].aggregate_attempts(target, task)
            if not aggregate.scored_count:
                continue
            if bins[-1] and index - min(bins[-1]) >= min_bin_width and is_last_bin_disclosable():
                bins.append({})
            bins[-1][index] = aggregate
        if not is_last_bin_disclosable():
            remainder = bins.pop()
            if bins:
                bins[-1] |= remainder
        return bins


def compute_statistics(connection: sqlite3.Connection, period: Period) -> list[PracticeStatistics]:
    """Return the statistics of PUPIL_COHORT and of GUEST_COHORT."""
    aggregates = defaultdict[GroupKey, ScoreAggregate](ScoreAggregate)
    for key, scored_count, score_sum, members in sum_trials(connection, period):
        aggregates[key] = aggregate = ScoreAggregate(scored_count, score_sum)
        min_member_count = (GUEST_COHORT if key.is_guest else PUPIL_COHORT).min_member_count
        for member in members:
            aggregate.members.add(member)
            if len(aggregate.members) == min_member_count:
                break
    for key, outcome, is_charades, count, accepted_count in count_special_attempts(
        connection, period
    ):
        aggregate = aggregates[key]
        if is_charades:
            aggregate.charades_point_count += accepted_count
            continue
        aggregate.accepted_count += accepted_count
        if outcome != Outcome.SCORED:
            aggregate.unscored_counts[outcome] += count
    counts = count_rounds(connection, period)
    days: list[dict[tuple[str, str], DayStatistics]] = [{}, {}]  # Indexed by `is_guest`.
    for key in sorted(aggregates, key=lambda key: key.date):
        day = DayStatistics(key.date, key.date not in counts.untrusted_dates, key.model, {})
        day = days[key.is_guest].setdefault((key.date, key.model), day)
        day.aggregates[key.target, key.task] = aggregates[key]
    pupil_days, guest_days = (list(cohort_days.values()) for cohort_days in days)
    guest_count = counts.guest_round_count
    return [
        PracticeStatistics(PUPIL_COHORT, counts.pupil_count, counts.pupil_round_count, pupil_days),
        PracticeStatistics(GUEST_COHORT, guest_count, guest_count, guest_days),
    ]
