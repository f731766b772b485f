"""Restores ids with one damaged character. Two random ids are never that close by chance."""

import sqlite3
from collections import defaultdict

from makeaface.storage.database.tables import PUPIL_TABLES
from makeaface.storage.identity.aliases import rename_pupil


def repair_ids(connection: sqlite3.Connection, table: str, intact_query: str) -> None:
    """Give each row of `table` the similar id that `intact_query` selects, if there is one."""
    for damaged_id, intact_id in _match_ids(connection, f"SELECT id FROM {table}", intact_query):
        query = f"UPDATE OR IGNORE {table} SET id = ? WHERE id = ?"
        connection.execute(query, [intact_id, damaged_id])


def repair_pupil_references(connection: sqlite3.Connection, schema: str, intact_query: str) -> None:
    tables = ["rounds", *(table.name for table in PUPIL_TABLES)]
    query = " UNION ".join(f"SELECT pupil FROM {schema}.{table}" for table in tables)
    for damaged_id, intact_id in _match_ids(connection, query, intact_query):
        rename_pupil(connection, schema, damaged_id, intact_id)


def _match_ids(
    connection: sqlite3.Connection, damaged_query: str, intact_query: str
) -> list[tuple[str, str]]:
    """Return (damaged id, intact id) pairs."""
    intact_ids = {value for (value,) in connection.execute(intact_query)}
    damaged_ids = defaultdict[str, list[str]](list)
    for value in {value for (value,) in connection.execute(damaged_query)} - intact_ids - {None}:
        for pattern in _mask_each_character(value):
            damaged_ids[pattern].append(value)
    return [
        (damaged_id, intact_id)
        for intact_id in (intact_ids if damaged_ids else ())
        for pattern in _mask_each_character(intact_id)
        for damaged_id in damaged_ids.get(pattern, ())
    ]


def _mask_each_character(value: object) -> list[str]:
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return [f"{text[:index]} {text[index + 1 :]}" for index in range(len(text))]
