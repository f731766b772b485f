"""The store as the running kiosk uses it."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from makeaface.domain import store_commands as commands
from makeaface.domain.classroom import ClassroomSnapshot, PupilProgress
from makeaface.domain.dates import MAX_UNDATED_START_COUNT
from makeaface.errors import get_fault_cause
from makeaface.storage.backups import erasure
from makeaface.storage.backups.creation import rotate_automatic_backups
from makeaface.storage.buffering.write_queue import Write, WriteQueue
from makeaface.storage.database.errors import CorruptStoreError, StoreBusyError, StoreError
from makeaface.storage.database.session import StoreSession
from makeaface.storage.identity.kiosk_id import has_card_moved, record_installation
from makeaface.storage.merging.restore import start_new_class
from makeaface.storage.queries.classroom import load_classroom
from makeaface.storage.queries.commands import apply_command
from makeaface.storage.queries.progress import compute_progress
from makeaface.storage.retention.clock import ClockSample, read_system_clock
from makeaface.storage.retention.date_tracker import DateTracker
from makeaface.storage.retention.dates import DateHistory, load_date_history
from makeaface.storage.retention.policy import load_retention_policy, save_retention_days
from makeaface.storage.spooling.reserve import create_reserve
from makeaface.storage.store import MemoryStore, Store

_LOCK_TIMEOUT_SECONDS = 2.0
_LONG_LOCK_TIMEOUT_SECONDS = 10.0  # Below the unit's TimeoutStopSec.

_Result = TypeVar("_Result")


class BufferedStore:
    """Not thread-safe. With a `location` of None, the store is in memory.

    Queued commands do not raise: `write_error` holds the reason why they cannot be saved.
    Reads raise StoreError. The caller drains `pending_warnings` into the journal.
    """

    def __init__(
        self,
        location: Store | Path | None,
        retention_days: int = 180,
        read_clock: Callable[[], ClockSample] = read_system_clock,
        *,
        is_date_required: bool = True,
    ) -> None:
        self.store = Store(location) if isinstance(location, Path) else location or MemoryStore()
        self.retention_days = retention_days
        self.pending_warnings: list[str] = []
        self._is_date_required = is_date_required
        self._has_files = not isinstance(self.store, MemoryStore)
        self._queue = WriteQueue(self.store, self.pending_warnings.append)
        self._dates = DateTracker(read_clock, self._queue_write)
        self._snapshot: ClassroomSnapshot | None = None
        self._maintenance_key: object = None
        self._flush(_LONG_LOCK_TIMEOUT_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    @property
    def write_error(self) -> StoreError | None:
        return self._queue.error

    @property
    def has_pending_writes(self) -> bool:
        return bool(self._queue.writes)

    def submit_command(self, command: commands.StoreCommand) -> None:
        """Queue any command but an ErasureCommand, and try to save the queue."""
        self._dates.update_date()
        today, is_trusted = self._dates.today, self._dates.accepted is not None
        if isinstance(command, commands.SetDate):
            self._dates.set_date(command.date)
        elif isinstance(command, commands.KeepClass):
            self._queue.writes.append(Write(record_installation))
        else:
            is_record = isinstance(command, commands.SaveAttempt | commands.SaveAnswer)
            self._queue.writes.append(
                Write(
                    lambda session: apply_command(session.connection, command, today, is_trusted),
                    vars(command)["record"] if is_record else None,
                )
            )
        self._flush()
        if self._queue.unsaved_records:
            self._queue.spool_records()

    def run_erasure(self, command: commands.ErasureCommand) -> bool:
        """Return whether it reached every backup. Raises StoreError or OSError if it failed."""
        self._flush(_LONG_LOCK_TIMEOUT_SECONDS)
        self._queue.needs_check = True
        with self._queue.open_writer(_LONG_LOCK_TIMEOUT_SECONDS) as session:
            match command:
                case commands.RemovePupil(pupil_id):
                    report = erasure.erase_pupils(session, [pupil_id])
                case commands.StartSchoolYear(kept_pupil_ids):
                    report = erasure.erase_pupils(session, kept_pupil_ids, is_inverted=True)
                case _:
                    if has_card_moved(session):
                        start_new_class(session)
                    return True
        self._warn_of_incomplete_erasures(report)
        return not report.incomplete_erasures

    def load_classroom(self) -> ClassroomSnapshot:
        """While a command holds the lock, this returns the previous snapshot with today's date."""
        try:
            self._snapshot = self._read(
                lambda session: replace(
                    load_classroom(session.connection, self._dates.today),
                    has_card_moved=has_card_moved(session),
                )
            )
        except StoreBusyError:
            if self._snapshot is None:
                raise
        accepted, history = self._dates.accepted, self._dates.history or DateHistory()
        needs_date = self._is_date_required and not accepted
        return replace(
            self._snapshot,
            today=self._dates.today,
            is_date_trusted=accepted is not None,
            is_date_from_network=accepted is not None and accepted.is_from_network,
            last_used_date=history.last_trusted_date,
            needs_date=needs_date,
            is_date_overdue=needs_date and history.undated_start_count > MAX_UNDATED_START_COUNT,
        )

    def load_progress(self, pupil_id: str | None) -> PupilProgress:
        """Return the figures of the pupil's latest rounds."""
        return self._read(
            lambda session: compute_progress(
                session.connection, pupil_id, today=self._dates.today, is_recent_only=True
            )
        )

    def run_maintenance(self) -> None:
        """Retry queued writes. Daily, check the store, apply retention and make a backup."""
        self._dates.update_date()
        if self._queue.writes or self.write_error:
            self._flush()
        self.store.mask_write_times()  # Advances ctime, which cannot be set, past the last attempt.
        key = self._dates.history, self.retention_days
        if key == self._maintenance_key or self.write_error or self._queue.writes:
            return
        self._queue.needs_check |= self._maintenance_key is not None  # It was checked at the start.
        try:
            with self._queue.open_writer(timeout_seconds=0) as session:
                save_retention_days(session.connection, self.retention_days)
                policy = load_retention_policy(session.connection)
                self._warn_of_incomplete_erasures(erasure.apply_retention(session, policy))
                if self._has_files:
                    create_reserve(session.data_directory)
                    rotate_automatic_backups(session, self._dates.today)
        except StoreBusyError:
            return  # A command is running; the next call retries.
        except (StoreError, OSError, ValueError) as error:
            self.pending_warnings.append(f"Today's retention or backup did not finish. {error}")
        self._maintenance_key = key

    def close(self) -> None:
        """Save what is queued, and warn of any attempt that is left. The object remains usable."""
        self._flush(_LONG_LOCK_TIMEOUT_SECONDS)
        if attempt_count := len(self._queue.unsaved_records):
            advice = "They are lost unless the kiosk can save them before it stops"
            if self._queue.spool_records():
                advice = (
                    "They are lost at power-off: first repair the disk and start the kiosk, "
                    "or run `makeaface backup FILE` to another disk"
                )
            self.pending_warnings.append(f"Tries not saved to the store: {attempt_count}. {advice}")

    def _queue_write(self, write: Callable[[sqlite3.Connection], None]) -> None:
        self._queue.writes.append(Write(lambda session: write(session.connection)))

    def _flush(self, timeout_seconds: float | None = None) -> None:
        timeout_seconds = timeout_seconds or _LOCK_TIMEOUT_SECONDS
        self._queue.flush(timeout_seconds)
        if self._dates.history is None:  # The first chance to compare the clock with the store.
            with suppress(StoreError, OSError), self.store.open_reader(timeout_seconds) as session:
                self._load_dates(session)
            if self._dates.history:
                self._queue.flush(timeout_seconds)

    def _load_dates(self, session: StoreSession) -> None:
        """A restore or a recovery can change the stored history. Queued writes are ahead of it."""
        if not self._queue.writes or self._dates.history is None:
            self._dates.history = load_date_history(session.connection)
        self._dates.update_date()

    def _read(self, query: Callable[[StoreSession], _Result]) -> _Result:
        self._dates.update_date()
        if (self._queue.writes or self._queue.needs_check) and not self.write_error:
            self._flush()
        with suppress(CorruptStoreError):
            return self._run_query(query)
        self._queue.needs_check = True
        self._flush()
        return self._run_query(query)

    def _run_query(self, query: Callable[[StoreSession], _Result]) -> _Result:
        try:
            with self.store.open_reader(_LOCK_TIMEOUT_SECONDS) as session:
                self._load_dates(session)
                return query(session)
        except (ValueError, TypeError, LookupError) as error:
            raise CorruptStoreError(self.store.path, f"holds an invalid value ({error})") from error
        except OSError as error:
            raise StoreError(str(error), fault_cause=get_fault_cause(error)) from error

    def _warn_of_incomplete_erasures(self, report: erasure.ErasureReport) -> None:
        self.pending_warnings += [text[0].upper() + text[1:] for text in report.incomplete_erasures]
