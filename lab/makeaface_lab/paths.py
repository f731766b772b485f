"""The lab's directories: the public data sets, the training cache, and those that hold faces."""

import os
from pathlib import Path


def get_data_root() -> Path:
    """Return the directory of the public data sets, which docs/models.md lists."""
    return Path(os.environ.get("MAKEAFACE_DATA", "../shared/data"))


def get_work_path(name: str) -> Path:
    """Return the path of a cache file or checkpoint, creating the work directory if necessary.

    The work directory contains images of people and must not be published.
    """
    work_directory = Path(os.environ.get("MAKEAFACE_WORK", "build/models"))
    work_directory.mkdir(parents=True, exist_ok=True)
    return work_directory / name


def create_private_directory(path: Path) -> Path:
    """Create `path` with mode 0700, unless it exists, because it will hold images of children."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
