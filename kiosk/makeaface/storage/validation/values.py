"""The values that each column can hold.

SQLite has no checksums, so a flipped bit inside a row passes its integrity check. A value
that a release could store must stay valid here, or be migrated.
"""

import datetime
import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import EnumType
from typing import Any

from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.domain.avatars import AVATARS
from makeaface.domain.pupils import PICTURE_CODES
from makeaface.domain.records import PromptLevel
from makeaface.storage.database.columns import ANSWER_COLUMNS, ATTEMPT_COLUMNS, ROUND_COLUMNS
from makeaface.storage.database.tables import PUPIL_TABLES, ROUND_TABLES
from makeaface.storage.queries.settings import decode_settings
from makeaface_models.scoring.levels import Level

Validator = Callable[[Any], bool]
JSON_COLUMNS = ("settings", "preferences")
LOST_JSON = "{ }"  # Valid, and distinct from the default, so that a backup can replace it.


def _accept(choices: Iterable[object]) -> Validator:
    return frozenset(choices).__contains__


def _accept_parsed(parse: Callable[[str], object]) -> Validator:
    def is_valid(value: Any) -> bool:
        with suppress(ValueError, TypeError, AttributeError):
            return _is_text(value) and bool(parse(value))
        return False

    return is_valid


def _is_text(value: object) -> bool:
    """`decode_text` maps a byte that is not UTF-8 to a lone surrogate."""
    return isinstance(value, str) and value.encode(errors="ignore").decode() == value


def _is_count(value: object) -> bool:
    return isinstance(value, int) and value >= 0


_is_flag = _accept((0, 1))
_is_date = _accept_parsed(lambda text: str(datetime.date.fromisoformat(text)) == text)
_is_settings = _accept_parsed(lambda text: decode_settings(json.loads(text)))
_is_json_object = _accept_parsed(lambda text: isinstance(json.loads(text), dict))
# By column name, in any table. NULL is left to the schema's constraints.
VALIDATORS: dict[str, Validator] = {
    **{
        name: _is_flag if column.value_type is bool else _accept(column.value_type)
        for name, column in (ROUND_COLUMNS | ATTEMPT_COLUMNS | ANSWER_COLUMNS).items()
        if column.value_type is bool or isinstance(column.value_type, EnumType)
    },
    **dict.fromkeys(("date", "retention_start_date", "start_date", "met_date"), _is_date),
    **dict.fromkeys(("last_date", "previous_date", "reissue_date"), _is_date),
    **dict.fromkeys(("kiosk", "pupil", "scorer", "model", "path", "installation"), _is_text),
    **dict.fromkeys(("id", "backup_id", "round_id", "name"), _is_text),
    **dict.fromkeys(("map_position", "sticker_count", "retention_days", "day_count"), _is_count),
    "undone": _is_flag,
    "min_level": _accept(Level),
    "max_prompt_level": _accept(PromptLevel),
    "activity": _accept(ACTIVITIES),
    "avatar": _accept(AVATARS),
    "code": _accept((*PICTURE_CODES, "")),  # The spool's pupils have none.
    "code_index": _accept(range(len(PICTURE_CODES))),
    "state": _accept(("open", "closed", "removed")),
    "location": _accept(("backups", "damaged", "external", "drive")),
    "pending_erasure": _accept(range(3)),
    "settings": _is_settings,
    "preferences": _is_json_object,
}
# By table: SQL that is true for a row whose columns contradict each other. Any text or blob
# compares above every number.
CONTRADICTIONS = {
    "tries": """(counts AND rejected) OR place >= '' OR attempt >= '' OR iif(
        score IS NULL, outcome = 'scored', outcome != 'scored' OR score NOT BETWEEN 0 AND 10)""",
    "answers": "answer NOT IN (target, distractor)",
}


def decode_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def repair_value(column: str, value: Any) -> Any:
    """Return `value` if it is valid, else the only valid value one bit away, else a placeholder."""
    is_valid = VALIDATORS.get(column, lambda value: not isinstance(value, str) or _is_text(value))
    if value is None or is_valid(value):
        return value
    data = value.encode(errors="surrogateescape") if isinstance(value, str) else value
    texts = []
    if isinstance(data, bytes):
        number = int.from_bytes(data)
        flips = (0, *(1 << index for index in range(8 * len(data))))
        texts = [decode_text((number ^ flip).to_bytes(len(data))) for flip in flips]
    texts = list(filter(is_valid, texts))
    if isinstance(value, bytes) and decode_text(value) in texts:  # Only its type was changed.
        return decode_text(value)
    return texts[0] if len(texts) == 1 else LOST_JSON if column in JSON_COLUMNS else None


def has_valid_values(connection: sqlite3.Connection, table: str, columns: list[str]) -> bool:
    """`connection.text_factory` must be `decode_text`."""
    columns = [column for column in columns if column in VALIDATORS]
    if table == "rounds":
        columns.remove("id")  # Its index vouches for it, and the other columns have few values.
    expressions = ", ".join([CONTRADICTIONS.get(table, "false"), *columns])
    rows = connection.execute(f"SELECT DISTINCT {expressions} FROM {table}").fetchall()
    return not any(row[0] for row in rows) and all(
        VALIDATORS[column](value)
        for index, column in enumerate(columns, 1)
        for value in {row[index] for row in rows} - {None}
    )


def has_valid_references(connection: sqlite3.Connection) -> bool:
    queries = ["SELECT 1 WHERE (SELECT count(*) FROM kiosk) != 1"]
    for tables, column, parent_keys in (
        (ROUND_TABLES, "round", "SELECT number FROM rounds"),
        (PUPIL_TABLES, "pupil", "SELECT id FROM pupils"),
    ):
        queries += [
            f"SELECT 1 FROM (SELECT DISTINCT {column} FROM {table.name})"
            f" WHERE {column} NOT IN ({parent_keys})"
            for table in tables
        ]
    return not any(connection.execute(query).fetchone() for query in queries)
