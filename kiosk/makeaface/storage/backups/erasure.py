"""The only two operations that delete for good, erasure and expiry. Both reach the backups."""

import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from makeaface.domain.dates import is_expected_date
from makeaface.domain.pupils import Pupil
from makeaface.errors import KioskError
from makeaface.locales.picture_codes import find_pupil
from makeaface.storage.backups.pruning import PruningReport, prune_backups
from makeaface.storage.catalog import registry
from makeaface.storage.catalog.library import record_removal
from makeaface.storage.catalog.registry import Location, PendingErasure
from makeaface.storage.database.connection import (
    connect_read_only,
    get_value,
    transaction,
    truncate_wal,
)
from makeaface.storage.database.errors import StoreError, translate_sqlite_errors
from makeaface.storage.database.files import list_databases
from makeaface.storage.database.session import StoreSession
from makeaface.storage.queries.goals import save_met_dates
from makeaface.storage.queries.pupils import list_pupils
from makeaface.storage.queries.tombstones import delete_erased_rows, insert_pupil_tombstones
from makeaface.storage.retention.clock import ClockSample, ClockSource
from makeaface.storage.retention.dates import DateHistory, load_date_history, start_retention
from makeaface.storage.retention.policy import (
    RetentionPolicy,
    load_retention_policy,
    save_retention_days,
)
from makeaface.stories import library as story_library

_COUNT_ATTEMPTS = "SELECT count(*) FROM tries"


@dataclass(frozen=True)
class ErasureReport:
    backups: PruningReport
    incomplete_erasures: list[str]
    deleted_count: int = 0  # Attempts for an erasure, rounds for an expiry.
    overdue_round_count: int = 0  # Expired by the system date, which nothing confirms.


def find_erasable_pupil(session: StoreSession, text: str) -> Pupil:
    """Like `find_pupil`, but if the store has no such pupil, one who is only in a backup."""
    pupils = list_pupils(session.connection)
    with suppress(KioskError):
        return find_pupil(pupils, text)
    paths = {backup.path for backup in registry.list_backups(session) if backup.path.is_absolute()}
    is_ignored = "SELECT 1 FROM erased WHERE id = ?1 UNION SELECT 1 FROM former_ids WHERE id = ?1"
    for path in paths.union(list_databases(session.data_directory / Location.BACKUPS)):
        with suppress(sqlite3.Error, OSError), closing(connect_read_only(path)) as backup:
            pupils += [
                pupil
                for pupil in list_pupils(backup)
                if not get_value(session.connection, is_ignored, pupil.id)
            ]
    return find_pupil(pupils, text)


def erase_pupils(
    session: StoreSession, pupil_ids: Collection[str], *, is_inverted: bool = False
) -> ErasureReport:
    """Erase `pupil_ids`; or, if `is_inverted`, all other pupils and all guests' rounds."""
    connection = session.connection
    is_everything = is_inverted and not pupil_ids
    with transaction(connection):
        attempt_count = get_value(connection, _COUNT_ATTEMPTS)
        insert_pupil_tombstones(connection, pupil_ids, is_inverted=is_inverted)
        delete_erased_rows(connection)
        attempt_count -= get_value(connection, _COUNT_ATTEMPTS)
        pending_erasure = PendingErasure.EVERYTHING if is_everything else PendingErasure.TOMBSTONES
        registry.mark_erasure_pending(session, pending_erasure)
        connection.execute("UPDATE kiosk SET vacuum_pending = true")
    return replace(finish_erasure(session), deleted_count=attempt_count)


def remove_library_items(session: StoreSession, names: Collection[str]) -> ErasureReport:
    """Erase stories and recorded prompts, by `LibraryItem.name`."""
    with transaction(session.connection):
        for name in names:
            record_removal(session.connection, name)
            registry.mark_erasure_pending(session)
    story_library.remove_items(session.data_directory, names)
    return finish_erasure(session)


