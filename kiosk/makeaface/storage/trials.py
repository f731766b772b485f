"""The definition of a trial. Every screen and report counts trials with `select_trials`."""

import datetime
import json
import sqlite3
from collections.abc import Collection, Sequence

from makeaface.domain.progress import Attempt, Trial
from makeaface.domain.records import PromptLevel, TaskType
from makeaface_models.expressions import Expression
from makeaface_models.levels import Level

# Version 0.1 stored no pass mark. These are the ones that it applied.
_RELEASED_TARGETS = ("neutral", "happy", "sad", "angry", "surprised", "scared", "disgusted")
_RELEASED_NETWORK_THRESHOLDS = {
    "gentle": (3.9, 4.1, 3.0, 3.0, 3.0, 3.0, 3.5),
    "usual": (5.8, 8.0, 4.7, 4.9, 5.7, 4.4, 4.1),
    "tricky": (7.6, 9.0, 6.7, 7.3, 8.2, 5.9, 5.3),
}
_RELEASED_MOVEMENT_THRESHOLDS = {"gentle": 3.5, "usual": 5.0, "tricky": 7.0}
_NETWORK_CASES = " ".join(
    f"WHEN '{level} {target}' THEN {threshold}"
    for level, thresholds in _RELEASED_NETWORK_THRESHOLDS.items()
    for target, threshold in zip(_RELEASED_TARGETS, thresholds, strict=True)
)
_MOVEMENT_CASES = " ".join(
    f"WHEN '{level}' THEN {threshold}" for level, threshold in _RELEASED_MOVEMENT_THRESHOLDS.items()
)
_PASS_THRESHOLD = f"""coalesce(pass_threshold, iif(scorer = 'movement',
    CASE level {_MOVEMENT_CASES} END, CASE level || ' ' || target {_NETWORK_CASES} END))"""
_IS_PASSED = f"NOT rejected AND coalesce(passed, score >= {_PASS_THRESHOLD}, false)"


def load_trial_rounds(
    connection: sqlite3.Connection, condition: str, parameters: Sequence[object]
) -> dict[int, tuple[str, bool, str | None]]:
    """Map the number of each round that meets `condition` to (date, is_date_trusted, pupil_id).

    Undone rounds are left out, and so is charades, which has points and no trials.
    """
    rows = connection.execute(
        f"""SELECT number, date, date_trusted, pupil FROM rounds
        WHERE {condition} AND undone = 0 AND activity != 'charades'""",
        parameters,
    )
    return {row[0]: row[1:] for row in rows}


def select_trials(
    connection: sqlite3.Connection, columns: str, round_numbers: Collection[int] | None = None
) -> sqlite3.Cursor:
    """Return (round number, best score, *`columns`) for each trial, in the order of play.

    A column outside an aggregate has its value from the best attempt, provided that `columns`
    uses neither min() nor max(). An attempt that was undone, or in which the face was not seen,
    is left out unless the teacher accepted it. Without `round_numbers`, the whole table is
    scanned, and the caller skips the rounds that `load_trial_rounds` does not list.
    """
    round_filter = "true"
    if round_numbers is not None:
        round_filter = "round IN (SELECT value FROM json_each(:numbers))"
    return connection.execute(
        f"""SELECT round, max(iif(rejected, NULL, score)), {columns} FROM tries
        WHERE {round_filter} AND NOT try_undone AND (score IS NOT NULL OR counts)
        GROUP BY round, place ORDER BY round, place""",
        {"numbers": json.dumps(list(round_numbers or ()))},
    )


def load_trials(
    connection: sqlite3.Connection, condition: str, parameters: Sequence[object]
) -> list[Trial]:
    """Return the trials of the rounds that meet `condition`, in the order of play."""
    rounds = load_trial_rounds(connection, condition, parameters)
    columns = f"""model, target, task, {_PASS_THRESHOLD}, total(counts), total(rejected),
        json_group_array(json_array(attempt, {_IS_PASSED}, prompt_level, level, counts,
            iif(rejected, NULL, baseline_gain)))"""
    rows = select_trials(connection, columns, rounds).fetchall()
    # Parsing each distinct value once is several times faster than parsing each row's.
    dates = {text: datetime.date.fromisoformat(text) for text, _, _ in rounds.values()}
    targets = {str(target): target for target in Expression}
    tasks = {str(task): task for task in TaskType}
    levels = {str(level): level for level in Level}
    prompt_levels = {str(prompt_level): prompt_level for prompt_level in PromptLevel}
    attempt_lists = json.loads(f"[{','.join(row[-1] for row in rows)}]")
    trials = []
    for row, attempts in zip(rows, attempt_lists, strict=True):
        number, score, model, target, task, threshold, accepted, rejected, _ = row
        date, is_trusted, _ = rounds[number]
        attempts.sort()
        _, is_first_passed, first_prompt, first_level, is_first_accepted, _ = attempts[0]
        # Help grows with each attempt, so the last attempt has the most.
        _, is_passed, prompt, *_ = next((item for item in attempts if item[1]), attempts[-1])
        trials.append(
            Trial(
                date=dates[date],
                is_date_trusted=bool(is_trusted),
                model=model,
                target=targets[target],
                task=tasks[task],
                best_score=score,
                pass_threshold=threshold,
                best_gain=max([gain for *_, gain in attempts if gain is not None], default=None),
                first_attempt=Attempt(
                    levels[first_level],
                    prompt_levels.get(first_prompt),
                    bool(is_first_passed),
                    bool(is_first_accepted),
                ),
                is_passed=bool(is_passed),
                prompt_level=prompt_levels.get(prompt),
                is_accepted=accepted > 0,
                is_rejected=rejected > 0,
            )
        )
    return trials


def build_latest_rounds_condition(condition: str, round_count: int) -> str:
    """Narrow `condition` to the latest `round_count` rounds that meet it and are not undone."""
    return f"""number IN (SELECT number FROM rounds
        WHERE {condition} AND undone = 0 ORDER BY number DESC LIMIT {round_count})"""
