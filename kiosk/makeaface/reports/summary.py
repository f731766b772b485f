"""View models for the sections of the class's practice log.

Statistics below the minimum group size are removed here, so a template cannot disclose them.
"""

from dataclasses import dataclass

from makeaface.domain.records import UNSEEN_OUTCOMES, Outcome, TaskType
from makeaface.locales import Translator
from makeaface.reports.chart import Chart, build_chart
from makeaface.reports.formatting import format_day, get_count_label
from makeaface.reports.statistics import PracticeStatistics, ScoreAggregate
from makeaface_models.expressions import Expression

_MAX_LISTED_MODEL_CHANGES = 6


@dataclass(frozen=True)
class MeanCell:
    text: str | None = None  # None if there is no score, or if it is withheld.
    scored_count: int = 0
    is_withheld: bool = False


@dataclass(frozen=True)
class ExpressionCard:
    chart: Chart
    means: dict[TaskType, MeanCell]
    unseen_count: int | None  # None if withheld.
    accepted_count: int | None


@dataclass(frozen=True)
class Summary:
    totals: list[tuple[int, str]]  # (count, label)
    model_change_dates: list[str]
    has_untrusted_date: bool
    cards: dict[Expression, ExpressionCard | None]  # None if the card is withheld.
    unscored_totals: list[tuple[int, str]]  # (count, label)


def format_period(statistics: PracticeStatistics, translator: Translator) -> str:
    if not statistics.days:
        return translator("paper.nothing")
    first_date = format_day(statistics.days[0], translator)
    last_date = format_day(statistics.days[-1], translator)
    if first_date == last_date:
        return first_date
    return translator("paper.period", first=first_date, last=last_date)


def build_summary(statistics: PracticeStatistics, translator: Translator) -> Summary:
    total = statistics.aggregate_attempts()
    counts = {
        "rounds": statistics.round_count,
        "trials": total.scored_count,
        "unseen": total.unseen_count,
        "counts": total.accepted_count,
    }
    if total.charades_point_count:
        counts["points"] = total.charades_point_count
    unseen_outcomes = [outcome for outcome in UNSEEN_OUTCOMES if total.unscored_counts[outcome]]
    unscored_counts = {
        outcome: total.unscored_counts[outcome]
        for outcome in (*unseen_outcomes, Outcome.SKIPPED, Outcome.INTERRUPTED)
    }
    model_changes = statistics.find_model_changes()[-_MAX_LISTED_MODEL_CHANGES:]
    return Summary(
        totals=[
            (count, get_count_label(name, count, translator)) for name, count in counts.items()
        ],
        model_change_dates=[
            format_day(statistics.days[index], translator) for index in model_changes
        ],
        has_untrusted_date=not all(day.is_date_trusted for day in statistics.days),
        cards={
            target: _build_card(statistics, target, translator)
            for target in _list_targets(statistics)
        },
        unscored_totals=[
            (count, get_count_label(outcome, count, translator))
            for outcome, count in unscored_counts.items()
        ],
    )


def _list_targets(statistics: PracticeStatistics) -> list[Expression]:
    attempted_targets = {
        target
        for day in statistics.days
        for (target, _), aggregate in day.aggregates.items()
        if aggregate.scored_count or aggregate.unscored_counts or aggregate.accepted_count
    }
    return [target for target in Expression if target in attempted_targets]


def _build_card(
    statistics: PracticeStatistics, target: Expression, translator: Translator
) -> ExpressionCard | None:
    total = statistics.aggregate_attempts(target)
    has_minimum_size = statistics.has_minimum_group_size(total)
    if total.scored_count and not has_minimum_size:
        return None
    # Only scored attempts establish the group size, so without them a cohort's counts are withheld.
    return ExpressionCard(
        chart=build_chart(statistics, target, translator),
        means={
            task: _build_mean_cell(
                statistics, statistics.aggregate_attempts(target, task), translator
            )
            for task in TaskType
        },
        unseen_count=total.unseen_count if has_minimum_size else None,
        accepted_count=total.accepted_count if has_minimum_size else None,
    )


def _build_mean_cell(
    statistics: PracticeStatistics, aggregate: ScoreAggregate, translator: Translator
) -> MeanCell:
    if not aggregate.scored_count:
        return MeanCell()
    if not statistics.has_minimum_group_size(aggregate):
        return MeanCell(is_withheld=True)
    return MeanCell(translator.format_number(aggregate.mean_score), aggregate.scored_count)
