"""Decide whether a file is an intact store, and read one of any version as the latest."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from makeaface.storage.database import schema
from makeaface.storage.database.connection import (
    MemoryDatabase,
    attach_database,
    connect_read_only,
    create_memory_database,
    get_read_only_uri,
)
from makeaface.storage.database.errors import (
    CorruptStoreError,
    ForeignDatabaseError,
    StoreError,
    translate_sqlite_errors,
)
from makeaface.storage.database.tables import list_declared_tables
from makeaface.storage.validation.values import decode_text, has_valid_references, has_valid_values


def read_version(path: Path) -> int:
    """Return the schema version of `path`, or 0 if it is absent or empty.

    Raises:
        CorruptStoreError: If its schema is corrupt, or is not a store's.
        StoreError: If it cannot be read, or has a newer schema.
    """
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return 0
    if not path.is_file():
        raise StoreError(f"{path} is not a regular file")
    with translate_sqlite_errors(path), closing(connect_read_only(path)) as connection:
        connection.text_factory = decode_text
        version = schema.get_schema_version(connection)
        if not version and not schema.list_tables(connection):
            return 0
        if connection.execute("PRAGMA application_id").fetchone() != (schema.APPLICATION_ID,):
            raise ForeignDatabaseError(path)
        if version > len(schema.MIGRATIONS):
            raise StoreError(
                f"{path} comes from a newer makeaface (store version {version}) and was left "
                "untouched. Install the newer package"
            )
        if version < 1 or not schema.is_schema_intact(connection):
            raise CorruptStoreError(path)
        return version


def is_latest_version(path: Path) -> bool:
    return read_version(path) == len(schema.MIGRATIONS)


def check_database(path: Path) -> None:
    """Raise CorruptStoreError unless every page, index and value of `path` is valid."""
    if is_latest_version(path):
        with translate_sqlite_errors(path), closing(connect_read_only(path)) as connection:
            _check_pages(connection, path)
            _check_values(connection, path)
    elif read_version(path):
        with load_into_memory(path):
            pass


@contextmanager
def load_into_memory(path: Path) -> Iterator[MemoryDatabase]:
    """Yield a checked and migrated copy of `path`, which is not modified."""
    if not read_version(path):
        raise StoreError(f"{path} is empty")
    database = create_memory_database()
    with closing(database.connection) as connection:
        with translate_sqlite_errors(path), closing(connect_read_only(path)) as source:
            source.backup(connection)
            _check_pages(connection, path)
            schema.apply_migrations(connection)
            _check_values(connection, path)
        yield database


@contextmanager
def attach_for_reading(connection: sqlite3.Connection, path: Path) -> Iterator[None]:
    """Attach `path` as `other` in the latest schema, without modifying the file."""
    with translate_sqlite_errors(path):
        if is_latest_version(path):
            with attach_database(connection, get_read_only_uri(path)):
                yield
        else:
            with load_into_memory(path) as database, attach_database(connection, database.uri):
                yield


def _check_pages(connection: sqlite3.Connection, path: Path) -> None:
    connection.text_factory = decode_text
    connection.execute("PRAGMA cache_size = -32000")  # In KiB.
    connection.execute("PRAGMA ignore_check_constraints = ON")  # `_check_values` is faster.
    if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise CorruptStoreError(path)


def _check_values(connection: sqlite3.Connection, path: Path) -> None:
    if not has_valid_references(connection) or not all(
        has_valid_values(connection, table, schema.list_columns(connection, table))
        for table in list_declared_tables()
    ):
        raise CorruptStoreError(path)
    connection.text_factory = str
