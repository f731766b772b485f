"""The reserve file: disk space that is released when the disk fills."""

import shutil
from contextlib import suppress
from pathlib import Path

from makeaface.storage.database.files import RESERVE_FILE_NAME

RESERVE_BYTES = 2_000_000  # About ten thousand attempts.


def create_reserve(data_directory: Path) -> None:
    path = data_directory / RESERVE_FILE_NAME
    if not path.exists() and shutil.disk_usage(data_directory).free > 2 * RESERVE_BYTES:
        path.write_bytes(bytes(RESERVE_BYTES))


def release_reserve(data_directory: Path) -> bool:
    """Delete the reserve file if the disk is full, and return whether it was deleted."""
    with suppress(OSError):
        if shutil.disk_usage(data_directory).free < RESERVE_BYTES:
            (data_directory / RESERVE_FILE_NAME).unlink()
            return True
    return False
