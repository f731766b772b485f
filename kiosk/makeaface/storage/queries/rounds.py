"""Queries on rounds and attempts."""

import datetime
import sqlite3
from collections.abc import Sequence
from typing import Any

from makeaface.domain.classroom import LastRound
from makeaface.domain.records import (
    AttemptRecord,
    RecognitionAnswer,
    generate_id,
)
from makeaface.domain.store_commands import AttemptCommand
from makeaface.storage.database.columns import (
    ANSWER_COLUMNS,
    ATTEMPT_COLUMNS,
    ROUND_COLUMNS,
    Column,
)

_DECIMAL_COUNT = 2


def insert_record(
    connection: sqlite3.Connection, record: AttemptRecord | RecognitionAnswer
) -> None:
    """Store `record`, unless its pupil or round is erased. A duplicate can only set `counts`."""
    values: dict[str, Any] = (
        {"activity": "recognize", "seed": None} | vars(record) | {"date": str(record.date)}
    )
    is_attempt = isinstance(record, AttemptRecord)
    table, columns = ("tries", ATTEMPT_COLUMNS) if is_attempt else ("answers", ANSWER_COLUMNS)
    for name, value_type, _ in columns.values():
        # The conversions are needed because sqlite3 stores a numpy scalar as a blob.
        if value_type is float and values[name] is not None:
            values[name] = round(float(values[name]), _DECIMAL_COUNT)
        elif value_type is bool and values[name] is not None:
            values[name] = bool(values[name])
    if connection.execute(
        "SELECT 1 FROM erased WHERE id IN (:pupil_id, :round_id)", values
    ).fetchall():
        return
    connection.execute(
        """INSERT INTO rounds (id, kiosk, pupil, date, date_trusted, activity, seed,
            retention_start_date)
        SELECT :round_id, id, (SELECT id FROM pupils WHERE id = :pupil_id), :date,
            :is_date_trusted, :activity, :seed,
            iif(:is_date_trusted AND :date >= coalesce(previous_date, ''), :date, NULL)
        FROM kiosk WHERE true ON CONFLICT DO NOTHING""",
        values,
    )
    connection.execute(
        f"""INSERT INTO {table} (round, {", ".join(columns)})
        SELECT number, {", ".join(f":{column.field_name}" for column in columns.values())}
        FROM rounds WHERE id = :round_id ON CONFLICT DO NOTHING""",
        values,
    )
    if isinstance(record, AttemptRecord) and record.is_accepted:
        key = AttemptCommand(record.round_id, record.cue_number, record.attempt_number)
        update_attempt_flags(connection, key, counts=True, rejected=False)


def update_attempt_flags(
    connection: sqlite3.Connection, key: AttemptCommand, **flags: bool
) -> None:
    """Set the named columns of an attempt, and increment its revision if that changes it."""
    columns = ", ".join(flags)
    values = ", ".join(str(int(value)) for value in flags.values())
    connection.execute(
        f"""UPDATE tries SET ({columns}, try_revision) = ({values}, try_revision + 1)
        WHERE round = (SELECT number FROM rounds WHERE id = ?) AND place = ? AND attempt = ?
            AND ({columns}) != ({values})""",
        [key.round_id, key.cue_number, key.attempt_number],
    )


def set_round_undone(connection: sqlite3.Connection, round_id: str, is_undone: bool) -> None:
    connection.execute(
        "UPDATE rounds SET undone = ?1, revision = revision + 1 WHERE id = ?2 AND undone != ?1",
        [is_undone, round_id],
    )


def move_round(connection: sqlite3.Connection, round_id: str, pupil_id: str | None) -> None:
    connection.execute(
        "UPDATE rounds SET pupil = :pupil_id, revision = revision + 1"
        " WHERE id = :round_id AND pupil IS NOT :pupil_id"
        " AND (:pupil_id IS NULL OR :pupil_id IN (SELECT id FROM pupils))",
        {"pupil_id": pupil_id, "round_id": round_id},
    )
    # The sticker stays with the pupil who was shown it, and no longer links them to the round.
    connection.execute(
        "UPDATE stickers SET round_id = ? WHERE round_id = ? AND pupil IS NOT ?",
        [generate_id(), round_id, pupil_id],
    )


def load_last_round(connection: sqlite3.Connection) -> LastRound | None:
    """Return the latest round that was played on this kiosk."""
    row = connection.execute("""
        SELECT id, pupil, activity, (SELECT count(*) FROM tries WHERE round = number)
            + (SELECT count(*) FROM answers WHERE round = number), undone
        FROM rounds WHERE kiosk = (SELECT id FROM kiosk) ORDER BY number DESC LIMIT 1""").fetchone()
    if row is None:
        return None
    round_id, pupil_id, activity, attempt_count, is_undone = row
    attempts = tuple(load_attempts(connection, "id = ?", [round_id]))
    return LastRound(round_id, pupil_id, activity, attempt_count, bool(is_undone), attempts)


def load_attempts(
    connection: sqlite3.Connection, condition: str, parameters: Sequence[object] = ()
) -> list[AttemptRecord]:
    """Return the attempts that meet `condition`, in the order of play."""
    columns = ATTEMPT_COLUMNS | ROUND_COLUMNS
    rows = connection.execute(
        f"""SELECT {", ".join(columns)} FROM rounds CROSS JOIN tries ON round = number
        WHERE {condition} ORDER BY number, place, attempt""",
        parameters,
    )
    return [
        AttemptRecord(
            **{
                column.field_name: _decode_value(column, value)
                for column, value in zip(columns.values(), row, strict=True)
            }
        )
        for row in rows
    ]


def _decode_value(column: Column, value: Any) -> Any:
    if value is None:
        return None
    is_date = column.value_type is datetime.date
    return datetime.date.fromisoformat(value) if is_date else column.value_type(value)
