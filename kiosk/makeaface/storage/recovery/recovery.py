"""Replace a damaged or missing store with its readable rows, completed from the backups."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from makeaface.domain.records import generate_id
from makeaface.files import fsync_path
from makeaface.storage.catalog import library, registry
from makeaface.storage.catalog.registry import Location
from makeaface.storage.database import files, schema
from makeaface.storage.database.connection import (
    attach_database,
    get_value,
    transaction,
    write_database_copy,
)
from makeaface.storage.database.errors import StoreError, translate_sqlite_errors
from makeaface.storage.database.session import StoreSession
from makeaface.storage.database.tables import PUPIL_TABLES
from makeaface.storage.identity.aliases import resolve_aliases
from makeaface.storage.identity.kiosk_id import get_kiosk_id
from makeaface.storage.identity.row_import import import_rows
from makeaface.storage.queries.tombstones import delete_erased_rows, insert_tombstones
from makeaface.storage.recovery.id_repair import repair_ids, repair_pupil_references
from makeaface.storage.recovery.salvage import REBUILT_REVISION, salvage_store
from makeaface.storage.validation.stores import load_into_memory
from makeaface.storage.validation.values import LOST_JSON

_COUNT_ATTEMPTS = "SELECT count(*) FROM tries"
_ATTEMPT_KEY_COLUMNS = ("round", "place", "attempt")
_DECISION_COLUMNS = ("counts", "rejected", "try_undone", "try_revision")


def recover_store(data_directory: Path) -> str:
    """Rebuild the store, and describe the result. The caller holds the lock.

    The damaged file stays in place until its replacement is complete.
    """
    path = data_directory / files.STORE_FILE_NAME
    with translate_sqlite_errors(path), salvage_store(path) as salvaged:
        connection = salvaged.connection
        session = StoreSession(connection, data_directory)
        salvaged_count = get_value(connection, _COUNT_ATTEMPTS)
        _import_backups(session)
        with transaction(connection):
            _resolve_references(connection)
        suffixes = ["", *files.SIDECAR_SUFFIXES]
        suffixes = [suffix for suffix in suffixes if files.append_suffix(path, suffix).exists()]
        damaged_path = files.choose_unused_path(data_directory / Location.DAMAGED, "scores")
        with write_database_copy(connection, path) as copy:
            copy.execute("VACUUM")
            _link_damaged_files(path, damaged_path, suffixes)
        added_count = max(get_value(connection, _COUNT_ATTEMPTS) - salvaged_count, 0)
    fault = f"was damaged and is set aside as {damaged_path}" if suffixes else "was missing"
    return (
        f"The store {fault}. Tries read from it: {salvaged_count}. "
        f"Tries added from backups: {added_count}"
    )


def _import_backups(session: StoreSession) -> None:
    """Import this kiosk's reachable backups, newest first, following each one's own registry."""
    registry.refresh_registry(session)
    backup_counts: dict[Path, int] = {}
    visited_paths = set[Path]()
    while True:
        for backup in registry.list_backups(session):
            is_backup = backup.location in (Location.BACKUPS, Location.EXTERNAL)
            if is_backup and backup.path.name != session.path.name:
                with suppress(StoreError, OSError):  # Unreachable, or damaged too.
                    if identity := registry.read_backup_identity(backup.path):
                        backup_counts[backup.path] = identity.backup_count
        if not (paths := backup_counts.keys() - visited_paths):
            return
        path = max(paths, key=lambda path: (backup_counts[path], path.stat().st_mtime, path))
        visited_paths.add(path)
        with (
            suppress(StoreError, OSError),
            load_into_memory(path) as other,
            attach_database(session.connection, other.uri),
            transaction(session.connection),
        ):
            insert_tombstones(session.connection, "SELECT id, revision FROM other.erased")
            if not path.name.startswith((files.REPLACED_LABEL_PREFIX, files.SALVAGED_LABEL)):
                _import_backup(session.connection)


def _import_backup(connection: sqlite3.Connection) -> None:
    repair_ids(connection, "main.kiosk", "SELECT id FROM other.kiosk")
    if not get_kiosk_id(connection):
        connection.execute("DELETE FROM main.kiosk")
        connection.execute("INSERT INTO main.kiosk SELECT * FROM other.kiosk")
    if get_kiosk_id(connection) != get_kiosk_id(connection, "other"):
        return
    connection.execute("INSERT OR IGNORE INTO main.freed_codes SELECT * FROM other.freed_codes")
    library.import_removals(connection)
    # The backup's registry may be stale, but a lost entry would hide a backup from erasure.
    if not get_value(
        connection, "SELECT 1 FROM main.backups WHERE location IN ('external', 'drive')"
    ):
        columns = ", ".join(schema.list_columns(connection, "backups")[1:])
        connection.execute(f"""
            INSERT OR IGNORE INTO main.backups ({columns}) SELECT {columns} FROM other.backups
            WHERE location IN ('external', 'drive')""")
    resolve_aliases(connection)
    for table in ("pupils", "rounds"):
        repair_ids(connection, f"main.{table}", f"SELECT id FROM other.{table}")
    _overwrite_damaged_rows(connection)
    # Lost rows keep their numbers where those are free, and so their order.
    for table in ("pupils", "rounds"):
        connection.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table}")
    import_rows(connection)


def _overwrite_damaged_rows(connection: sqlite3.Connection) -> None:
    """Where a value cannot have changed since the backup, the backup's is the one to trust."""

    def copy_columns(table: str, columns: list[str], condition: str, joins: str = "") -> None:
        values = ", ".join(f"source.{column}" for column in columns)
        old_values = ", ".join(f"damaged.{column}" for column in columns)
        connection.execute(f"""
            UPDATE main.{table} AS damaged SET ({", ".join(columns)}) = ({values})
            FROM other.{table} AS source {joins}
            WHERE {condition} AND ({old_values}) IS NOT ({values})""")

    is_same_id = "damaged.id = source.id"
    for table, column in (("kiosk", "settings"), ("kiosk", "preferences"), ("pupils", "settings")):
        copy_columns(table, [column], f"{is_same_id} AND damaged.{column} = '{LOST_JSON}'")
    copy_columns("pupils", ["code"], is_same_id)
    round_columns = schema.list_columns(connection, "rounds")[2:]
    copy_columns("rounds", round_columns, f"{is_same_id} AND damaged.revision = {REBUILT_REVISION}")
    copy_columns("rounds", ["kiosk", "date", "activity", "seed"], is_same_id)
    copy_columns(
        "rounds", ["pupil", "undone"], f"{is_same_id} AND damaged.revision = source.revision"
    )
    joins = """JOIN other.rounds AS source_round ON source_round.number = source.round
        JOIN main.rounds AS parent ON parent.id = source_round.id"""
    is_same_row = """(damaged.round, damaged.place, damaged.attempt)
        = (parent.number, source.place, source.attempt)"""
    columns = schema.list_columns(connection, "tries")
    columns = [name for name in columns if name not in (*_ATTEMPT_KEY_COLUMNS, *_DECISION_COLUMNS)]
    # A row with a damaged key is absent from the backup, and equals one that the store lacks.
    lost_attempts = connection.execute(f"""
        SELECT {", ".join(f"source.{column}" for column in columns)} FROM other.tries AS source
        {joins} WHERE NOT EXISTS (SELECT 1 FROM main.tries AS damaged WHERE {is_same_row})
        LIMIT 2""").fetchall()
    if len(lost_attempts) == 1:
        connection.execute(
            f"""DELETE FROM main.tries AS damaged
            WHERE ({", ".join(columns)}) IS ({", ".join("?" * len(columns))})
                AND round IN (SELECT number FROM main.rounds
                    WHERE id IN (SELECT id FROM other.rounds))
                AND NOT EXISTS (SELECT 1 FROM other.tries AS source {joins} WHERE {is_same_row})""",
            lost_attempts[0],
        )
    copy_columns("tries", columns, is_same_row, joins)


