"""The spool: a small store on tmpfs for the attempts that the disk cannot take.

It outlives the daemon but not a power cut. A backup includes it, and the next successful write
moves it into the store.
"""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from makeaface.files import PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE
from makeaface.paths import get_socket_path
from makeaface.storage.database.connection import (
    attach_database,
    connect_read_write,
    transaction,
)
from makeaface.storage.database.errors import StoreError, translate_sqlite_errors
from makeaface.storage.database.files import shred_database
from makeaface.storage.database.locking import lock_data_directory
from makeaface.storage.database.schema import apply_migrations
from makeaface.storage.database.tables import PUPIL_TABLES
from makeaface.storage.identity.row_import import import_rows
from makeaface.storage.validation.stores import load_into_memory, read_version

_SHARED_MEMORY_DIRECTORY = Path("/dev/shm")


def get_spool_path(data_directory: Path) -> Path:
    runtime_directory = get_socket_path(data_directory).parent
    if runtime_directory != data_directory:
        return runtime_directory / "unsaved" / "tries.db"
    has_shared_memory = os.access(_SHARED_MEMORY_DIRECTORY, os.W_OK)
    root = _SHARED_MEMORY_DIRECTORY if has_shared_memory else Path(tempfile.gettempdir())
    digest = hashlib.sha256(os.fsencode(data_directory.resolve())).hexdigest()[:16]
    return root / f"makeaface-unsaved-{digest}" / "tries.db"


def has_spool(data_directory: Path) -> bool:
    path = get_spool_path(data_directory)
    return os.access(path, os.R_OK) and _is_private_directory(path.parent, data_directory)


@contextmanager
def open_spool(data_directory: Path) -> Iterator[sqlite3.Connection]:
    """Yield a transaction on the spool, which is created if necessary."""
    path = get_spool_path(data_directory)
    path.parent.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    if not _is_private_directory(path.parent, data_directory):
        raise StoreError(f"{path.parent} belongs to another user")
    with lock_data_directory(path.parent), translate_sqlite_errors(path):
        path.touch(PRIVATE_FILE_MODE)
        with closing(connect_read_write(path)) as connection:
            apply_migrations(connection)
            with transaction(connection):
                yield connection


def import_spool(
    connection: sqlite3.Connection, data_directory: Path, *, should_delete: bool = False
) -> int:
    """Add the spooled attempts to `connection`, and return how many were new."""
    if not has_spool(data_directory):
        return 0
    path = get_spool_path(data_directory)
    attempt_count = 0
    with lock_data_directory(path.parent):
        if read_version(path):
            with (
                load_into_memory(path) as spool,
                attach_database(connection, spool.uri),
                transaction(connection),
            ):
                for table in ("pupils", *(table.name for table in PUPIL_TABLES)):
                    connection.execute(f"DELETE FROM other.{table}")  # Only placeholders.
                connection.execute("""
                    UPDATE other.rounds SET kiosk = (SELECT id FROM main.kiosk), pupil = (
                        SELECT id FROM main.pupils WHERE id = rounds.pupil
                        UNION SELECT id FROM main.erased WHERE id = rounds.pupil
                    )""")
                attempt_count = import_rows(connection).attempt_count
        if should_delete:
            shred_database(path)
            with suppress(OSError):
                path.parent.rmdir()
    return attempt_count


def _is_private_directory(directory: Path, data_directory: Path) -> bool:
    """The spool's path is predictable, so another user must not be able to plant or read it."""
    allowed_owners = {0, os.geteuid()}
    with suppress(OSError):
        allowed_owners.add(data_directory.stat().st_uid)
    return not directory.is_symlink() and directory.stat().st_uid in allowed_owners
