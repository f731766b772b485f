"""An open store."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from makeaface.storage.database.files import STORE_FILE_NAME


@dataclass(frozen=True)
class StoreSession:
    """Only `Store` creates one, and it holds the store lock for as long as the session is open."""

    connection: sqlite3.Connection  # In autocommit mode, with the latest schema.
    data_directory: Path
    recovery_message: str | None = None  # Set if opening the store had to rebuild it.

    @property
    def path(self) -> Path:
        return self.data_directory / STORE_FILE_NAME
