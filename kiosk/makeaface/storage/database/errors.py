"""The store's exceptions, and their derivation from SQLite's result codes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from makeaface.errors import FaultCause, KioskError
from makeaface.storage.database.files import STORE_FILE_NAME

_PRIMARY_CODE_MASK = 0xFF
_CAUSES = {
    sqlite3.SQLITE_FULL: (FaultCause.DISK_FULL, "the disk is full. Free some space"),
    sqlite3.SQLITE_IOERR: (
        FaultCause.DISK_FAILING,
        "the disk is full or failing. Check its free space and the card",
    ),
    sqlite3.SQLITE_READONLY: (
        FaultCause.DISK_READ_ONLY,
        "it is read-only. Check the disk and the file's owner",
    ),
    sqlite3.SQLITE_CANTOPEN: (
        FaultCause.DISK_READ_ONLY,
        "it cannot be opened. The disk may be read-only",
    ),
    sqlite3.SQLITE_BUSY: (
        FaultCause.STORE_BUSY,
        "another program is using it. Try again when that has finished",
    ),
}


class StoreError(KioskError):
    """The store or a backup cannot be read or written."""


class StoreBusyError(StoreError):
    """Another process held the store lock for longer than the timeout."""

    fault_cause = FaultCause.STORE_BUSY


class CorruptStoreError(StoreError):
    """A file is malformed, is not a database, or holds a value that no version could write."""

    fault_cause = FaultCause.STORE_DAMAGED

    def __init__(self, path: Path, problem: str = "is damaged, or is not a makeaface store"):
        advice = ". Starting the kiosk rebuilds it from its readable rows and the backups"
        super().__init__(f"{path} {problem}{advice if path.name == STORE_FILE_NAME else ''}")


class ForeignDatabaseError(CorruptStoreError):
    """A file is an SQLite database without the store's application id."""


@contextmanager
def translate_sqlite_errors(path: Path) -> Iterator[None]:
    """Raise SQLite's errors as StoreError, naming `path`.

    An error without a result code comes from the Python module, not from SQLite, so it is never
    evidence of corruption. A ProgrammingError is a bug, and propagates.
    """
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except UnicodeDecodeError as error:  # SQLite's message quotes a corrupt schema.
        raise CorruptStoreError(path) from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & _PRIMARY_CODE_MASK
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise CorruptStoreError(path) from error
        cause, message = _CAUSES.get(code, (FaultCause.OTHER, str(error)))
        raise StoreError(f"{path}: {message}", fault_cause=cause) from error
