"""Decide whether a backup holds data that would be lost with it."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from makeaface.storage.database.errors import CorruptStoreError
from makeaface.storage.database.tables import ROUND_TABLES
from makeaface.storage.queries.tombstones import IS_ROUND_ERASED
from makeaface.storage.retention.policy import RetentionPolicy, load_retention_policy
from makeaface.storage.validation.stores import attach_for_reading


def is_redundant(
    connection: sqlite3.Connection, path: Path, policy: RetentionPolicy | None = None
) -> bool:
    """Return whether the store has every attempt of `path` that is neither erased nor expired."""
    with suppress(CorruptStoreError), attach_for_reading(connection, path):
        return not has_unique_rows(connection, policy or load_retention_policy(connection))
    return False


def has_unique_rows(connection: sqlite3.Connection, policy: RetentionPolicy) -> bool:
    """Return whether `other` has an attempt, neither erased nor expired, that `main` lacks."""
    is_expired = policy.build_condition("candidate")
    for table in ROUND_TABLES:
        if not connection.execute(f"SELECT 1 FROM other.{table.name} LIMIT 1").fetchall():
            continue
        is_same_key = " AND ".join(f"stored.{key} = child.{key}" for key in table.key_columns)
        # CASE makes SQLite evaluate the costly conditions only for the missing rows.
        query = f"""
            SELECT 1 FROM other.rounds AS candidate LEFT JOIN main.rounds AS parent USING (id)
            CROSS JOIN other.{table.name} AS child ON child.round = candidate.number
            LEFT JOIN main.{table.name} AS stored
                ON stored.round = parent.number AND {is_same_key}
            WHERE CASE WHEN stored.round IS NULL
                THEN NOT {IS_ROUND_ERASED} AND (parent.id IS NOT NULL OR NOT {is_expired}) END
            LIMIT 1"""
        if connection.execute(query).fetchall():
            return True
    return False
