"""Create backups, on request and automatically."""

import datetime
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from makeaface.domain.records import generate_id
from makeaface.storage.backups.comparison import is_redundant
from makeaface.storage.backups.erasure import list_incomplete_erasures
from makeaface.storage.backups.pruning import discard_unfinished_backups, prune_backup
from makeaface.storage.catalog import registry
from makeaface.storage.catalog.library import embed_library
from makeaface.storage.catalog.registry import Location
from makeaface.storage.database.connection import (
    connect_read_only,
    get_value,
    transaction,
    write_database_copy,
)
from makeaface.storage.database.errors import CorruptStoreError, StoreError
from makeaface.storage.database.files import STORE_FILE_NAME, choose_unused_path, shred_database
from makeaface.storage.database.session import StoreSession
from makeaface.storage.identity.kiosk_id import get_kiosk_id
from makeaface.storage.retention.policy import load_retention_policy
from makeaface.storage.spooling.reserve import RESERVE_BYTES
from makeaface.storage.spooling.spool import import_spool
from makeaface.storage.store import Store
from makeaface.storage.validation.stores import check_database, is_latest_version

AUTOMATIC_BACKUP_COUNT = 5
AUTOMATIC_LABEL = "auto"


@dataclass
class BackupReport:
    path: Path
    kept_path: Path | None = None  # Where the previous backup at `path` was moved.
    unsaved_attempt_count: int = 0  # Attempts in the backup that are not in the store.
    warnings: list[str] = field(default_factory=list)


def create_backup(store: Store, destination: Path | None = None) -> BackupReport:
    """Copy the store to `destination`, which is a file or a directory, or into `backups/`.

    This works when the store's disk is full or read-only, but the copy is then not registered.
    """
    if destination is None:
        with store.open_reader() as session:
            if not is_latest_version(
                store.path
            ):  # Unmigrated, so that its own package can read it.
                path = choose_unused_path(store.data_directory / Location.BACKUPS, "scores")
                with closing(connect_read_only(store.path)) as old, write_database_copy(old, path):
                    return BackupReport(path)
    with store.open_for_backup() as session:
        check_database(store.path)
        directory = store.data_directory / Location.BACKUPS
        report = BackupReport(_choose_target_path(destination or directory, not destination))
        is_internal = report.path.parent.resolve() == directory.resolve()
        _write_target(session, Location.BACKUPS if is_internal else Location.EXTERNAL, report)
        report.warnings += list_incomplete_erasures(session)
    return report


@contextmanager
def write_backup(
    session: StoreSession, path: Path, backup_id: str, on_started: Callable[[], None] | None = None
) -> Iterator[sqlite3.Connection]:
    """Yield a copy of the store with the school's stories, which then replaces `path`."""
    with suppress(sqlite3.OperationalError):  # The disk is full or read-only.
        session.connection.execute("UPDATE kiosk SET backup_count = backup_count + 1")
    with write_database_copy(session.connection, path, backup_id, on_started) as copy:
        yield copy
        embed_library(copy, session.data_directory)
        if get_value(copy, "SELECT vacuum_pending FROM kiosk"):
            copy.execute("VACUUM")
        copy.execute("UPDATE kiosk SET backup_id = ?, vacuum_pending = false", [backup_id])


def write_internal_backup(
    session: StoreSession, label: str, date: datetime.date | None = None
) -> Path:
    """Copy the store to backups/LABEL-DATE-N.db."""
    path = choose_unused_path(session.data_directory / Location.BACKUPS, label, date)
    backup_id = generate_id()
    with write_backup(session, path, backup_id):
        registry.register_backup(session, Location.BACKUPS, path, backup_id)
    return path


