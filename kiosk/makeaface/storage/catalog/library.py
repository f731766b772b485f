"""Carries the school's stories and recorded prompts into backups, and back.

They are files in the data directory, so the live store's table `library` only counts how often
each was removed. In a backup it also has their content, which a later removal makes obsolete.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path

from makeaface.storage.database.connection import transaction
from makeaface.storage.database.session import StoreSession
from makeaface.stories import library as story_library

# A condition on `other.library AS item`.
IS_ITEM_REMOVED = """(item.details IS NOT NULL AND item.removal_count
    < coalesce((SELECT removal_count FROM main.library WHERE name = item.name), 0))"""


def embed_library(backup: sqlite3.Connection, data_directory: Path) -> None:
    with transaction(backup):
        backup.executemany(
            """INSERT INTO library (name, details, image, recording) VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET details = ?2, image = ?3, recording = ?4""",
            story_library.read_items(data_directory),
        )


def record_removal(connection: sqlite3.Connection, name: str) -> None:
    connection.execute(
        """INSERT INTO library (name, removal_count) VALUES (?, 1)
        ON CONFLICT DO UPDATE SET removal_count = removal_count + 1""",
        [name],
    )


def import_removals(connection: sqlite3.Connection) -> None:
    connection.execute("""
        INSERT INTO main.library (name, removal_count)
        SELECT name, removal_count FROM other.library WHERE removal_count
        ON CONFLICT DO UPDATE SET removal_count = max(removal_count, excluded.removal_count)""")


def extract_library(session: StoreSession) -> None:
    """Add the items of the attached backup that the kiosk lacks and staff have not removed."""
    rows = session.connection.execute(f"""
        SELECT name, details, image, recording FROM other.library AS item
        WHERE details IS NOT NULL AND NOT {IS_ITEM_REMOVED} ORDER BY rowid""")
    for row in rows:
        with suppress(ValueError):  # One damaged item must not withhold the others.
            story_library.add_item(session.data_directory, story_library.LibraryItem(*row))
