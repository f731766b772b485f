"""A drive whose root is a directory: a mount point in the helper unit, or a laptop's directory.

Paths and the directory's contents are untrusted. No symbolic link is followed, only regular files
are opened, and only backups and the files below `makeaface/` can be changed.
"""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from makeaface.domain.drives import DriveFailure
from makeaface.drives.drive import (
    BACKUP_SUFFIX,
    CHUNK_BYTES,
    MAX_FILE_BYTES,
    OWN_DIRECTORY_NAME,
    PARTIAL_SUFFIX,
    Drive,
    DriveError,
    FileInfo,
)
from makeaface.files import overwrite_with_zeros

MAX_ENTRY_COUNT = 50_000
MAX_DEPTH = 8
_FAILURES_BY_ERRNO = {
    errno.ENOSPC: DriveFailure.FULL,
    errno.EDQUOT: DriveFailure.FULL,
    errno.EROFS: DriveFailure.READ_ONLY,
    errno.EACCES: DriveFailure.READ_ONLY,
    errno.EPERM: DriveFailure.READ_ONLY,
}


class DirectoryDrive(Drive):
    def __init__(self, root: Path) -> None:
        self._root = root
        with _translate_os_errors():
            root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def list_files(self) -> list[str]:
        with _translate_os_errors():
            entries = islice(self._walk_entries(), MAX_ENTRY_COUNT)
            return sorted(path for path, is_file in entries if is_file)

    def get_file_info(self, path: str) -> FileInfo:
        with self._open_parent(path) as (parent, name), _open_file(parent, name) as stream:
            status = os.fstat(stream.fileno())
        return FileInfo(status.st_size, status.st_mtime)

    def read_chunk(self, path: str, offset: int, size_bytes: int) -> bytes:
        with self._open_parent(path) as (parent, name), _open_file(parent, name) as stream:
            stream.seek(offset)
            return stream.read(min(size_bytes, CHUNK_BYTES))

    def write_chunk(self, path: str, offset: int, data: bytes) -> None:
        with self._open_parent(path, is_writing=True) as (parent, name):
            flags = os.O_RDWR if offset else os.O_RDWR | os.O_CREAT | os.O_TRUNC
            with (
                _delete_on_error(parent, name + PARTIAL_SUFFIX),
                _open_file(parent, name + PARTIAL_SUFFIX, flags) as stream,
            ):
                if offset + len(data) > MAX_FILE_BYTES:
                    raise DriveError(DriveFailure.TOO_LARGE)
                stream.seek(offset)
                stream.write(data)

    def commit_file(self, path: str) -> None:
        with self._open_parent(path, is_writing=True) as (parent, name), ExitStack() as stack:
            partial_name = name + PARTIAL_SUFFIX
            old_stream = None
            with _delete_on_error(parent, partial_name):
                with _open_file(parent, partial_name) as stream:
                    os.fsync(stream.fileno())
                with suppress(FileNotFoundError):
                    old_stream = stack.enter_context(_open_file(parent, name, os.O_RDWR))
            os.replace(partial_name, name, src_dir_fd=parent, dst_dir_fd=parent)
            os.fsync(parent)
            if old_stream and os.fstat(old_stream.fileno()).st_nlink == 0:
                overwrite_with_zeros(old_stream)

    def delete_file(self, path: str) -> None:
        with self._open_parent(path, is_writing=True) as (parent, name):
            _shred_file(parent, name)

    def close(self) -> None:
        """A directory needs no unmount."""

    def _walk_entries(self) -> Iterator[tuple[str, bool]]:
        """Yield (path, is_file) breadth first, but the kiosk's own directory before any other."""
        prefixes = deque([""])
        while prefixes:
            prefix = prefixes.popleft()
            with suppress(PermissionError), os.scandir(self._root / prefix) as entries:
                for entry in entries:
                    path = prefix + entry.name
                    yield path, entry.is_file(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False) and path.count("/") < MAX_DEPTH:
                        is_own = path.partition("/")[0].lower() == OWN_DIRECTORY_NAME
                        (prefixes.appendleft if is_own else prefixes.append)(path + "/")

    @contextmanager
    def _open_parent(self, path: str, *, is_writing: bool = False) -> Iterator[tuple[int, str]]:
        """Yield the descriptor of the directory that contains `path`, and the file's name."""
        *directory_names, name = parts = path.split("/")
        if not {"", ".", ".."}.isdisjoint(parts):
            raise ValueError(f"path must be relative and normalized, got {path!r}")
        is_own = bool(directory_names) and directory_names[0].lower() == OWN_DIRECTORY_NAME
        if is_writing and not (is_own or name.lower().endswith((BACKUP_SUFFIX, PARTIAL_SUFFIX))):
            raise ValueError(f"path must be a backup or below {OWN_DIRECTORY_NAME}/, got {path!r}")
        with _translate_os_errors(), ExitStack() as stack:
            parent = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, parent)
            for directory_name in directory_names:
                if is_writing and is_own:
                    with suppress(FileExistsError):
                        os.mkdir(directory_name, dir_fd=parent)
                flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
                parent = os.open(directory_name, flags, dir_fd=parent)
                stack.callback(os.close, parent)
            yield parent, name


@contextmanager
def _translate_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        failure = _FAILURES_BY_ERRNO.get(error.errno or 0, DriveFailure.IO_ERROR)
        # The message omits the file name, which can contain a picture code.
        raise DriveError(failure, error.strerror or "") from None


@contextmanager
def _delete_on_error(parent: int, name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, DriveError):
        with suppress(OSError):
            _shred_file(parent, name)
        raise


@contextmanager
def _open_file(parent: int, name: str, flags: int = os.O_RDONLY) -> Iterator[BinaryIO]:
    descriptor = os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666, dir_fd=parent)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "Not a regular file")
    with os.fdopen(descriptor, "r+b" if flags & os.O_RDWR else "rb") as stream:
        yield stream


def _shred_file(parent: int, name: str) -> None:
    with _open_file(parent, name, os.O_RDWR) as stream:
        if os.fstat(stream.fileno()).st_nlink == 1:  # Otherwise another file shares the blocks.
            overwrite_with_zeros(stream)
    os.unlink(name, dir_fd=parent)
    os.fsync(parent)
