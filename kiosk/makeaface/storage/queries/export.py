"""Stream one row per attempt or per recognition answer, as CSV or JSON.

SQLite formats each line, which is about twice as fast as passing its cells through Python.
"""

import json
import sqlite3
from dataclasses import dataclass
from enum import Enum
from typing import TextIO

from makeaface.domain.pupils import build_pupil_labels
from makeaface.storage.database.columns import ANSWER_COLUMNS, ATTEMPT_COLUMNS, ROUND_COLUMNS
from makeaface.storage.queries.pupils import list_pupils
from makeaface.tables import escape_formula

_ROUND_COLUMNS = ("kiosk", "round", "pupil", "pupil_id", "date", "date_trusted", "activity")
_ATTEMPT_COLUMNS = ["undone" if name == "try_undone" else name for name in ATTEMPT_COLUMNS]
_ATTEMPT_COLUMNS.insert(_ATTEMPT_COLUMNS.index("outcome"), "seed")
_ANSWER_COLUMNS = [*ANSWER_COLUMNS, "undone"]
_ANSWER_COLUMNS.insert(_ANSWER_COLUMNS.index("level"), "correct")
_STORED_COLUMNS = ROUND_COLUMNS | ATTEMPT_COLUMNS | ANSWER_COLUMNS


def _select_columns(*value_types: type) -> set[str]:
    return {name for name, column in _STORED_COLUMNS.items() if column.value_type in value_types}


_BOOLEAN_COLUMNS = _select_columns(bool) | {"undone", "correct"}
_NUMBER_COLUMNS = _select_columns(int, float)
_FREE_TEXT_COLUMNS = _select_columns(str)  # A study's files may set these.
_ENUM_COLUMNS = {  # Never NULL, and never in need of escaping.
    name
    for name, column in _STORED_COLUMNS.items()
    if issubclass(column.value_type, Enum) and not column.is_nullable
}
_BATCH_SIZE = 1000


@dataclass(frozen=True)
class ExportTable:
    name: str
    columns: tuple[str, ...]
    expressions: dict[str, str]  # For the columns that are not stored under their own name.

    def get_expression(self, column: str) -> str:
        renamed_columns = {"round": "id", "pupil": "label", "pupil_id": "pupil"}
        return (renamed_columns | self.expressions).get(column, column)


ATTEMPTS = ExportTable(
    "tries", (*_ROUND_COLUMNS, *_ATTEMPT_COLUMNS), {"undone": "(undone OR try_undone)"}
)
ANSWERS = ExportTable(
    "answers", (*_ROUND_COLUMNS, *_ANSWER_COLUMNS), {"correct": "(answer = target)"}
)


def write_csv(
    connection: sqlite3.Connection,
    stream: TextIO,
    include_undone: bool = False,
    table: ExportTable = ATTEMPTS,
) -> None:
    connection.create_function("escape_cell", 1, _escape_csv_cell, deterministic=True)
    fields = []
    for column in table.columns:
        cell = table.get_expression(column)
        if column in _BOOLEAN_COLUMNS:
            cell = f"CASE {cell} WHEN 0 THEN 'false' WHEN 1 THEN 'true' END"
        elif column in _FREE_TEXT_COLUMNS:
            is_special = f"{cell} GLOB '*[^0-9a-z-]*' OR unicode({cell}) = unicode('-')"
            cell = f"iif({is_special}, escape_cell({cell}), {cell})"
        fields.append(("%s", cell))
    stream.write(",".join(table.columns))
    _write_lines(stream, _select_lines(connection, table, fields, "{}", include_undone), "\n")
    stream.write("\n")


def write_json(
    connection: sqlite3.Connection,
    stream: TextIO,
    include_undone: bool = False,
    table: ExportTable = ATTEMPTS,
) -> None:
    """Write one array, with one object per line."""
    fields = []
    for column in table.columns:
        cell = table.get_expression(column)
        conversion = "%s"
        if column in _BOOLEAN_COLUMNS:
            cell = f"CASE {cell} WHEN 0 THEN 'false' WHEN 1 THEN 'true' ELSE 'null' END"
        elif column in _NUMBER_COLUMNS:
            cell = f"coalesce({cell}, 'null')"
        elif column in _ENUM_COLUMNS:
            conversion = '"%s"'
        else:
            cell = f"CASE WHEN {cell} IS NULL THEN 'null' ELSE json_quote({cell}) END"
        fields.append((f'"{column}":{conversion}', cell))
    stream.write("[")
    _write_lines(stream, _select_lines(connection, table, fields, "{{{}}}", include_undone), ",\n")
    stream.write("\n]\n")


def _escape_csv_cell(text: str) -> str:
    """Quote `text`, with a leading apostrophe if a spreadsheet would evaluate it as a formula."""
    text = escape_formula(text)
    if any(character in text for character in ',"\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def _select_lines(
    connection: sqlite3.Connection,
    table: ExportTable,
    fields: list[tuple[str, str]],
    line_format: str,
    include_undone: bool,
) -> sqlite3.Cursor:
    """`fields` has a printf conversion and an SQL expression for each column."""
    round_conversions, round_cells = zip(*fields[: len(_ROUND_COLUMNS)], strict=True)
    conversions, cells = zip(("%s", "prefix"), *fields[len(_ROUND_COLUMNS) :], strict=True)
    # LIMIT keeps the subquery from being flattened, so a round's columns are formatted once. Both
    # scans are in key order; an outer ORDER BY would sort the whole export in memory.
    return connection.execute(
        f"""WITH labels (holder, label) AS MATERIALIZED (SELECT key, value FROM json_each(?))
        SELECT printf('{line_format.format(",".join(conversions))}', {", ".join(cells)})
        FROM (
            SELECT number, seed, undone,
                printf('{",".join(round_conversions)}', {", ".join(round_cells)}) AS prefix
            FROM rounds LEFT JOIN labels ON holder = pupil ORDER BY number LIMIT -1
        ) CROSS JOIN {table.name} ON round = number
        WHERE {table.get_expression("undone")} <= ?""",
        [json.dumps(build_pupil_labels(list_pupils(connection))), include_undone],
    )


def _write_lines(stream: TextIO, cursor: sqlite3.Cursor, separator: str) -> None:
    prefix = "\n"
    while batch := cursor.fetchmany(_BATCH_SIZE):
        stream.write(prefix + separator.join([line for (line,) in batch]))
        prefix = separator
