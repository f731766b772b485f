"""Import the rows of the attached schema `other`, a copy in memory, into `main`."""

import sqlite3
from dataclasses import dataclass

from makeaface.storage.database.schema import list_columns
from makeaface.storage.database.tables import PUPIL_TABLES, ROUND_TABLES, ChildTable
from makeaface.storage.identity.aliases import resolve_aliases
from makeaface.storage.queries.tombstones import delete_erased_rows, insert_tombstones


@dataclass(frozen=True)
class ImportSummary:
    attempt_count: int  # New attempts.
    pupil_count: int  # New pupils.
    has_new_tombstones: bool


def import_rows(connection: sqlite3.Connection) -> ImportSummary:
    """Add the pupils, rounds and tombstones of `other`, within the caller's transaction.

    The operation is idempotent, and its result does not depend on the order of the sources.
    """
    tombstone_count = insert_tombstones(connection, "SELECT id, revision FROM other.erased")
    resolve_aliases(connection)
    pupil_columns = ", ".join(list_columns(connection, "pupils")[1:])
    pupil_count = connection.execute(f"""
        INSERT OR IGNORE INTO main.pupils ({pupil_columns}) SELECT {pupil_columns}
        FROM other.pupils WHERE id NOT IN (SELECT id FROM main.erased) ORDER BY number""").rowcount
    _import_rounds(connection)
    if delete_erased_rows(connection) and tombstone_count:
        connection.execute("UPDATE main.kiosk SET vacuum_pending = true")
    for table in PUPIL_TABLES:
        source = (
            f"main.pupils AS parent CROSS JOIN other.{table.name} AS child ON pupil = parent.id"
        )
        _import_child_rows(connection, table, "parent.id", source)
    row_counts = {}
    for table in ROUND_TABLES:
        source = f"""other.rounds AS source CROSS JOIN main.rounds AS parent USING (id)
            CROSS JOIN other.{table.name} AS child ON child.round = source.number"""
        row_counts[table.name] = _import_child_rows(
            connection, table, "parent.number", source, "ORDER BY source.number"
        )
    return ImportSummary(row_counts["tries"], pupil_count, tombstone_count > 0)


def _import_rounds(connection: sqlite3.Connection) -> None:
    """Of two versions of a round, the one with more revisions wins."""
    columns = ", ".join(list_columns(connection, "rounds")[1:])
    is_newer = """(excluded.revision, excluded.undone, coalesce(excluded.pupil, ''))
        > (revision, undone, coalesce(pupil, ''))"""
    is_better_dated = """(excluded.date_trusted < date_trusted
        OR (retention_start_date IS NULL AND excluded.retention_start_date IS NOT NULL))"""
    connection.execute(f"""
        INSERT INTO main.rounds ({columns})
        SELECT {columns} FROM other.rounds WHERE true ORDER BY number
        ON CONFLICT (id) DO UPDATE SET
            pupil = iif({is_newer}, excluded.pupil, pupil),
            undone = iif({is_newer}, excluded.undone, undone),
            revision = max(revision, excluded.revision),
            retention_start_date =
                iif({is_better_dated}, excluded.retention_start_date, retention_start_date),
            date_trusted = date_trusted AND excluded.date_trusted
        WHERE {is_newer} OR {is_better_dated}""")


def _import_child_rows(
    connection: sqlite3.Connection, table: ChildTable, parent_key: str, source: str, order: str = ""
) -> int:
    """Return the number of new rows. `source` is a FROM clause with the alias `child`."""
    if not connection.execute(f"SELECT 1 FROM other.{table.name} LIMIT 1").fetchall():
        return 0
    columns = list_columns(connection, table.name)[1:]
    conflict_action = "NOTHING"
    if revision := table.revision_column:
        assignments = ", ".join(f"{column} = excluded.{column}" for column in columns)
        conditions = [f"excluded.{revision} > {revision}"]
        conditions += [
            f"(excluded.{flag} > {flag} AND NOT {revision})" for flag in table.flag_columns
        ]
        conflict_action = f"UPDATE SET {assignments} WHERE {' OR '.join(conditions)}"
    count_query = f"SELECT count(*) FROM main.{table.name}"
    (old_count,) = connection.execute(count_query).fetchone()
    connection.execute(f"""
        INSERT INTO main.{table.name}
        SELECT {parent_key}, {", ".join(f"child.{column}" for column in columns)}
        FROM {source} WHERE true {order} ON CONFLICT DO {conflict_action}""")
    return int(connection.execute(count_query).fetchone()[0] - old_count)
