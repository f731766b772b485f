"""Apply erasure and retention to the registered backups."""

import glob
import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from makeaface.files import shred_files
from makeaface.storage.backups.comparison import has_unique_rows, is_redundant
from makeaface.storage.catalog import registry
from makeaface.storage.catalog.library import IS_ITEM_REMOVED
from makeaface.storage.catalog.registry import Backup, Location, PendingErasure
from makeaface.storage.database import connection as database
from makeaface.storage.database import files
from makeaface.storage.database.connection import attach_database, get_value, transaction
from makeaface.storage.database.errors import (
    CorruptStoreError,
    ForeignDatabaseError,
    StoreError,
    translate_sqlite_errors,
)
from makeaface.storage.database.locking import lock_if_live_store
from makeaface.storage.database.schema import apply_migrations
from makeaface.storage.database.session import StoreSession
from makeaface.storage.identity.aliases import ERASED_ALIASES, rename_pupil
from makeaface.storage.identity.kiosk_id import get_kiosk_id
from makeaface.storage.queries import tombstones
from makeaface.storage.recovery.id_repair import repair_ids, repair_pupil_references
from makeaface.storage.recovery.salvage import salvage_store
from makeaface.storage.retention.policy import RetentionPolicy
from makeaface.storage.validation.stores import attach_for_reading, check_database

DAMAGED_RETENTION_DAYS = 30  # A corrupt file cannot be pruned, so it is deleted sooner.
_OTHER_STORE_LOCK_TIMEOUT_SECONDS = 10  # Bounded, since two stores may list each other.


@dataclass
class PruningReport:
    pruned_paths: list[Path] = field(default_factory=list)
    deleted_paths: list[Path] = field(default_factory=list)  # Corrupt files.
    missing_paths: list[Path] = field(default_factory=list)  # With no erasure pending.
    failures: list[str] = field(default_factory=list)  # One sentence for each backup.


def prune_backups(session: StoreSession, policy: RetentionPolicy) -> PruningReport:
    """Delete erased and expired rows from every backup whose path is reachable."""
    shred_files(files.list_partial_files(session.path))
    shred_files((session.data_directory / Location.BACKUPS).glob(".*.partial-*"))
    report = PruningReport()
    for backup in registry.list_backups(session):
        if backup.location == Location.EXTERNAL:
            with suppress(OSError):  # Its disk is read-only, which pruning reports.
                discard_unfinished_backups(session, backup.path)
    with transaction(session.connection):
        registry.refresh_registry(session)
    for backup in registry.list_backups(session):
        try:
            if backup.is_internal:
                _prune_internal_backup(session, backup, policy, report)
            elif backup.location == Location.EXTERNAL:
                _prune_external_backup(session, backup, policy, report)
        except CorruptStoreError as error:  # Another file may have been saved under that name.
            report.failures.append(f"{error}. If it is the backup, delete it")
        except (StoreError, OSError) as error:
            report.failures.append(str(error))
    return report


