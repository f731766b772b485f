"""The sums behind the class report, for pupils and for guests."""

import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from makeaface.domain.progress import Period
from makeaface.storage.queries.progress import build_period_condition
from makeaface.storage.queries.trials import HAS_POINTS, HAS_TRIALS, build_trial_query


class GroupKey(NamedTuple):
    is_guest: bool
    date: str
    model: str
    target: str
    task: str


class RoundCounts(NamedTuple):
    pupil_count: int
    pupil_round_count: int
    guest_round_count: int
    untrusted_dates: str  # Joined with commas.


def sum_trials(
    connection: sqlite3.Connection, period: Period
) -> Iterator[tuple[GroupKey, int, float, Iterator[str]]]:
    """Yield each group's count and sum of best scores, and each trial's pupil id or guest round.

    A day's groups come in the order of play, which is that of its models. SQLite groups by
    sorting, so one key column and one small query for each day are fastest.
    """
    condition, parameters = build_period_condition(HAS_TRIALS, [], period)
    days = connection.execute(
        f"""SELECT pupil IS NULL, date, group_concat(number), group_concat(coalesce(pupil, number))
        FROM rounds NOT INDEXED WHERE {condition} GROUP BY 2, 1""",
        parameters,
    )
    trials = build_trial_query("target || ' ' || task || ' ' || model AS key")
    query = f"""SELECT key, count(*), total(best_score), group_concat(round) FROM ({trials})
        WHERE best_score IS NOT NULL GROUP BY key"""
    for is_guest, date, numbers, members in days.fetchall():
        members_by_round = dict(zip(numbers.split(","), members.split(","), strict=True))
        rows = connection.execute(query, [f"[{numbers}]"])
        for key, count, total, rounds in sorted(
            rows, key=lambda row: int(row[3].partition(",")[0])
        ):
            target, task, model = key.split(" ", 2)
            group_members = (members_by_round[match[0]] for match in re.finditer("[0-9]+", rounds))
            yield GroupKey(is_guest, date, model, target, task), count, total, group_members


def count_special_attempts(
    connection: sqlite3.Connection, period: Period
) -> Iterator[tuple[GroupKey, str, bool, int, int]]:
    """Yield (key, outcome, is_charades, count, accepted count) of unscored or accepted attempts."""
    condition, parameters = build_period_condition("undone = 0", [], period)
    rows = connection.execute(
        f"""SELECT pupil IS NULL, date, model, target, task, outcome, {HAS_POINTS},
            count(*), sum(counts)
        FROM tries CROSS JOIN rounds ON round = number
        WHERE (score IS NULL OR counts) AND NOT try_undone AND {condition}
        GROUP BY 2, 1, 4, 5, 3, 6, 7""",
        parameters,
    )
    for *key, outcome, is_charades, count, accepted_count in rows:
        yield GroupKey(*key), outcome, is_charades, count, accepted_count


def count_rounds(connection: sqlite3.Connection, period: Period) -> RoundCounts:
    condition, parameters = build_period_condition("undone = 0", [], period)
    query = f"""SELECT count(DISTINCT pupil), count(pupil), count(*) - count(pupil),
            coalesce(group_concat(DISTINCT iif(date_trusted, NULL, date)), '')
        FROM rounds NOT INDEXED WHERE {condition}"""
    return RoundCounts(*connection.execute(query, parameters).fetchone())
