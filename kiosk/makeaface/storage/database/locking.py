"""The store lock: an exclusive flock on the data directory."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from makeaface.files import chown_to_directory_owner
from makeaface.storage.database.errors import StoreBusyError
from makeaface.storage.database.files import OWN_FILE_PATTERNS, STORE_FILE_NAME

DEFAULT_LOCK_TIMEOUT_SECONDS = 900.0
_POLL_INTERVAL_SECONDS = 0.01


@contextmanager
def lock_data_directory(
    data_directory: Path, timeout_seconds: float = DEFAULT_LOCK_TIMEOUT_SECONDS
) -> Iterator[None]:
    """Hold the store lock, which is not reentrant, and which works on a read-only disk.

    On release, the files that root created are given to the owner of `data_directory`.

    Raises:
        StoreBusyError: If the lock is not acquired within `timeout_seconds`.
    """
    descriptor = os.open(data_directory, os.O_RDONLY)
    try:
        deadline = time.monotonic() + timeout_seconds
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise StoreBusyError(f"another makeaface command is using {data_directory}")
            time.sleep(_POLL_INTERVAL_SECONDS)
        yield
    finally:
        chown_to_directory_owner(data_directory, OWN_FILE_PATTERNS)
        os.close(descriptor)


def lock_if_live_store(
    path: Path, timeout_seconds: float = DEFAULT_LOCK_TIMEOUT_SECONDS
) -> AbstractContextManager[None]:
    """Lock the directory of `path` if that is a data directory's store and not a backup."""
    if path.name == STORE_FILE_NAME:
        return lock_data_directory(path.parent, timeout_seconds)
    return nullcontext()


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
