"""The definition of a trial. Every screen and report counts trials with `build_trial_query`."""

import datetime
import json
import sqlite3
from collections.abc import Sequence
from functools import cache, lru_cache

from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.domain.progress import Attempt, Trial
from makeaface.domain.records import PromptLevel, TaskType
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level

_TIMED_NAMES = [name for name, activity in ACTIVITIES.items() if activity.time_limit_seconds]
HAS_POINTS = f"(activity IN ({', '.join(map(repr, _TIMED_NAMES))}))"  # In place of trials.
HAS_TRIALS = f"undone = 0 AND NOT {HAS_POINTS}"
_PASSED_FLAG, _ACCEPTED_FLAG, _REJECTED_FLAG = 1, 2, 4
_FLAGS = f"iif(rejected, {_REJECTED_FLAG}, coalesce(passed, 0)) + {_ACCEPTED_FLAG} * counts"


def build_trial_query(columns: str) -> str:
    """Return SQL for (round, best_score, *`columns`) of each trial.

    Its parameter is a JSON array of the numbers of rounds that meet HAS_TRIALS. A column outside
    an aggregate has its value from the best attempt, provided that `columns` uses neither min()
    nor max(). An attempt that was undone, or in which the face was not seen, is left out unless
    the teacher accepted it.
    """
    return f"""SELECT round, max(CASE WHEN NOT rejected THEN score END) AS best_score, {columns}
        FROM tries WHERE round IN (SELECT value FROM json_each(?))
            AND NOT try_undone AND (score IS NOT NULL OR counts)
        GROUP BY round, place"""


def load_trials(
    connection: sqlite3.Connection, condition: str, parameters: Sequence[object]
) -> list[Trial]:
    """Return the trials of the rounds that meet `condition`, in the order of play."""
    query = f"SELECT number, date, date_trusted FROM rounds WHERE {condition} AND {HAS_TRIALS}"
    parse_date = cache(datetime.date.fromisoformat)
    dates = {
        number: (parse_date(date), bool(is_trusted))
        for number, date, is_trusted in connection.execute(query, parameters)
    }
    columns = f"""model, target, task, pass_threshold,
        group_concat(iif(rejected, NULL, baseline_gain)),
        group_concat(attempt || ' ' || level || ' ' || coalesce(prompt_level, '') || ' '
            || ({_FLAGS}))"""
    targets = {str(target): target for target in Expression}
    tasks = {str(task): task for task in TaskType}
    rows = connection.execute(
        f"{build_trial_query(columns)} ORDER BY round, place", [json.dumps(list(dates))]
    )
    return [
        Trial._make(
            (
                *dates[number],
                *(model, targets[target], tasks[task], score, threshold),
                max(map(float, gains.split(","))) if gains else None,
                *_judge_attempts(attempts),
            )
        )
        for number, score, model, target, task, threshold, gains, attempts in rows
    ]


@lru_cache(maxsize=4096)
def _judge_attempts(text: str) -> tuple[Attempt, bool, PromptLevel | None, bool, bool]:
    """Return the fields of Trial from `first_attempt` on. Few trials have a `text` of their own."""
    rows = sorted((item.split(" ") for item in text.split(",")), key=lambda row: int(row[0]))
    attempts = [
        Attempt(
            Level(level),
            PromptLevel(prompt_level) if prompt_level else None,
            bool(int(flags) & _PASSED_FLAG),
            bool(int(flags) & _ACCEPTED_FLAG),
        )
        for _, level, prompt_level, flags in rows
    ]
    # Help grows with each attempt, so the last attempt has the most.
    deciding = next((attempt for attempt in attempts if attempt.is_passed), attempts[-1])
    is_accepted = any(attempt.is_accepted for attempt in attempts)
    is_rejected = any(int(flags) & _REJECTED_FLAG for *_, flags in rows)
    return attempts[0], deciding.is_passed, deciding.prompt_level, is_accepted, is_rejected


def build_latest_rounds_condition(condition: str, round_count: int) -> str:
    """Narrow `condition` to the latest `round_count` rounds that meet it and are not undone."""
    return f"""number IN (SELECT number FROM rounds
        WHERE {condition} AND undone = 0 ORDER BY number DESC LIMIT {round_count})"""
