"""The registry of the store's backups, and of the damaged stores that were set aside.

A backup off the card is identified by the `backup_id` inside it, since different drives are
mounted at the same path. An empty id matches any backup of this kiosk at the path.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from pathlib import Path

from makeaface.storage.database.connection import connect_read_only, transaction
from makeaface.storage.database.errors import translate_sqlite_errors
from makeaface.storage.database.files import (
    BACKUP_DIRECTORY_NAME,
    DAMAGED_DIRECTORY_NAME,
    list_databases,
)
from makeaface.storage.database.session import StoreSession
from makeaface.storage.validation.stores import read_version


class Location(StrEnum):
    """The values are stored. The first two are subdirectories of the data directory."""

    BACKUPS = BACKUP_DIRECTORY_NAME
    DAMAGED = DAMAGED_DIRECTORY_NAME
    EXTERNAL = "external"
    DRIVE = "drive"  # Saved from the staff menu. Its path is only a file name.


class PendingErasure(IntEnum):
    """What has yet to be erased from a backup. The values are stored."""

    NONE = 0
    TOMBSTONES = 1
    EVERYTHING = 2


@dataclass(frozen=True)
class Backup:
    number: int  # In order of registration.
    location: Location
    path: Path
    backup_id: str
    pending_erasure: PendingErasure

    @property
    def is_internal(self) -> bool:
        return self.location in (Location.BACKUPS, Location.DAMAGED)


@dataclass(frozen=True)
class BackupIdentity:
    kiosk_id: str
    backup_id: str  # Empty for a live store and for a version 1 backup.
    backup_count: int  # Higher in a kiosk's later backups.


def read_backup_identity(path: Path) -> BackupIdentity | None:
    """Return None if `path` is absent or empty."""
    if not read_version(path):
        return None
    with translate_sqlite_errors(path), closing(connect_read_only(path)) as connection:
        return get_backup_identity(connection)


def get_backup_identity(connection: sqlite3.Connection, schema: str = "main") -> BackupIdentity:
    """This reads every schema version."""
    cursor = connection.execute(f"SELECT * FROM {schema}.kiosk")
    row = dict(
        zip([name for name, *_ in cursor.description], cursor.fetchone() or (), strict=False)
    )
    return BackupIdentity(row.get("id", ""), row.get("backup_id", ""), row.get("backup_count", 0))


def register_backup(
    session: StoreSession,
    location: Location,
    path: Path,
    backup_id: str = "",
    pending_erasure: PendingErasure = PendingErasure.NONE,
) -> None:
    """Add an entry or renew it. Paths in the data directory are stored relative to it."""
    root = session.data_directory.resolve()
    if location != Location.DRIVE:
        path = path.parent.resolve() / path.name
        path = path.relative_to(root) if path.is_relative_to(root) else path
    session.connection.execute(
        """INSERT INTO main.backups (location, path, backup_id, pending_erasure)
        VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET retention_start_date = NULL,
            pending_erasure = max(pending_erasure, excluded.pending_erasure)""",
        [location, str(path), backup_id, int(pending_erasure)],
    )


def unregister_backups(session: StoreSession, backups: Iterable[Backup]) -> None:
    numbers = [(backup.number,) for backup in backups]
    session.connection.executemany("DELETE FROM main.backups WHERE number = ?", numbers)


def list_backups(session: StoreSession, schema: str = "main") -> list[Backup]:
    """Return the entries, oldest first, whether or not their files are reachable."""
    root = session.data_directory.resolve()
    rows = session.connection.execute(
        f"SELECT number, location, path, backup_id, pending_erasure FROM {schema}.backups"
        " ORDER BY number"
    )
    return [
        Backup(
            number,
            Location(location),
            Path(path) if location == Location.DRIVE else root / path,
            backup_id,
            PendingErasure(pending_erasure),
        )
        for number, location, path, backup_id, pending_erasure in rows
    ]


def refresh_registry(session: StoreSession) -> None:
    """Make the registry match the files in the data directory's own subdirectories."""
    for location in (Location.BACKUPS, Location.DAMAGED):
        paths = list_databases(session.data_directory / location)
        backups = [backup for backup in list_backups(session) if backup.location == location]
        unregister_backups(session, [backup for backup in backups if backup.path not in paths])
        for path in sorted(set(paths) - {backup.path for backup in backups}):
            register_backup(session, location, path)


def mark_erasure_pending(
    session: StoreSession, pending_erasure: PendingErasure = PendingErasure.TOMBSTONES
) -> None:
    """Mark every backup, in the transaction that stores the tombstones."""
    refresh_registry(session)
    session.connection.execute(
        "UPDATE main.backups SET pending_erasure = max(pending_erasure, ?)", [int(pending_erasure)]
    )


def mark_erasure_complete(session: StoreSession, backups: Iterable[Backup]) -> None:
    session.connection.executemany(
        "UPDATE main.backups SET pending_erasure = 0 WHERE number = ? AND pending_erasure",
        [(backup.number,) for backup in backups],
    )


def export_registry(connection: sqlite3.Connection) -> None:
    """Replace the registry of the attached backup with the store's."""
    with transaction(connection):
        connection.execute("DELETE FROM other.backups")
        connection.execute("INSERT INTO other.backups SELECT * FROM main.backups")
