"""Queries on goals. Each write is idempotent and runs in the caller's transaction."""

import datetime
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from makeaface.domain.dates import parse_stored_date
from makeaface.domain.goals import Goal, GoalStatus, Suggestion, evaluate_goal
from makeaface.domain.progress import Trial
from makeaface.domain.records import PromptLevel, TaskType
from makeaface.storage.queries.settings import load_pupil_settings, update_settings
from makeaface.storage.queries.trials import build_latest_rounds_condition, load_trials
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level

# `save_met_dates` runs daily, so an open goal depends only on the latest few days' rounds.
RECENT_ROUND_COUNT = 200


def insert_goal(connection: sqlite3.Connection, pupil_id: str, goal: Goal) -> None:
    """Store `goal`. An open goal with its target and task is closed if met, or else removed."""
    for status in load_goal_statuses(connection, pupil_id):
        old_goal = status.goal
        is_replaced = (old_goal.target, old_goal.task) == (goal.target, goal.task)
        if is_replaced and not old_goal.is_closed and old_goal.id != goal.id:
            state = "closed" if status.met_date else "removed"
            _update_goal(connection, pupil_id, old_goal.id, state, status.met_date)
    connection.execute(
        """INSERT OR IGNORE INTO goals (pupil, id, position, target, task, max_prompt_level,
            min_level, pass_percent, min_trial_count, day_count, start_date)
        SELECT id, :id, (SELECT count(*) FROM goals WHERE pupil = :pupil_id), :target, :task,
            :max_prompt_level, :min_level, :pass_percent, :min_trial_count, :day_count, :start_date
        FROM pupils WHERE id = :pupil_id""",
        vars(goal) | {"pupil_id": pupil_id, "start_date": _format_date(goal.start_date)},
    )


def remove_goal(connection: sqlite3.Connection, pupil_id: str, goal_id: str) -> None:
    """The row stays, so that a merge does not bring the goal back."""
    _update_goal(connection, pupil_id, goal_id, "removed", None)


def apply_suggestion(connection: sqlite3.Connection, pupil_id: str, suggestion: Suggestion) -> None:
    """Do nothing if the met goal is no longer open, as after a second press."""
    for status in load_goal_statuses(connection, pupil_id):
        if status.goal.id == suggestion.met_goal.id and not status.goal.is_closed:
            _update_goal(connection, pupil_id, status.goal.id, "closed", status.met_date)
            insert_goal(connection, pupil_id, suggestion.next_goal)
            settings = suggestion.apply_to(load_pupil_settings(connection, pupil_id))
            update_settings(connection, pupil_id, vars(settings))


def load_goal_statuses(
    connection: sqlite3.Connection,
    pupil_id: str | None,
    today: datetime.date | None = None,
    recent_trials: Sequence[Trial] | None = None,
) -> tuple[GoalStatus, ...]:
    """`recent_trials` are those of the latest RECENT_ROUND_COUNT rounds, if already loaded."""
    rows = connection.execute(
        """SELECT target, task, max_prompt_level, min_level, pass_percent, min_trial_count,
            day_count, id, start_date, met_date, state = 'closed'
        FROM goals WHERE pupil = ? AND state != 'removed' ORDER BY position, id""",
        [pupil_id],
    )
    goals = [
        replace(
            Goal(Expression(target), TaskType(task), PromptLevel(prompt), Level(level), *values),
            start_date=parse_stored_date(start_date),
            met_date=parse_stored_date(met_date),
            is_closed=bool(is_closed),
        )
        for target, task, prompt, level, *values, start_date, met_date, is_closed in rows
    ]
    if recent_trials is None and not all(goal.met_date for goal in goals):
        condition = build_latest_rounds_condition("pupil = ?", RECENT_ROUND_COUNT)
        recent_trials = load_trials(connection, condition, [pupil_id])
    trials = defaultdict[tuple[Expression, TaskType], list[Trial]](list)
    for trial in recent_trials or ():
        trials[trial.target, trial.task].append(trial)
    return tuple(evaluate_goal(goal, trials[goal.target, goal.task], today) for goal in goals)


def load_last_date(connection: sqlite3.Connection) -> datetime.date | None:
    """Return the date that the kiosk accepted last, which is today for its goals."""
    return parse_stored_date(connection.execute("SELECT last_date FROM kiosk").fetchone()[0])


def save_met_dates(connection: sqlite3.Connection) -> None:
    """Store when goals were met, except on the latest date, when a round may still be undone."""
    last_date = load_last_date(connection)
    rows = connection.execute(
        "SELECT DISTINCT pupil FROM goals WHERE state = 'open' AND met_date IS NULL"
    )
    for (pupil_id,) in rows.fetchall():
        for status in load_goal_statuses(connection, pupil_id):
            if status.met_date and not status.goal.met_date and status.met_date != last_date:
                _update_goal(connection, pupil_id, status.goal.id, "open", status.met_date)


def _update_goal(
    connection: sqlite3.Connection,
    pupil_id: str,
    goal_id: str,
    state: str,
    met_date: datetime.date | None,
) -> None:
    connection.execute(
        "UPDATE goals SET state = ?, met_date = ?, revision = revision + 1"
        " WHERE pupil = ? AND id = ?",
        [state, _format_date(met_date), pupil_id, goal_id],
    )


def _format_date(date: datetime.date | None) -> str | None:
    return str(date) if date else None
