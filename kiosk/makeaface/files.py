"""Durable writes, secure deletion and ownership of files."""

import os
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import BinaryIO

PRIVATE_FILE_MODE = 0o600
SHARED_FILE_MODE = 0o644
PRIVATE_DIRECTORY_MODE = 0o700
_CHUNK_BYTES = 2**20


def fsync_path(path: Path) -> None:
    """Flush the file or directory at `path` to its storage device."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def write_atomically(
    path: Path, *, mode: int = PRIVATE_FILE_MODE, label: str = ""
) -> Iterator[Path]:
    """Yield an empty temporary file that replaces `path` if the block raises no exception.

    The temporary file is hidden, is in the same directory and has the same suffix as `path`.
    Its name includes `label`.
    """
    try:
        descriptor, name = tempfile.mkstemp(
            path.suffix, f".{path.stem}.partial-{label}", path.parent
        )
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    temporary_path = Path(name)
    try:
        with os.fdopen(descriptor, "wb"):
            if mode != PRIVATE_FILE_MODE:
                os.fchmod(descriptor, mode)
        yield temporary_path
        fsync_path(temporary_path)
        temporary_path.replace(path)
        fsync_path(path.parent)
    finally:
        temporary_path.unlink(missing_ok=True)


def overwrite_with_zeros(stream: BinaryIO) -> None:
    size_bytes = os.fstat(stream.fileno()).st_size
    for offset in range(0, size_bytes, _CHUNK_BYTES):
        stream.write(bytes(min(_CHUNK_BYTES, size_bytes - offset)))
    stream.flush()
    os.fsync(stream.fileno())


def shred_files(paths: Iterable[Path]) -> None:
    """Overwrite and delete those of `paths` that are regular files."""
    for path in list(paths):
        if path.is_file() and not path.is_symlink():
            if path.stat().st_nlink == 1:  # Otherwise the blocks also belong to another file.
                with path.open("r+b") as stream:
                    overwrite_with_zeros(stream)
            path.unlink()


def chown_to_directory_owner(directory: Path, patterns: Collection[str]) -> None:
    """If running as root, give root's files in `directory` to its owner, following no link.

    A pattern matches a path relative to `directory`.
    """
    with suppress(OSError):
        owner = directory.stat()
        if os.geteuid() != 0 or owner.st_uid == 0:
            return
        for root, directory_names, file_names, descriptor in os.fwalk(directory.resolve()):
            prefix = Path(root).relative_to(directory.resolve())
            for names in (directory_names, file_names):
                names[:] = [n for n in names if any(fnmatch(str(prefix / n), p) for p in patterns)]
            for name in (*directory_names, *file_names):
                with suppress(OSError):  # Deleted meanwhile, or on a read-only disk.
                    entry = os.stat(name, dir_fd=descriptor, follow_symlinks=False)
                    # A hard link could name any file on the disk.
                    is_own = entry.st_nlink == 1 or stat.S_ISDIR(entry.st_mode)
                    if entry.st_uid == 0 and is_own:
                        ids = owner.st_uid, owner.st_gid
                        os.chown(name, *ids, dir_fd=descriptor, follow_symlinks=False)
