"""Replace this store's class: with that of a backup, or with none."""

import json
import sqlite3
from pathlib import Path

from makeaface.domain.records import generate_id
from makeaface.storage.backups.creation import AUTOMATIC_LABEL, write_internal_backup
from makeaface.storage.backups.erasure import finish_erasure, list_incomplete_erasures
from makeaface.storage.backups.pruning import has_erased_rows
from makeaface.storage.catalog import library, registry
from makeaface.storage.catalog.registry import Location, PendingErasure
from makeaface.storage.database.connection import attach_database, get_value, transaction
from makeaface.storage.database.files import REPLACED_LABEL_PREFIX, STORE_FILE_NAME
from makeaface.storage.database.session import StoreSession
from makeaface.storage.database.tables import PUPIL_TABLES, ROUND_TABLES
from makeaface.storage.identity.aliases import resolve_aliases
from makeaface.storage.identity.kiosk_id import get_kiosk_id, record_installation
from makeaface.storage.merging.merge import ImportReport, import_attached_store, load_source
from makeaface.storage.store import Store


def restore_backup(store: Store, source: Path, drive_file_name: str | None = None) -> ImportReport:
    """Replace the pupils, settings and rounds with those of `source`, and add its stories.

    The store keeps its own tombstones and registry, to which `source` is added: as
    `drive_file_name`, if it is a staged copy of a file on a drive.
    """
    with load_source(store, source) as (path, other):
        if path.name == STORE_FILE_NAME:
            library.embed_library(other.connection, path.parent)
        had_store = store.exists()
        with store.open_writer(should_check=True) as session:
            connection = session.connection
            previous_path = None
            if had_store:
                previous_path = write_internal_backup(session, f"{REPLACED_LABEL_PREFIX}restore")
            connection.execute("PRAGMA foreign_keys = OFF")  # Lets SQLite truncate the tables.
            with attach_database(connection, other.uri):
                with transaction(connection):
                    resolve_aliases(connection)  # While the present rounds are still evidence.
                    _adopt_kiosk(connection)
                    _delete_class(connection)
                    summary = import_attached_store(session)
                    library.import_removals(connection)
                    _register_source(session, path, drive_file_name)
                library.extract_library(session)
            connection.execute("PRAGMA foreign_keys = ON")
            if list_incomplete_erasures(session):
                finish_erasure(session)
            messages = list_incomplete_erasures(session)
    return ImportReport(path, summary, messages, session.recovery_message, previous_path)


def start_new_class(session: StoreSession) -> None:
    """Make a copied card a kiosk of its own, with its settings and stories but no pupils.

    No tombstone is stored, since those pupils go on playing on the original. If the card was
    moved and not copied, it holds their only rows, so it keeps a backup until they expire.
    """
    write_internal_backup(session, f"{REPLACED_LABEL_PREFIX}new-class")
    with transaction(session.connection):
        _delete_class(session.connection)
        session.connection.execute("DELETE FROM freed_codes")
        session.connection.execute("UPDATE kiosk SET id = ?", [generate_id()])
        record_installation(session)
        backups = registry.list_backups(session)
        registry.unregister_backups(session, [item for item in backups if not item.is_internal])
    write_internal_backup(session, AUTOMATIC_LABEL)  # A recovery follows the newest backup.


def _delete_class(connection: sqlite3.Connection) -> None:
    for name in (*(table.name for table in (*ROUND_TABLES, *PUPIL_TABLES)), "rounds", "pupils"):
        connection.execute(f"DELETE FROM main.{name}")


def _adopt_kiosk(connection: sqlite3.Connection) -> None:
    """Take the backup's settings. Another kiosk also takes its identity and its preferences."""
    columns = ["settings"]
    if get_kiosk_id(connection) != get_kiosk_id(connection, "other"):
        columns += ["id", "installation"]
        preferences = json.loads(get_value(connection, "SELECT preferences FROM other.kiosk"))
        chosen_values = {name: value for name, value in preferences.items() if value}
        connection.execute(
            "UPDATE main.kiosk SET preferences = json_patch(preferences, ?)",
            [json.dumps(chosen_values | {"staff_code_failure_count": 0})],
        )
    if get_value(connection, "SELECT last_date IS NULL FROM main.kiosk"):
        columns += ["last_date", "previous_date"]
    names = ", ".join(columns)
    connection.execute(f"UPDATE main.kiosk SET ({names}) = (SELECT {names} FROM other.kiosk)")
    connection.execute(
        "INSERT OR IGNORE INTO main.freed_codes (code_index)"
        " SELECT code_index FROM other.freed_codes ORDER BY number"
    )


def _register_source(session: StoreSession, path: Path, drive_file_name: str | None) -> None:
    """Register the attached backup, and the other backups off the card that it knows of."""
    backup_id = registry.get_backup_identity(session.connection, "other").backup_id
    pending = PendingErasure(has_erased_rows(session.connection))
    path = Path(drive_file_name) if drive_file_name else path.resolve()
    known_backups = registry.list_backups(session)
    known_paths = {backup.path for backup in known_backups}
    if not any(backup.is_internal and backup.path == path for backup in known_backups):
        location = Location.DRIVE if drive_file_name else Location.EXTERNAL
        registry.register_backup(session, location, path, backup_id, pending)
    moved_backups = [
        backup
        for backup in known_backups
        if backup_id and backup.backup_id == backup_id and backup.path != path
        if backup.location == Location.DRIVE or not backup.path.exists()
    ]
    registry.unregister_backups(session, moved_backups)
    latest_backups = {backup.path: backup for backup in registry.list_backups(session, "other")}
    for backup in latest_backups.values():
        is_known = backup.path in {path, *known_paths} or backup.backup_id == backup_id != ""
        if not backup.is_internal and not is_known:
            other_pending = max(backup.pending_erasure, pending)
            registry.register_backup(
                session, backup.location, backup.path, backup.backup_id, other_pending
            )
