"""The former ids of pupils whom store version 2 renamed when it found its card moved.

A former id is an alias of the pupil, unless the card was a copy and the original went on using
that id for another child. An alias that is found to be in such use is set to map to itself.
"""

import sqlite3

from makeaface.storage.database.tables import PUPIL_TABLES

ERASED_ALIASES = """SELECT id, pupil FROM main.former_ids
    WHERE id != pupil AND pupil IN (SELECT id FROM main.erased)"""
_BOTH_ROUNDS = """(SELECT id, pupil, date FROM main.rounds
    UNION ALL SELECT id, pupil, date FROM other.rounds)"""


def resolve_aliases(connection: sqlite3.Connection) -> None:
    """Use each pupil's current id in `main` and in `other`, which must be a disposable copy."""
    connection.execute("INSERT OR IGNORE INTO main.former_ids SELECT * FROM other.former_ids")
    aliases = "SELECT id, pupil, reissue_date FROM main.former_ids WHERE id != pupil"
    for former_id, pupil_id, reissue_date in connection.execute(aliases).fetchall():
        is_another_child = connection.execute(
            f"""SELECT 1 FROM {_BOTH_ROUNDS} WHERE pupil = ?1 AND date >= ?3
                AND id NOT IN (SELECT id FROM {_BOTH_ROUNDS} WHERE pupil = ?2)
                AND id NOT IN (SELECT id FROM main.erased UNION ALL SELECT id FROM other.erased)
            UNION ALL SELECT 1 FROM main.erased WHERE id = ?1 LIMIT 1""",
            [former_id, pupil_id, reissue_date or ""],
        ).fetchall()
        if is_another_child:
            connection.execute("UPDATE main.former_ids SET pupil = id WHERE id = ?", [former_id])
        else:
            for schema in ("main", "other"):
                rename_pupil(connection, schema, former_id, pupil_id)


def rename_pupil(connection: sqlite3.Connection, schema: str, old_id: str, new_id: str) -> None:
    """Where `schema` has a row under both ids, the one under `new_id` stays."""
    columns = {"pupils": "id", "rounds": "pupil"} | {table.name: "pupil" for table in PUPIL_TABLES}
    for table, column in columns.items():
        connection.execute(
            f"UPDATE OR IGNORE {schema}.{table} SET {column} = ? WHERE {column} = ?",
            [new_id, old_id],
        )
        connection.execute(f"DELETE FROM {schema}.{table} WHERE {column} = ?", [old_id])
