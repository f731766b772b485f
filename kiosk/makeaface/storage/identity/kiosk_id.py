"""The kiosk's id, and whether its card has moved. A pupil's id never changes."""

import hashlib
import sqlite3
from contextlib import suppress
from pathlib import Path

from makeaface.storage.database.connection import get_value
from makeaface.storage.database.session import StoreSession

_SERIAL_NUMBER_PATH = Path("/sys/firmware/devicetree/base/serial-number")


def get_kiosk_id(connection: sqlite3.Connection, schema: str = "main") -> str:
    return str(get_value(connection, f"SELECT id FROM {schema}.kiosk"))


def record_installation(session: StoreSession) -> None:
    session.connection.execute("UPDATE main.kiosk SET installation = ?", [_hash_location(session)])


def get_installation_id(connection: sqlite3.Connection) -> str | None:
    installation_id: str | None = get_value(connection, "SELECT installation FROM main.kiosk")
    return installation_id


def has_card_moved(session: StoreSession) -> bool:
    """Return whether the store was last used on another board or in another directory."""
    installation_id = get_installation_id(session.connection)
    return installation_id is not None and installation_id != _hash_location(session)


def _hash_location(session: StoreSession) -> str:
    """Hash the board's serial number and the directory's inode, which a copy does not share."""
    serial_number = b""
    with suppress(OSError):  # Only boards with a device tree have one.
        serial_number = _SERIAL_NUMBER_PATH.read_bytes()
    text = f"{get_kiosk_id(session.connection)} {session.data_directory.stat().st_ino} "
    digest = hashlib.sha256(text.encode() + serial_number).hexdigest()
    return "-".join(digest[index : index + 4] for index in range(0, 16, 4))
