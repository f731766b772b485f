"""Tombstones: the ids of erased pupils and rounds, which no merge or restore brings back.

A round's tombstone covers revisions up to its own. A later revision survives, because a teacher
may have moved the round to the pupil who really played it.
"""

import json
import sqlite3
from collections.abc import Collection

from makeaface.domain.pupils import PICTURE_CODES
from makeaface.storage.database.tables import PUPIL_TABLES

ALL_REVISIONS = 2**31
# A condition on a row of `rounds` that has the alias `candidate`.
IS_ROUND_ERASED = """(
    coalesce(candidate.pupil, '') IN (SELECT id FROM main.erased)
    OR EXISTS (
        SELECT 1 FROM main.erased AS tombstone
        WHERE tombstone.id = candidate.id AND tombstone.revision >= candidate.revision
    )
)"""


def insert_pupil_tombstones(
    connection: sqlite3.Connection, pupil_ids: Collection[str], *, is_inverted: bool
) -> None:
    """Cover `pupil_ids`; or, if `is_inverted`, all other pupils and all guests' rounds."""
    ids = "(SELECT value FROM json_each(?1))"
    sources = [f"(SELECT value AS id FROM {ids})"]
    if is_inverted:
        sources = [
            f"pupils WHERE id NOT IN {ids}",
            f"rounds WHERE coalesce(pupil, '') NOT IN {ids}",
        ]
    for source in sources:
        query = f"SELECT id, {ALL_REVISIONS} FROM {source}"
        insert_tombstones(connection, query, json.dumps(list(pupil_ids)))


def insert_tombstones(
    connection: sqlite3.Connection, query: str, *parameters: object, schema: str = "main"
) -> int:
    """Store the (id, revision) rows of `query` in `schema`, and return the number changed."""
    return connection.execute(
        f"INSERT INTO {schema}.erased SELECT * FROM ({query}) WHERE true ON CONFLICT"
        " DO UPDATE SET revision = excluded.revision WHERE excluded.revision > revision",
        parameters,
    ).rowcount


def insert_tombstones_for_all(connection: sqlite3.Connection, source_schema: str) -> None:
    """Store in `main` a tombstone for every pupil and round of `source_schema`."""
    for table in ("pupils", "rounds"):
        insert_tombstones(connection, f"SELECT id, {ALL_REVISIONS} FROM {source_schema}.{table}")


def delete_erased_rows(connection: sqlite3.Connection, schema: str = "main") -> int:
    """Delete what the tombstones of `schema` cover, and return the number of rounds and pupils.

    An erased pupil's rounds get tombstones too, since an older copy may hold them as a guest's.
    """
    erased_ids = f"SELECT id FROM {schema}.erased"
    if not connection.execute(f"{erased_ids} LIMIT 1").fetchall():
        return 0
    # NOT INDEXED: an index that lacks an entry must not hide a round from erasure.
    rounds = f"{schema}.rounds NOT INDEXED"
    query = f"SELECT id, revision FROM {rounds} WHERE pupil IN ({erased_ids})"
    insert_tombstones(connection, query, schema=schema)
    round_count = connection.execute(f"""
        DELETE FROM {schema}.rounds WHERE number IN (
            SELECT number FROM {rounds} CROSS JOIN {schema}.erased USING (id)
            WHERE rounds.revision <= erased.revision
        )""").rowcount
    if schema == "main":
        codes = connection.execute(f"SELECT code FROM main.pupils WHERE id IN ({erased_ids})")
        connection.executemany(
            "INSERT OR REPLACE INTO main.freed_codes (code_index) VALUES (?)",
            [(PICTURE_CODES.index(code),) for (code,) in codes if code in PICTURE_CODES],
        )
    for table in PUPIL_TABLES:
        connection.execute(f"DELETE FROM {schema}.{table.name} WHERE pupil IN ({erased_ids})")
    query = f"DELETE FROM {schema}.pupils WHERE id IN ({erased_ids})"
    return round_count + connection.execute(query).rowcount
