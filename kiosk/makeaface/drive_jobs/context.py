"""What a job process receives from the daemon, and the workspace that its steps share."""

import datetime
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from makeaface.config.schema import Config
from makeaface.files import PRIVATE_DIRECTORY_MODE
from makeaface.locales import load_translator
from makeaface.paths import APPLIANCE_DATA_DIRECTORY, get_socket_path
from makeaface.storage import Store, shred_database

HELPER_SOCKET_PATH = Path("/run/makeaface-drive.sock")
_STAGING_DIRECTORY_NAME = "staging"
_MIN_FREE_BYTES = 100 * 10**6
_LAPTOP_DIRECTORY_NAME = "makeaface-drive"


@dataclass(frozen=True)
class DrivePaths:
    data_directory: Path
    output_directory: Path | None  # Replaces the USB drive. None selects the helper unit.
    socket_path: Path = HELPER_SOCKET_PATH

    @property
    def runtime_directory(self) -> Path:
        """A tmpfs on the appliance, and the data directory elsewhere."""
        return get_socket_path(self.data_directory).parent


@dataclass(frozen=True)
class JobContext:
    paths: DrivePaths
    config: Config
    today: datetime.date

    @property
    def data_directory(self) -> Path:
        return self.paths.data_directory

    @property
    def store(self) -> Store:
        return Store(self.data_directory)

    def translate_file_text(self, name: str, **values: object) -> str:
        return load_translator(self.config.language)(f"drive_file.{name}", **values)

    @contextmanager
    def stage_file(self, suffix: str) -> Iterator[Path]:
        """Yield an unused path, and shred the file afterwards.

        A full or read-only SD card is when a backup matters most, so memory is used then.
        """
        root = self.data_directory
        is_usable = os.access(root, os.W_OK) and shutil.disk_usage(root).free > _MIN_FREE_BYTES
        directory = (root if is_usable else self.paths.runtime_directory) / _STAGING_DIRECTORY_NAME
        directory.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
        try:
            yield directory / f"staged{suffix}"
        finally:
            shred_staged_files(self.paths)


def get_drive_paths(data_directory: Path) -> DrivePaths:
    is_appliance = data_directory.resolve() == APPLIANCE_DATA_DIRECTORY.resolve()
    output_directory = None if is_appliance else Path.home() / _LAPTOP_DIRECTORY_NAME
    return DrivePaths(data_directory, output_directory)


def shred_staged_files(paths: DrivePaths) -> None:
    """A staged copy of the store is unregistered, so none may outlive its job or a power cut."""
    for root in {paths.data_directory, paths.runtime_directory}:
        for path in list((root / _STAGING_DIRECTORY_NAME).glob("*")):
            shred_database(path)
