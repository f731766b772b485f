"""A pupil's figures. The Progress page, the report and `report --json` all show these."""

import datetime
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter
from typing import TypeVar

from makeaface.domain.classroom import PupilProgress
from makeaface.domain.goals import DueGoal, Goal, list_due_goals, suggest_next_step
from makeaface.domain.progress import (
    ALL_DATES,
    AssessmentResult,
    DayProgress,
    Period,
    Trial,
    summarize_trials,
)
from makeaface.domain.records import Outcome, TaskType
from makeaface.storage.queries.goals import RECENT_ROUND_COUNT, load_goal_statuses
from makeaface.storage.queries.settings import load_settings
from makeaface.storage.queries.trials import HAS_POINTS, build_latest_rounds_condition, load_trials
from makeaface_models.expressions import Expression

_Key = TypeVar("_Key", bound=Hashable)
_DUE_GOAL_ROUND_COUNT = 12  # More rounds than a pupil plays in a day.


def compute_progress(
    connection: sqlite3.Connection,
    pupil_id: str | None,
    period: Period = ALL_DATES,
    *,
    today: datetime.date | None = None,
    is_recent_only: bool = False,
) -> PupilProgress:
    """Return the figures of `pupil_id`, or of the guests if it is None.

    Goals do not depend on `period`. `is_recent_only` limits the other figures, except for
    `round_count` and `assessments`, to the latest RECENT_ROUND_COUNT rounds.
    """
    condition, parameters = build_period_condition("pupil IS ?", [pupil_id], period)
    (round_count,) = connection.execute(
        f"SELECT count(*) FROM rounds WHERE {condition} AND undone = 0", parameters
    ).fetchone()
    assessments = _load_assessments(connection, condition, parameters)
    if is_recent_only:
        condition = build_latest_rounds_condition(condition, RECENT_ROUND_COUNT)
    trials = load_trials(connection, condition, parameters)
    trials_by_target = _group_trials(trials, attrgetter("target"))
    targets = [target for target in Expression if target in trials_by_target]
    days = {target: _summarize_days(trials_by_target[target]) for target in targets}
    rounds = f"rounds CROSS JOIN {{}} ON round = number WHERE {condition} AND undone = 0"
    unscored_rows = connection.execute(
        f"""SELECT outcome, count(*) FROM {rounds.format("tries")}
        AND score IS NULL AND NOT try_undone AND NOT {HAS_POINTS} GROUP BY outcome""",
        parameters,
    ).fetchall()
    (point_count,) = connection.execute(
        f"""SELECT count(*) FROM {rounds.format("tries")}
        AND {HAS_POINTS} AND counts AND NOT try_undone""",
        parameters,
    ).fetchone()
    answer_count, correct_count = connection.execute(
        f"SELECT count(*), count(nullif(answer = target, 0)) FROM {rounds.format('answers')}",
        parameters,
    ).fetchone()
    recent_trials = trials
    if not is_recent_only or period != ALL_DATES:
        recent_trials = _load_recent_trials(connection, pupil_id, RECENT_ROUND_COUNT)
    goals = load_goal_statuses(connection, pupil_id, today, recent_trials)
    class_settings, pupil_settings = load_settings(connection)
    return PupilProgress(
        round_count=round_count,
        total=summarize_trials(trials),
        summaries={target: summarize_trials(trials_by_target[target]) for target in targets},
        days=days,
        goals=goals,
        suggestion=suggest_next_step(goals, pupil_settings.get(pupil_id or "", class_settings)),
        assessments=assessments,
        unscored_counts={Outcome(outcome): count for outcome, count in unscored_rows},
        charades_point_count=point_count,
        answer_count=answer_count,
        correct_answer_count=correct_count,
    )


def load_due_goals(
    connection: sqlite3.Connection, today: datetime.date
) -> dict[str, tuple[DueGoal, ...]]:
    """Map the id of each pupil with an open goal to the goals that need more trials `today`."""
    goals = defaultdict[str, list[Goal]](list)
    for pupil_id, target, task, trial_count in connection.execute(
        """SELECT pupil, target, task, min_trial_count FROM goals
        WHERE state = 'open' AND met_date IS NULL ORDER BY position, id"""
    ):
        goals[pupil_id].append(
            Goal(Expression(target), TaskType(task), min_trial_count=trial_count)
        )
    return {
        pupil_id: list_due_goals(
            pupil_goals, _load_recent_trials(connection, pupil_id, _DUE_GOAL_ROUND_COUNT), today
        )
        for pupil_id, pupil_goals in goals.items()
    }


def build_period_condition(
    condition: str, parameters: Sequence[object], period: Period
) -> tuple[str, list[object]]:
    """Narrow a condition on `rounds` to `period`."""
    parameters = list(parameters)
    for operator, date in ((">=", period.first_date), ("<=", period.last_date)):
        if date:
            condition += f" AND date {operator} ?"
            parameters.append(str(date))
    return condition, parameters


def _load_recent_trials(
    connection: sqlite3.Connection, pupil_id: str | None, round_count: int
) -> list[Trial]:
    condition = build_latest_rounds_condition("pupil = ?", round_count)
    return load_trials(connection, condition, [pupil_id])


def _summarize_days(trials: Sequence[Trial]) -> tuple[DayProgress, ...]:
    groups = _group_trials(trials, attrgetter("date", "model"))
    days = [
        DayProgress(
            date, all(trial.is_date_trusted for trial in group), model, summarize_trials(group)
        )
        for (date, model), group in groups.items()
    ]
    return tuple(sorted(days, key=lambda day: day.date))


def _load_assessments(
    connection: sqlite3.Connection, condition: str, parameters: Sequence[object]
) -> tuple[AssessmentResult, ...]:
    """Return the first and the latest. Of several on one date, the fullest stands for that date."""
    rows = connection.execute(
        f"""SELECT number, max((SELECT count(score) FROM tries WHERE round = number)) AS size
        FROM rounds INDEXED BY assessments_by_pupil
        WHERE {condition} AND activity = 'assessment' AND undone = 0
        GROUP BY date HAVING size ORDER BY date""",
        parameters,
    ).fetchall()
    results = []
    for number, _ in dict.fromkeys(rows[:1] + rows[-1:]):
        if trials := load_trials(connection, "number = ?", [number]):
            groups = _group_trials(trials, lambda trial: (trial.target, trial.task))
            summaries = {key: summarize_trials(group) for key, group in groups.items()}
            total = summarize_trials(trials)
            results.append(AssessmentResult(trials[0].date, trials[0].model, total, summaries))
    return tuple(results)


def _group_trials(
    trials: Iterable[Trial], get_key: Callable[[Trial], _Key]
) -> dict[_Key, list[Trial]]:
    groups = defaultdict[_Key, list[Trial]](list)
    for trial in trials:
        groups[get_key(trial)].append(trial)
    return groups
