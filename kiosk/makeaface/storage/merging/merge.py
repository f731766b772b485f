"""Add another store's rows to this one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from makeaface.storage.backups.erasure import finish_erasure, list_incomplete_erasures
from makeaface.storage.catalog.registry import (
    PendingErasure,
    get_backup_identity,
    list_backups,
    mark_erasure_pending,
)
from makeaface.storage.database.connection import MemoryDatabase, attach_database, transaction
from makeaface.storage.database.errors import StoreError
from makeaface.storage.database.files import STORE_FILE_NAME
from makeaface.storage.database.locking import lock_if_live_store
from makeaface.storage.database.session import StoreSession
from makeaface.storage.identity.row_import import ImportSummary, import_rows
from makeaface.storage.queries.tombstones import insert_tombstones_for_all
from makeaface.storage.store import Store
from makeaface.storage.validation.stores import load_into_memory


@dataclass(frozen=True)
class ImportReport:
    source_path: Path
    summary: ImportSummary
    incomplete_erasures: list[str]
    recovery_message: str | None
    previous_store_path: Path | None = None  # After a restore: the backup of what it replaced.


def merge_store(store: Store, source: Path) -> ImportReport:
    """Add the rows of `source`, a backup or a data directory, which is not modified."""
    with load_source(store, source) as (path, other), store.open_writer() as session:
        with attach_database(session.connection, other.uri), transaction(session.connection):
            summary = import_attached_store(session)
        if summary.has_new_tombstones:
            finish_erasure(session)
        messages = list_incomplete_erasures(session)
        return ImportReport(path, summary, messages, session.recovery_message)


@contextmanager
def load_source(store: Store, source: Path) -> Iterator[tuple[Path, MemoryDatabase]]:
    """The source's lock is released before the target's is taken, so merges cannot deadlock."""
    path = source / STORE_FILE_NAME if source.is_dir() else source
    if not path.is_file():
        raise StoreError(f"{path}: there is no such store or backup")
    if path.resolve() == store.path.resolve():
        raise StoreError(f"{path} is the store itself")
    with ExitStack() as stack:
        with lock_if_live_store(path.resolve()):
            database = stack.enter_context(load_into_memory(path))
        yield path, database


def import_attached_store(session: StoreSession) -> ImportSummary:
    """Import `other`, in the caller's transaction."""
    backup_id = get_backup_identity(session.connection, "other").backup_id
    if backup_id and any(  # `erase --all` could not reach it, so nothing in it may come back.
        (backup.backup_id, backup.pending_erasure) == (backup_id, PendingErasure.EVERYTHING)
        for backup in list_backups(session)
    ):
        insert_tombstones_for_all(session.connection, "other")
    session.connection.execute("PRAGMA ignore_check_constraints = ON")  # `other` is checked.
    summary = import_rows(session.connection)
    if summary.has_new_tombstones:
        mark_erasure_pending(session)
    return summary
