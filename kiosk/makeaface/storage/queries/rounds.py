"""Queries on rounds and tries."""

import dataclasses
import datetime
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any

from makeaface.domain.classroom import LastRound
from makeaface.domain.records import (
    Modality,
    Outcome,
    PromptLevel,
    RecognitionAnswer,
    TaskType,
    TryRecord,
    generate_id,
)
from makeaface.domain.store_commands import TryCommand
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level

# Column of `tries` -> field of TryRecord. The columns are a released format.
TRY_COLUMN_FIELDS = {
    "place": "cue_number",
    "attempt": "attempt_number",
    "task": "task",
    "target": "target",
    "level": "level",
    "avatar": "avatar",
    "modality": "modality",
    "outcome": "outcome",
    "score": "score",
    "corrected": "is_baseline_corrected",
    "not_at_rest": "is_baseline_rejected",
    "counts": "is_accepted",
    "scorer": "scorer",
    "model": "model",
    "prompt_level": "prompt_level",
    "baseline_gain": "baseline_gain",
    "pass_threshold": "pass_threshold",
    "passed": "is_passed",
    "rejected": "is_rejected",
    "try_undone": "is_undone",
}
# Column of `answers` -> field of RecognitionAnswer.
ANSWER_COLUMN_FIELDS = {
    "question": "question_number",
    **{
        name: name
        for name in ("question_type", "target", "distractor", "answer", "level", "avatar")
    },
}
_ROUND_COLUMN_FIELDS = {
    "id": "round_id",
    "pupil": "pupil_id",
    "kiosk": "kiosk_id",
    "date": "date",
    "date_trusted": "is_date_trusted",
    "activity": "activity",
    "seed": "seed",
}
_DECODERS: dict[str, Callable[[Any], Any]] = {
    "task": TaskType,
    "target": Expression,
    "level": Level,
    "modality": Modality,
    "outcome": Outcome,
    "prompt_level": PromptLevel,
    "date": datetime.date.fromisoformat,
    **{field.name: bool for field in dataclasses.fields(TryRecord) if field.name.startswith("is_")},
}
_ROUNDED_FIELDS = ("score", "baseline_gain", "pass_threshold")
_DECIMAL_COUNT = 2


def insert_record(connection: sqlite3.Connection, record: TryRecord | RecognitionAnswer) -> None:
    """Store `record`, unless its pupil or round is erased. A duplicate can only set `counts`."""
    values: dict[str, Any] = (
        {"activity": "recognize", "seed": None} | vars(record) | {"date": str(record.date)}
    )
    for name in _ROUNDED_FIELDS:
        if (value := values.get(name)) is not None:
            values[name] = round(float(value), _DECIMAL_COUNT)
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
    is_try = isinstance(record, TryRecord)
    table, fields = ("tries", TRY_COLUMN_FIELDS) if is_try else ("answers", ANSWER_COLUMN_FIELDS)
    if isinstance(record, TryRecord) and record.is_passed is not None:
        values["is_passed"] = bool(record.is_passed)  # sqlite3 stores a numpy.bool_ as a blob.
    connection.execute(
        f"""INSERT INTO {table} (round, {", ".join(fields)})
        SELECT number, {", ".join(f":{name}" for name in fields.values())}
        FROM rounds WHERE id = :round_id ON CONFLICT DO NOTHING""",
        values,
    )
    if isinstance(record, TryRecord) and record.is_accepted:
        key = TryCommand(record.round_id, record.cue_number, record.attempt_number)
        update_try_flags(connection, key, counts=True, rejected=False)


def update_try_flags(connection: sqlite3.Connection, key: TryCommand, **flags: bool) -> None:
    """Set the named columns of a try, and increment its revision if that changes it."""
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
    round_id, pupil_id, activity, try_count, is_undone = row
    tries = tuple(load_tries(connection, "id = ?", [round_id]))
    return LastRound(round_id, pupil_id, activity, try_count, bool(is_undone), tries)


def load_tries(
    connection: sqlite3.Connection, condition: str, parameters: Sequence[object] = ()
) -> list[TryRecord]:
    """Return the tries that meet `condition`, in the order of play."""
    fields = TRY_COLUMN_FIELDS | _ROUND_COLUMN_FIELDS
    rows = connection.execute(
        f"""SELECT {", ".join(fields)} FROM rounds CROSS JOIN tries ON round = number
        WHERE {condition} ORDER BY number, place, attempt""",
        parameters,
    )
    return [
        TryRecord(
            **{
                name: _DECODERS[name](value) if name in _DECODERS and value is not None else value
                for name, value in zip(fields.values(), row, strict=True)
            }
        )
        for row in rows
    ]
