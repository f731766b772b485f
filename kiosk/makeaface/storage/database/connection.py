"""Connections to one database file: opening, attaching and copying it."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from makeaface.domain.records import generate_id
from makeaface.files import write_atomically
from makeaface.storage.database.errors import translate_sqlite_errors
from makeaface.storage.database.files import append_suffix, mask_time_of_day

DEFAULT_BUSY_TIMEOUT_SECONDS = 30.0
_WAL_INDEX_BYTES = 32_768  # The minimum size of the -shm file.
_WAL_HEADER_OFFSET = 18  # This byte of a database is 2 in WAL mode.


class MemoryDatabase(NamedTuple):
    connection: sqlite3.Connection
    uri: str  # For `attach_database`.


def connect_read_write(
    path: Path, busy_timeout_seconds: float = DEFAULT_BUSY_TIMEOUT_SECONDS
) -> sqlite3.Connection:
    """Open an existing file. Commits are durable, and deleted rows are overwritten."""
    return _connect(get_read_write_uri(path), busy_timeout_seconds)


def get_read_write_uri(path: Path) -> str:
    return f"{path.absolute().as_uri()}?mode=rw"


def get_read_only_uri(path: Path) -> str:
    """Return a URI that reads `path` without creating files, even on a full or read-only disk."""
    wal_index_path = append_suffix(path, "-shm")
    if append_suffix(path, "-journal").exists():  # An interrupted write must be rolled back.
        query = "mode=rw"
    elif not append_suffix(path, "-wal").exists():
        # `immutable` disables SQLite's locking, which is safe only under the store lock.
        query = "immutable=1" if _is_in_wal_mode(path) else "mode=ro"
    elif can_write(path) or (
        wal_index_path.exists() and wal_index_path.stat().st_size >= _WAL_INDEX_BYTES
    ):
        query = "mode=ro"
    else:  # No process has it open, and the WAL index can only be kept in memory.
        query = "mode=ro&vfs=unix-none"
    return f"{path.absolute().as_uri()}?{query}"


def connect_read_only(path: Path) -> sqlite3.Connection:
    uri = get_read_only_uri(path)
    connection = sqlite3.connect(uri, DEFAULT_BUSY_TIMEOUT_SECONDS, isolation_level=None, uri=True)
    if uri.endswith("unix-none"):
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def can_write(path: Path) -> bool:
    directory = path.absolute().parent
    has_permission = os.access(path, os.W_OK) and os.access(directory, os.W_OK)
    return has_permission and shutil.disk_usage(directory).free > 2 * _WAL_INDEX_BYTES


def create_memory_database() -> MemoryDatabase:
    """Return an in-memory database without tables."""
    uri = f"file:{generate_id()}?mode=memory&cache=shared"
    return MemoryDatabase(_connect(uri, 0), uri)


@contextmanager
def write_database_copy(
    source: sqlite3.Connection,
    path: Path,
    partial_label: str = "",
    on_started: Callable[[], None] | None = None,
) -> Iterator[sqlite3.Connection]:
    """Yield a connection to a copy of `source`, which then replaces `path` atomically.

    `on_started` is called once the partial file, named with `partial_label`, exists and is empty.
    """
    with (
        write_atomically(path, label=partial_label) as temporary_path,
        translate_sqlite_errors(path),
        closing(connect_read_write(temporary_path)) as copy,
    ):
        if on_started:
            on_started()
        copy.execute("PRAGMA locking_mode = EXCLUSIVE")  # So that WAL mode needs no -shm file.
        copy.execute("PRAGMA synchronous = OFF")  # `write_atomically` calls fsync.
        copy.execute("PRAGMA journal_mode = MEMORY")
        source.backup(copy)
        copy.execute("PRAGMA schema_version").fetchall()  # Reads the copied header's WAL flag.
        copy.execute("PRAGMA journal_mode = MEMORY")
        yield copy
    mask_time_of_day(path)


@contextmanager
def attach_database(connection: sqlite3.Connection, uri: str) -> Iterator[None]:
    """Attach `uri` as the schema `other`. No transaction may be open."""
    connection.execute("PRAGMA main.cache_size = -64000")  # In KiB.
    connection.execute("ATTACH ? AS other", [uri])
    try:
        yield
    finally:
        connection.execute("DETACH other")


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.commit()
    finally:
        connection.rollback()


def truncate_wal(connection: sqlite3.Connection) -> bool:
    """Checkpoint and empty the write-ahead log. Return False if a reader prevents it."""
    return not connection.execute("PRAGMA main.wal_checkpoint(TRUNCATE)").fetchone()[0]


def get_value(connection: sqlite3.Connection, query: str, *parameters: object) -> Any:
    """Return the first column of the first row, or None if there is no row."""
    return next(iter(connection.execute(query, parameters).fetchone() or ()), None)


def _connect(uri: str, busy_timeout_seconds: float) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, busy_timeout_seconds, isolation_level=None, uri=True, check_same_thread=False
    )
    try:
        for pragma in ("synchronous=FULL", "secure_delete=ON", "foreign_keys=ON", "temp_store=2"):
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _is_in_wal_mode(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(_WAL_HEADER_OFFSET)
        return stream.read(1) == b"\x02"