def prune_backup(session: StoreSession, backup: Backup, policy: RetentionPolicy) -> bool | None:
    """Return whether rows were deleted, or None if `backup.path` is absent or another backup.

    Erased rows are deleted from any store at that path. A file is migrated only if it changes.
    """
    connection, path = session.connection, backup.path
    if not os.access(path, os.F_OK):
        return None
    with lock_if_live_store(path, _OTHER_STORE_LOCK_TIMEOUT_SECONDS):
        if not (identity := registry.read_backup_identity(path)):
            return None
        is_same_kiosk = identity.kiosk_id == get_kiosk_id(connection)
        is_match = backup.is_internal or (
            identity.backup_id == backup.backup_id if backup.backup_id else is_same_kiosk
        )
        is_expired = _build_expiry_condition(connection, backup, policy) if is_match else "false"
        with attach_for_reading(connection, path):
            if is_match and backup.pending_erasure == PendingErasure.EVERYTHING:
                tombstones.insert_tombstones_for_all(connection, "other")
            is_obsolete = has_erased_rows(connection, is_own=is_match) or bool(
                get_value(connection, f"SELECT 1 FROM other.rounds AS candidate WHERE {is_expired}")
            )
        # A kill may have fallen between the deletion and the VACUUM.
        if is_obsolete or (is_match and backup.pending_erasure and _is_writable(path)):
            if not _is_writable(path):
                raise StoreError(f"{path} is read-only")
            with translate_sqlite_errors(path):
                with closing(database.connect_read_write(path)) as other:
                    apply_migrations(other)
                with attach_database(connection, database.get_read_write_uri(path)):
                    _delete_obsolete_rows(connection, is_expired, is_own=is_match)
                    if backup.is_internal:  # A recovery must know what has yet to be erased.
                        registry.export_registry(connection)
                    connection.execute("VACUUM other")
            files.mask_time_of_day(path)
    return is_obsolete if is_match else None


def has_erased_rows(connection: sqlite3.Connection, *, is_own: bool = True) -> bool:
    """Return whether `other` has anything that `main` has erased.

    Former ids and stories have that meaning only in the kiosk's own backups.
    """
    queries = [
        "other.pupils WHERE id IN (SELECT id FROM main.erased)",
        # A file that has every tombstone has applied them, in the same transaction.
        "(SELECT * FROM main.erased EXCEPT SELECT * FROM other.erased LIMIT 1)"
        f" CROSS JOIN other.rounds AS candidate WHERE {tombstones.IS_ROUND_ERASED}",
    ]
    if is_own:
        queries.append(f"other.pupils WHERE id IN (SELECT id FROM ({ERASED_ALIASES}))")
        queries.append(f"other.library AS item WHERE {IS_ITEM_REMOVED}")
    return any(get_value(connection, f"SELECT 1 FROM {query} LIMIT 1") for query in queries)


def discard_unfinished_backups(session: StoreSession, path: Path) -> None:
    """Shred what killed writes to `path` left, and unregister the backups that they would be."""
    if not (partial_paths := files.list_partial_files(path)):
        return
    identity = None
    with suppress(CorruptStoreError):
        identity = registry.read_backup_identity(path)
    unfinished_backups = [
        backup
        for backup in registry.list_backups(session)
        if backup.backup_id and backup.backup_id != (identity and identity.backup_id)
        if any(backup.backup_id in partial_path.name for partial_path in partial_paths)
    ]
    with transaction(session.connection):
        registry.unregister_backups(session, unfinished_backups)
        shred_files(partial_paths)


def _prune_external_backup(
    session: StoreSession, backup: Backup, policy: RetentionPolicy, report: PruningReport
) -> None:
    """A kill can fall between the renaming of a backup that is kept and its new entry."""
    kept_paths = backup.path.parent.glob(f"{glob.escape(backup.path.stem)}-kept-*.db")
    for path in (backup.path, *kept_paths):
        if prune_backup(session, replace(backup, path=path), policy) is not None:
            report.pruned_paths.append(path)
            registry.mark_erasure_complete(session, [backup])
            return
    if not backup.pending_erasure:
        report.missing_paths.append(backup.path)