def erase_expired(
    session: StoreSession, retention_days: int, sample: ClockSample, *, is_date_confirmed: bool
) -> ErasureReport:
    """Apply retention, and finish earlier erasures.

    Ages count up to the system date if `is_date_confirmed`, if the network set it, or if a clock
    chip did and no kiosk has run on this store. Otherwise they count as the kiosk counts them.
    """
    connection = session.connection
    save_retention_days(connection, retention_days)
    system_policy = RetentionPolicy(retention_days, sample.date)
    history = load_date_history(connection)
    min_source = ClockSource.BATTERY if history == DateHistory() else ClockSource.NETWORK
    if is_date_confirmed or sample.source >= min_source:
        start_retention(connection, sample.date)
        return apply_retention(session, system_policy)
    report = apply_retention(session, load_retention_policy(connection))
    if is_expected_date(sample.date, history.last_date):  # The kiosk applies retention itself.
        return report
    query = f"SELECT count(*) FROM rounds WHERE {system_policy.build_condition('rounds')}"
    return replace(report, overdue_round_count=get_value(connection, query))


def forget_backup(session: StoreSession, path: Path) -> None:
    """Unregister the backups at `path`, which the caller declares destroyed."""
    pruned_paths = finish_erasure(session).backups.pruned_paths
    backups = [
        item for item in registry.list_backups(session) if item.path in (path, path.resolve())
    ]
    if path.resolve() in pruned_paths:  # Keep the entry of the backup that is there.
        backups = [backup for backup in backups if backup.pending_erasure]
        if not backups:
            raise StoreError(f"{path} still exists: delete it first")
    if not backups:
        raise StoreError(f"no backup is registered at {path}")
    registry.unregister_backups(session, backups)


def list_incomplete_erasures(session: StoreSession) -> list[str]:
    """Return a sentence for each file that may still hold erased data."""
    messages = [
        f"an erasure has not reached the backup {backup.path} on a USB drive. Plug the drive into "
        "the kiosk and run any job on it from the staff menu; if it was destroyed, run "
        "`makeaface erase --forget NAME`"
        if backup.location == Location.DRIVE
        else f"an erasure has not reached the backup {backup.path}. Make it available and "
        "writable, then run `makeaface erase --expired`; if it was destroyed, run "
        "`makeaface erase --forget FILE`"
        for backup in registry.list_backups(session)
        if backup.pending_erasure
    ]
    if get_value(session.connection, "SELECT vacuum_pending FROM main.kiosk"):
        messages.append(
            f"the free pages or the log of {session.path} may hold erased rows. Close other "
            "programs that read it, then run `makeaface erase --expired`"
        )
    return list(dict.fromkeys(messages))


def delete_expired_rounds(connection: sqlite3.Connection, policy: RetentionPolicy) -> int:
    with transaction(connection):
        save_met_dates(connection)
        query = f"DELETE FROM rounds WHERE {policy.build_condition('rounds')}"
        if round_count := connection.execute(query).rowcount:
            connection.execute("UPDATE kiosk SET vacuum_pending = true")
    return round_count


def apply_retention(session: StoreSession, policy: RetentionPolicy) -> ErasureReport:
    """Delete expired rounds everywhere, and finish erasures."""
    round_count = delete_expired_rounds(session.connection, policy)
    return replace(finish_erasure(session, policy), deleted_count=round_count)


def finish_erasure(session: StoreSession, policy: RetentionPolicy | None = None) -> ErasureReport:
    """Carry deletions to the backups, the free pages and the log."""
    connection = session.connection
    report = prune_backups(session, policy or load_retention_policy(connection))
    if get_value(connection, "SELECT vacuum_pending FROM kiosk"):
        try:
            with translate_sqlite_errors(session.path):
                connection.execute("VACUUM")
                if truncate_wal(connection):
                    connection.execute("UPDATE kiosk SET vacuum_pending = false")
        except StoreError as error:
            report.failures.append(str(error))
    return ErasureReport(report, list_incomplete_erasures(session))
