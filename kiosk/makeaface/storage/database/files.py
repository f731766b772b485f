"""Names, timestamps and secure deletion of the store's files."""

import datetime
import glob
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from makeaface.files import PRIVATE_DIRECTORY_MODE, shred_files

STORE_FILE_NAME = "scores.db"
RESERVE_FILE_NAME = "reserve"
BACKUP_DIRECTORY_NAME = "backups"
DAMAGED_DIRECTORY_NAME = "damaged"
SIDECAR_SUFFIXES = ("-wal", "-shm", "-journal")
REPLACED_LABEL_PREFIX = "before-"  # Of a backup whose rows were then replaced on purpose.
SALVAGED_LABEL = "salvaged"  # Of a backup made from a damaged file, and so never imported unasked.
SECONDS_PER_DAY = 86_400
OWN_FILE_PATTERNS = (
    *(f"{STORE_FILE_NAME}*", RESERVE_FILE_NAME, "stories", "stories/*"),
    *(BACKUP_DIRECTORY_NAME, f"{BACKUP_DIRECTORY_NAME}/*.db*"),
    *(DAMAGED_DIRECTORY_NAME, f"{DAMAGED_DIRECTORY_NAME}/*.db*"),
)


def append_suffix(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def choose_unused_path(directory: Path, label: str, date: datetime.date | None = None) -> Path:
    """Return `directory`/LABEL-DATE-N.db, creating `directory`. The name has no time of day."""
    directory.mkdir(PRIVATE_DIRECTORY_MODE, exist_ok=True)
    prefix = f"{label}-{date or datetime.date.today()}"
    paths = (directory / f"{prefix}-{number}.db" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def list_databases(directory: Path) -> list[Path]:
    """Return the absolute path of each database that has any file in `directory`."""
    suffixes = {".db" + suffix for suffix in ("", *SIDECAR_SUFFIXES)}
    paths = directory.resolve().glob("[!.]*")
    return sorted({path.with_suffix(".db") for path in paths if path.suffix in suffixes})


def shred_database(path: Path) -> None:
    """Overwrite and delete a database with its sidecar files."""
    shred_files(append_suffix(path, suffix) for suffix in (*SIDECAR_SUFFIXES, ""))


def list_partial_files(path: Path) -> list[Path]:
    """Return what interrupted atomic writes to `path` left behind."""
    return list(path.parent.glob(f".{glob.escape(path.stem)}.partial-*"))


def mask_time_of_day(path: Path, suffixes: Iterable[str] = SIDECAR_SUFFIXES) -> None:
    """Set the timestamps of `path` and its sidecar files to the last UTC midnight."""
    midnight = time.time() // SECONDS_PER_DAY * SECONDS_PER_DAY
    for target in (path, *(append_suffix(path, suffix) for suffix in suffixes)):
        with suppress(OSError):  # Absent, or on a read-only disk.
            os.utime(target, (midnight, midnight))