def rotate_automatic_backups(session: StoreSession, today: datetime.date) -> None:
    """Make today's automatic backup and delete the surplus."""
    directory = session.data_directory / Location.BACKUPS
    has_content = get_value(
        session.connection,
        """SELECT 1 FROM rounds UNION ALL SELECT 1 FROM pupils
        UNION ALL SELECT 1 FROM kiosk WHERE settings != '{}' OR preferences != '{}' LIMIT 1""",
    )
    if not has_content or (directory / f"{AUTOMATIC_LABEL}-{today}-1.db").exists():
        return
    required_bytes = 2 * session.path.stat().st_size + 2 * RESERVE_BYTES
    if shutil.disk_usage(session.data_directory).free < required_bytes:
        raise StoreError(f"no automatic backup was made: the disk of {directory} is too full")
    write_internal_backup(session, AUTOMATIC_LABEL, today)
    backups = [
        backup
        for backup in registry.list_backups(session)
        if backup.location == Location.BACKUPS and backup.path.match(f"{AUTOMATIC_LABEL}-*")
    ]
    for backup in backups[:-AUTOMATIC_BACKUP_COUNT]:
        if is_redundant(session.connection, backup.path):
            shred_database(backup.path)
            registry.unregister_backups(session, [backup])


def _choose_target_path(destination: Path, is_directory: bool) -> Path:
    if is_directory or destination.is_dir():
        return choose_unused_path(destination, "scores")
    if not destination.parent.is_dir():
        raise StoreError(f"there is no directory {destination.parent}")
    if destination.exists() and not destination.is_file():
        raise StoreError(f"{destination} is not a regular file")
    if destination.resolve().name == STORE_FILE_NAME:
        raise StoreError(f"{STORE_FILE_NAME} is the name of a live store: choose another name")
    return destination.resolve() if destination.is_symlink() else destination


def _write_target(session: StoreSession, location: Location, report: BackupReport) -> None:
    """Register the backup between the creation of its partial file and its first byte.

    A kill then leaves no unregistered data, and the partial file proves that an entry's backup
    never existed. A backup that replaces another takes over its id and its entry.
    """
    path = report.path
    old_id = _check_previous_backup(session, path)
    old_entries = [
        backup
        for backup in registry.list_backups(session)
        if (backup.path, backup.backup_id) == (path.resolve(), old_id)
    ]
    with _warn_if_unregistered(report):
        discard_unfinished_backups(session, path.resolve())
        for backup in old_entries:
            policy = load_retention_policy(session.connection)
            if backup.pending_erasure and prune_backup(session, backup, policy) is not None:
                registry.mark_erasure_complete(session, [backup])
    if old_id is not None and not is_redundant(session.connection, path):
        report.kept_path = choose_unused_path(path.parent, f"{path.stem}-kept")
    backup_id = generate_id() if report.kept_path or old_id is None else old_id

    def register_target() -> None:
        with _warn_if_unregistered(report):
            registry.register_backup(session, location, path, backup_id)

    try:
        with write_backup(session, path, backup_id, register_target) as copy:
            report.unsaved_attempt_count = import_spool(copy, session.data_directory)
            if report.kept_path:
                path.rename(report.kept_path)
                with _warn_if_unregistered(report), transaction(session.connection):
                    registry.unregister_backups(session, old_entries)
                    registry.register_backup(session, location, report.kept_path, old_id or "")
    except BaseException:
        if backup_id != old_id:
            with _warn_if_unregistered(report):
                query = "DELETE FROM backups WHERE backup_id = ?"
                session.connection.execute(query, [backup_id])
        raise


def _check_previous_backup(session: StoreSession, path: Path) -> str | None:
    """Return the id of this kiosk's backup at `path`, or None if there is no file."""
    with suppress(CorruptStoreError):
        identity = registry.read_backup_identity(path)
        if identity is None:
            return None
        if identity.kiosk_id == get_kiosk_id(session.connection) and not path.samefile(
            session.path
        ):
            return identity.backup_id
    raise StoreError(f"{path} exists and is not a backup of this store: choose another name")


@contextmanager
def _warn_if_unregistered(report: BackupReport) -> Iterator[None]:
    """A store on a failing disk needs a backup the most, so its errors do not prevent one."""
    try:
        yield
    except (sqlite3.OperationalError, StoreError) as error:
        report.warnings[:] = [f"`erase` will not know of this copy: {error}"]
