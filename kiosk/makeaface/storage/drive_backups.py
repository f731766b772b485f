"""Backups on USB drives, which the daemon sees only as staged copies in its data directory.

The caller moves the files, deletes its staged copies, and reports each outcome, because only it
knows when a write is durable.
"""

import datetime
import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from makeaface.domain.dates import parse_stored_date
from makeaface.domain.records import generate_id
from makeaface.storage.backups.comparison import is_redundant
from makeaface.storage.backups.creation import write_backup
from makeaface.storage.backups.pruning import prune_backup
from makeaface.storage.catalog import registry
from makeaface.storage.catalog.registry import Backup, Location, PendingErasure
from makeaface.storage.database.connection import get_value
from makeaface.storage.database.errors import StoreError
from makeaface.storage.database.session import StoreSession
from makeaface.storage.identity.kiosk_id import get_kiosk_id
from makeaface.storage.retention.policy import load_retention_policy
from makeaface.storage.spooling.spool import import_spool
from makeaface.storage.store import Store
from makeaface.storage.validation.stores import check_database, load_into_memory

_COUNT_ERASURES = (
    "SELECT (SELECT count(*) FROM erased) + (SELECT total(removal_count) FROM library)"
)


@dataclass(frozen=True)
class DriveBackupState:
    """The result of pruning a staged backup that this kiosk made or was restored from."""

    backup_id: str
    needs_write_back: bool  # Rows were deleted from the staged file.
    is_redundant: bool  # The store has all its attempts, so a newer backup may replace it.
    erasure_count: int  # Detects an erasure between pruning and confirmation.


class DriveBackupRegistry:
    def __init__(self, store: Store) -> None:
        self._store = store

    def stage_backup(self, staged_path: Path) -> DriveBackupState:
        """Write a backup to `staged_path`, without registering it."""
        with self._store.open_for_backup() as session:
            check_database(session.path)
            backup_id = generate_id()
            with write_backup(session, staged_path, backup_id) as copy:
                import_spool(copy, session.data_directory)
            erasure_count = get_value(session.connection, _COUNT_ERASURES)
            return DriveBackupState(backup_id, False, True, erasure_count)

    def register_backup(self, state: DriveBackupState, file_name: str) -> None:
        """Call this just before the first byte is written. A failing card does not prevent that."""
        with suppress(StoreError, OSError, sqlite3.Error), self._store.open_writer() as session:
            is_stale = get_value(session.connection, _COUNT_ERASURES) != state.erasure_count
            registry.register_backup(
                session, Location.DRIVE, Path(file_name), state.backup_id, PendingErasure(is_stale)
            )

    def prune_backup(self, staged_path: Path) -> DriveBackupState | None:
        """Apply erasure and retention to a staged backup. Return None if it is another kiosk's.

        Raises:
            StoreError: If the file is not an intact store.
        """
        check_database(staged_path)
        if not (identity := registry.read_backup_identity(staged_path)):
            raise StoreError(f"{staged_path} is empty")
        with self._store.open_writer() as session:
            connection = session.connection
            entries = _find_entries(session, identity.backup_id)
            if not entries and identity.kiosk_id != get_kiosk_id(connection):
                return None
            entries.append(Backup(-1, Location.DRIVE, staged_path, "", PendingErasure.NONE))
            backup = replace(max(entries, key=lambda item: item.pending_erasure), path=staged_path)
            is_changed = prune_backup(session, backup, load_retention_policy(connection))
            return DriveBackupState(
                identity.backup_id,
                bool(is_changed),
                is_redundant(connection, staged_path),
                get_value(connection, _COUNT_ERASURES),
            )

    def confirm_backup(self, state: DriveBackupState) -> None:
        """Record that the pruned backup is on its drive, or that it needed no change."""
        with self._store.open_writer() as session:
            if get_value(session.connection, _COUNT_ERASURES) == state.erasure_count:
                registry.mark_erasure_complete(session, _find_entries(session, state.backup_id))

    def find_backup_ids(self, file_name: str) -> set[str]:
        with self._store.open_writer() as session:
            backups = registry.list_backups(session)
        return {backup.backup_id for backup in backups if backup.path == Path(file_name)}

    def unregister_backup(self, backup_id: str) -> None:
        """Unregister a backup that was deleted from its drive, or certainly never reached it."""
        with self._store.open_writer() as session:
            registry.unregister_backups(session, _find_entries(session, backup_id))

    def forget_unerased_backups(self) -> None:
        """Unregister every backup off the card that an erasure has not reached."""
        with self._store.open_writer() as session:
            backups = [item for item in registry.list_backups(session) if not item.is_internal]
            registry.unregister_backups(session, [item for item in backups if item.pending_erasure])


def summarize_backup(path: Path) -> tuple[datetime.date | None, int, int]:
    """Return the last round's date, the pupil count and the attempt count. Raises StoreError."""
    with load_into_memory(path) as backup:
        date, pupil_count, attempt_count = backup.connection.execute("""
            SELECT (SELECT max(date) FROM rounds), (SELECT count(*) FROM pupils), count(*)
            FROM tries""").fetchone()
    return parse_stored_date(date), pupil_count, attempt_count


def _find_entries(session: StoreSession, backup_id: str) -> list[Backup]:
    """Include a backup that `makeaface backup` wrote to a drive that is no longer mounted there.

    Backups of version 1 have no id, and match the entries that a restore made for them.
    """
    return [
        backup
        for backup in registry.list_backups(session)
        if backup.backup_id == backup_id
        if backup.location == Location.DRIVE or (backup_id and not os.access(backup.path, os.F_OK))
    ]