def _resolve_references(connection: sqlite3.Connection) -> None:
    """Fill in what neither the damaged file nor a backup could supply."""
    known_ids = "SELECT id FROM main.pupils"
    repair_pupil_references(connection, "main", known_ids)
    delete_erased_rows(connection)
    is_unknown = f"pupil NOT NULL AND pupil NOT IN ({known_ids})"
    connection.execute(f"UPDATE rounds SET pupil = NULL WHERE {is_unknown}")
    for table in PUPIL_TABLES:
        connection.execute(f"DELETE FROM {table.name} WHERE {is_unknown}")
    connection.execute("UPDATE rounds SET revision = 0 WHERE revision = ?", [REBUILT_REVISION])
    connection.execute(
        "UPDATE kiosk SET id = coalesce("
        " (SELECT kiosk FROM rounds WHERE kiosk != '' ORDER BY number DESC), ?) WHERE id = ''",
        [generate_id()],
    )
    connection.execute("UPDATE rounds SET kiosk = (SELECT id FROM kiosk) WHERE kiosk = ''")
    connection.execute("UPDATE kiosk SET is_recovered = true, backup_id = ''")
    schema.save_schema_checksum(connection)


def _link_damaged_files(path: Path, damaged_path: Path, suffixes: list[str]) -> None:
    """Hard-link the database, so that a power cut never leaves the directory without a store."""
    for suffix in suffixes:
        os.link(files.append_suffix(path, suffix), files.append_suffix(damaged_path, suffix))
    fsync_path(damaged_path.parent)
    for suffix in filter(None, suffixes):
        files.append_suffix(path, suffix).unlink()
