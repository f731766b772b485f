"""Queue and retry the running kiosk's writes: a bad disk delays an attempt, and never loses it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from makeaface.domain.pupils import Pupil
from makeaface.domain.records import AttemptRecord, RecognitionAnswer
from makeaface.errors import get_fault_cause
from makeaface.storage.database.connection import transaction
from makeaface.storage.database.errors import CorruptStoreError, StoreBusyError, StoreError
from makeaface.storage.database.session import StoreSession
from makeaface.storage.queries.pupils import insert_pupil
from makeaface.storage.spooling.reserve import release_reserve
from makeaface.storage.spooling.spool import open_spool
from makeaface.storage.store import Store
from makeaface.storage.validation.stores import check_database

_MAX_WRITE_ATTEMPTS = 3  # One each after a recovery and after releasing the reserve.


@dataclass(frozen=True)
class Write:
    apply: Callable[[StoreSession], None]
    record: AttemptRecord | RecognitionAnswer | None = None  # The one that it saves.


class WriteQueue:
    """No method but `open_writer` raises: `error` holds the reason why `writes` are not saved."""

    def __init__(self, store: Store, add_warning: Callable[[str], None]) -> None:
        self.writes: list[Write] = []
        self.error: StoreError | None = None
        self.needs_check = True  # The next writer checks the store, and rebuilds it if damaged.
        self._store = store
        self._add_warning = add_warning

    @property
    def unsaved_records(self) -> list[AttemptRecord | RecognitionAnswer]:
        return [write.record for write in self.writes if write.record]

    @contextmanager
    def open_writer(self, timeout_seconds: float) -> Iterator[StoreSession]:
        """Connect only for one operation, so that commands never share the file with the kiosk."""
        try:
            with self._store.open_writer(timeout_seconds, should_check=self.needs_check) as session:
                self.needs_check = False
                if session.recovery_message:
                    self._add_warning(session.recovery_message)
                yield session
        except CorruptStoreError:
            self.needs_check = True
            raise

    def flush(self, timeout_seconds: float) -> None:
        """Commit all the writes in one transaction, or keep them all."""
        for _ in range(_MAX_WRITE_ATTEMPTS):
            try:
                with self.open_writer(timeout_seconds) as session:
                    with transaction(session.connection):
                        self._apply_writes(session)
                    self.writes.clear()
                self.error = None
                return
            except StoreBusyError:
                return
            except (StoreError, OSError) as error:
                message = f"Scores cannot be saved. {error}"
                self.error = StoreError(message, fault_cause=get_fault_cause(error))
                if isinstance(error, CorruptStoreError):
                    continue
                if not release_reserve(self._store.data_directory):
                    return
                self._add_warning("The disk is full. Scores now use the reserve: free some space")

    def spool_records(self) -> bool:
        """Copy the queued attempts to the spool, and return whether that succeeded."""
        try:
            with open_spool(self._store.data_directory) as connection:
                for record in self.unsaved_records:
                    if record.pupil_id:
                        insert_pupil(connection, Pupil(record.pupil_id, code=""))
                self._apply_writes(StoreSession(connection, self._store.data_directory))
        except (StoreError, OSError):
            return False
        return True

    def _apply_writes(self, session: StoreSession) -> None:
        for write in self.writes:
            try:
                write.apply(session)
            except (ValueError, TypeError) as error:
                # After a check has passed, the write is at fault, and must not block the others.
                check_database(session.path)
                self._add_warning(f"A change was dropped: {error}")