def _prune_internal_backup(
    session: StoreSession, backup: Backup, policy: RetentionPolicy, report: PruningReport
) -> None:
    connection = session.connection
    if backup.location == Location.DAMAGED:
        day_count = min(policy.retention_days, DAMAGED_RETENTION_DAYS)
        damaged_policy = replace(policy, retention_days=day_count)
        if not backup.pending_erasure and not _has_expired(connection, backup, damaged_policy):
            return
    else:
        try:
            identity = registry.read_backup_identity(backup.path)
            # A copied card's former pupils still play on the original, so they get no tombstone.
            is_former_class = identity and identity.kiosk_id != get_kiosk_id(connection)
            is_discarded = is_former_class and backup.pending_erasure == PendingErasure.EVERYTHING
            if not is_discarded and prune_backup(session, backup, policy) is not None:
                report.pruned_paths.append(backup.path)
                registry.mark_erasure_complete(session, [backup])
                is_old = _has_expired(connection, backup, policy)
                if not is_old or not is_redundant(connection, backup.path, policy):
                    return
            files.shred_database(backup.path)
            registry.unregister_backups(session, [backup])
            return
        except ForeignDatabaseError:  # Another program's file.
            registry.unregister_backups(session, [backup])
            return
        except CorruptStoreError as error:
            with suppress(CorruptStoreError):
                check_database(backup.path)
                raise StoreError(f"{backup.path} was not pruned: the store is damaged") from error
    _replace_corrupt_backup(session, backup, policy)
    report.deleted_paths.append(backup.path)


def _replace_corrupt_backup(session: StoreSession, backup: Backup, policy: RetentionPolicy) -> None:
    """Shred a corrupt file, after saving as a backup any readable attempt that the store lacks."""
    connection = session.connection
    if backup.pending_erasure != PendingErasure.EVERYTHING and backup.path.is_file():
        with translate_sqlite_errors(backup.path), salvage_store(backup.path) as salvaged:
            with attach_database(connection, salvaged.uri):
                known_ids = "SELECT id FROM main.erased UNION ALL SELECT id FROM main."
                for table in ("pupils", "rounds"):
                    repair_ids(connection, f"other.{table}", known_ids + table)
                repair_pupil_references(connection, "other", known_ids + "pupils")
                has_only_copy = has_unique_rows(connection, policy)
                _delete_obsolete_rows(connection, policy.build_condition("candidate"), is_own=True)
            if has_only_copy:
                directory = session.data_directory / Location.BACKUPS
                path = files.choose_unused_path(directory, files.SALVAGED_LABEL)
                with database.write_database_copy(salvaged.connection, path) as copy:
                    copy.execute("VACUUM")
                    registry.register_backup(session, Location.BACKUPS, path)
    files.shred_database(backup.path)
    registry.unregister_backups(session, [backup])


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def _has_expired(connection: sqlite3.Connection, backup: Backup, policy: RetentionPolicy) -> bool:
    """Return whether the backup was registered longer ago than `policy` allows."""
    query = f"SELECT {policy.build_condition('backups')} FROM main.backups WHERE number = ?"
    return bool(get_value(connection, query, backup.number))


def _build_expiry_condition(
    connection: sqlite3.Connection, backup: Backup, policy: RetentionPolicy
) -> str:
    """The store knows a round's age better than a backup does, so its rounds never expire here."""
    is_old = policy.build_condition("candidate")
    # Nothing in a backup is younger than its registration, but a live store may have grown.
    if (backup.backup_id or backup.is_internal) and _has_expired(connection, backup, policy):
        is_old = "true"
    return f"({is_old} AND candidate.id NOT IN (SELECT id FROM main.rounds))"


def _delete_obsolete_rows(connection: sqlite3.Connection, is_expired: str, *, is_own: bool) -> None:
    with transaction(connection):
        query = "SELECT id, revision FROM main.erased"
        tombstones.insert_tombstones(connection, query, schema="other")
        if is_own:
            connection.execute(
                "INSERT OR IGNORE INTO other.former_ids SELECT * FROM main.former_ids"
            )
            for former_id, pupil_id in connection.execute(ERASED_ALIASES).fetchall():
                rename_pupil(connection, "other", former_id, pupil_id)
            connection.execute(f"DELETE FROM other.library AS item WHERE {IS_ITEM_REMOVED}")
            connection.execute("""INSERT OR IGNORE INTO other.library (name, removal_count)
                SELECT name, removal_count FROM main.library""")
        tombstones.delete_erased_rows(connection, "other")
        connection.execute(f"DELETE FROM other.rounds AS candidate WHERE {is_expired}")
