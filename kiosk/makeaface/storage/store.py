"""A data directory's store, which is created, migrated or rebuilt as it is opened."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from makeaface.files import PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE, fsync_path
from makeaface.storage.database import connection as database
from makeaface.storage.database import files
from makeaface.storage.database.errors import (
    CorruptStoreError,
    StoreBusyError,
    StoreError,
    translate_sqlite_errors,
)
from makeaface.storage.database.locking import DEFAULT_LOCK_TIMEOUT_SECONDS, lock_data_directory
from makeaface.storage.database.schema import MIGRATIONS, apply_migrations
from makeaface.storage.database.session import StoreSession
from makeaface.storage.identity.kiosk_id import get_installation_id, record_installation
from makeaface.storage.spooling.spool import import_spool
from makeaface.storage.validation.stores import (
    check_database,
    is_latest_version,
    load_into_memory,
    read_version,
)


class Store:
    """Each `open_*` method takes the store lock, which is not reentrant.

    They raise StoreError or OSError, and StoreBusyError after `timeout_seconds`.
    """

    def __init__(self, data_directory: Path) -> None:
        self.data_directory = data_directory
        self.path = data_directory / files.STORE_FILE_NAME

    def exists(self) -> bool:
        """A store whose file is missing or empty still exists if it has backups on the card."""
        directory = self.data_directory
        if directory.is_file():
            name = self.path.name
            raise StoreError(f"{directory} is a file; --data-dir takes the directory of {name}")
        if directory.is_dir() and not os.access(directory, os.R_OK | os.X_OK):
            raise StoreError(f"not allowed to read {directory}: use sudo")
        return (self.path.exists() and self.path.stat().st_size > 0) or self._has_backups()

    def require_existing(self) -> None:
        if not self.exists():
            raise StoreError(
                f"there is no store in {self.data_directory}: nothing has been played there yet, "
                "or --data-dir should name another directory"
            )

    def check_integrity(self) -> None:
        """Raise StoreError if the store is damaged, unreadable or too new."""
        with self.open_reader():
            check_database(self.path)

    @contextmanager
    def open_writer(
        self, timeout_seconds: float = DEFAULT_LOCK_TIMEOUT_SECONDS, *, should_check: bool = False
    ) -> Iterator[StoreSession]:
        """Rebuild the store if it is missing, or if `should_check` and it is damaged."""
        if not self.exists():
            self.data_directory.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
        with lock_data_directory(self.data_directory, timeout_seconds):
            message = None
            try:
                self._require_file()
                if should_check:
                    check_database(self.path)
            except CorruptStoreError:
                from makeaface.storage.recovery.recovery import recover_store  # Rarely needed.

                message = recover_store(self.data_directory)
            with self._connect_for_writing(timeout_seconds, message) as session:
                yield session

    @contextmanager
    def open_reader(
        self, timeout_seconds: float = DEFAULT_LOCK_TIMEOUT_SECONDS
    ) -> Iterator[StoreSession]:
        """Write nothing to the disk: an older store is migrated in memory."""
        self.require_existing()
        with lock_data_directory(self.data_directory, timeout_seconds), ExitStack() as stack:
            yield self._connect_for_reading(stack)

    @contextmanager
    def open_snapshot(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection for long queries. On a writable disk it does not keep the lock."""
        self.require_existing()
        with ExitStack() as lock_stack, ExitStack() as stack:
            lock_stack.enter_context(lock_data_directory(self.data_directory))
            if not (is_latest_version(self.path) and database.can_write(self.path)):
                yield self._connect_for_reading(stack).connection
                return
            stack.callback(files.mask_time_of_day, self.path)
            stack.enter_context(translate_sqlite_errors(self.path))
            connection = stack.enter_context(closing(database.connect_read_write(self.path)))
            connection.execute("BEGIN")
            connection.execute("SELECT id FROM kiosk").fetchall()  # Starts the snapshot.
            lock_stack.close()
            yield connection

    @contextmanager
    def open_for_backup(self) -> Iterator[StoreSession]:
        """Yield a writer, or a reader if the disk is full or read-only."""
        self.require_existing()
        with ExitStack() as stack:
            try:
                session = stack.enter_context(self.open_writer())
            except StoreBusyError:
                raise
            except (StoreError, OSError):
                session = stack.enter_context(self.open_reader())
            yield session

    def mask_write_times(self) -> None:
        """Remove the time of day from the timestamps that a saved attempt changes."""
        files.mask_time_of_day(self.path)
        files.mask_time_of_day(self.data_directory, suffixes=())

    def _has_backups(self) -> bool:
        directory = self.data_directory / files.BACKUP_DIRECTORY_NAME
        return any(path.match("*-????-??-??-*.db") for path in files.list_databases(directory))

    def _require_file(self) -> None:
        if not (self.path.exists() and self.path.stat().st_size) and self._has_backups():
            raise CorruptStoreError(self.path, "is missing or empty")

    def _connect_for_reading(self, stack: ExitStack) -> StoreSession:
        self._require_file()
        stack.enter_context(translate_sqlite_errors(self.path))
        if is_latest_version(self.path):
            connection = stack.enter_context(closing(database.connect_read_only(self.path)))
        else:
            connection = stack.enter_context(load_into_memory(self.path)).connection
        return StoreSession(connection, self.data_directory)

    @contextmanager
    def _connect_for_writing(
        self, timeout_seconds: float, recovery_message: str | None
    ) -> Iterator[StoreSession]:
        version = read_version(self.path)
        if 0 < version < len(MIGRATIONS):
            self._back_up_before_migration(version)
        if not self.path.exists():  # Closing a descriptor of an open database drops SQLite's locks.
            self.path.touch(PRIVATE_FILE_MODE)
            fsync_path(self.data_directory)
        busy_seconds = min(max(timeout_seconds, 1), database.DEFAULT_BUSY_TIMEOUT_SECONDS)
        with ExitStack() as stack:
            stack.callback(self.mask_write_times)
            stack.enter_context(translate_sqlite_errors(self.path))
            connection = database.connect_read_write(self.path, busy_seconds)
            stack.callback(connection.close)
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA wal_autocheckpoint = 100")  # Fits on a nearly full disk.
            apply_migrations(connection)
            session = StoreSession(connection, self.data_directory, recovery_message)
            if get_installation_id(connection) is None:
                record_installation(session)
            import_spool(connection, self.data_directory, should_delete=True)
            yield session

    def _back_up_before_migration(self, version: int) -> None:
        directory = self.data_directory / files.BACKUP_DIRECTORY_NAME
        path = files.choose_unused_path(directory, f"version-{version}")
        if path.stem.endswith("-1"):  # A migration that fails is retried many times a day.
            with (
                closing(database.connect_read_only(self.path)) as source,
                database.write_database_copy(source, path),
            ):
                pass


class MemoryStore(Store):
    """A store with no files and no lock. It has no backups, and is never damaged or moved."""

    def __init__(self) -> None:
        super().__init__(Path(os.devnull))
        connection = database.create_memory_database().connection
        apply_migrations(connection)
        self._session = StoreSession(connection, self.data_directory)

    @contextmanager
    def open_writer(
        self, timeout_seconds: float = 0, *, should_check: bool = False
    ) -> Iterator[StoreSession]:
        yield self._session

    open_reader = open_writer

    def mask_write_times(self) -> None:
        pass
