"""Runs every read and write of the store, and its maintenance, on the storage thread."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property, partial

from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.domain.faults import Component
from makeaface.domain.store_commands import ErasureCommand, SaveAnswer, SaveAttempt, StoreCommand
from makeaface.game.effects import LoadProgress
from makeaface.game.events import (
    ClassroomLoaded,
    ErasureFinished,
    ErasureOutcome,
    Event,
    ProgressLoaded,
)
from makeaface.storage import BufferedStore, StoreError

StoreFactory = Callable[[], BufferedStore]

_STALL_TIMEOUT_SECONDS = 300.0  # A guess: checking or pruning a million attempts on an SD card.
_PROGRESS_FAULT_KEY = "progress"


class StorageService:
    """The main thread's interface to the storage thread. No method blocks."""

    def __init__(
        self,
        event_loop: EventLoop,
        faults: FaultRegistry,
        send_event: Callable[[Event], None],
        create_store: StoreFactory,
    ) -> None:
        self._faults = faults
        self._worker = event_loop.create_worker(Component.STORE, _STALL_TIMEOUT_SECONDS)
        self._executor = _StorageExecutor(
            create_store,
            faults,
            lambda event: event_loop.call_soon_threadsafe(partial(send_event, event)),
        )
        self._attempt_futures: list[Future[None]] = []

    def apply_effect(self, effect: StoreCommand | LoadProgress) -> None:
        future = self._worker.submit_job(partial(self._executor.apply_effect, effect))
        if isinstance(effect, SaveAttempt | SaveAnswer):
            self._attempt_futures = [*self._list_pending_attempts(), future]
        self.refresh_classroom()

    def refresh_classroom(self) -> Future[None]:
        """Send `ClassroomLoaded` and update the store's fault, after all earlier jobs."""
        return self._worker.submit_job(self._executor.refresh_classroom)

    def run_maintenance(self) -> None:
        """Retry failed writes, and apply retention and make a backup if they are due."""
        self._worker.submit_job(self._executor.run_maintenance)

    def set_retention_days(self, retention_days: int) -> None:
        self._worker.submit_job(partial(self._executor.set_retention_days, retention_days))

    def flush_store(self) -> Future[None]:
        """Write everything that is buffered, and log any attempts that cannot be written."""
        return self._worker.submit_job(self._executor.flush_store)

    def log_abandoned_attempts(self) -> None:
        """After `join_workers`, log the attempts that a stalled or crashed thread did not reach."""
        if attempt_count := len(self._list_pending_attempts()):
            message = (
                f"The store thread did not finish at shutdown. Tries not saved: {attempt_count}"
            )
            self._faults.log_fault(Component.STORE, message)

    def _list_pending_attempts(self) -> list[Future[None]]:
        return [future for future in self._attempt_futures if not future.done()]


class _StorageExecutor:
    """Owned by the storage thread."""

    def __init__(
        self, create_store: StoreFactory, faults: FaultRegistry, post_event: Callable[[Event], None]
    ) -> None:
        self._create_store = create_store
        self._faults = faults
        self._post_event = post_event
        self._last_classroom: ClassroomSnapshot | None = None

    @cached_property
    def _store(self) -> BufferedStore:
        """Created by the first job, because opening and checking the store can take minutes."""
        return self._create_store()

    def apply_effect(self, effect: StoreCommand | LoadProgress) -> None:
        match effect:
            case LoadProgress(pupil_id):
                self._load_progress(pupil_id)
            case ErasureCommand():
                self._run_erasure(effect)
            case _:
                self._store.submit_command(effect)

    def refresh_classroom(self) -> None:
        """On a read error the game keeps its last snapshot, and with it the pupils' settings."""
        read_error = None
        try:
            classroom = self._store.load_classroom()
            # A snapshot that lacks the queued commands would undo what the game already shows.
            if classroom != self._last_classroom or not self._store.has_pending_writes:
                self._post_event(ClassroomLoaded(classroom))
            self._last_classroom = classroom
        except StoreError as error:
            read_error = error
        self._faults.post_fault(Component.STORE, self._store.write_error or read_error)
        self._log_warnings()

    def run_maintenance(self) -> None:
        self._store.run_maintenance()
        self._faults.post_fault(Component.STORE, None, _PROGRESS_FAULT_KEY)

    def set_retention_days(self, retention_days: int) -> None:
        self._store.retention_days = retention_days

    def flush_store(self) -> None:
        self._store.close()
        self._log_warnings()

    def _run_erasure(self, command: ErasureCommand) -> None:
        try:
            is_complete = self._store.run_erasure(command)
            outcome = ErasureOutcome.COMPLETE if is_complete else ErasureOutcome.INCOMPLETE
        except (StoreError, OSError) as error:
            self._faults.log_fault(Component.STORE, f"An erasure did not finish. {error}")
            outcome = ErasureOutcome.FAILED
        self.refresh_classroom()
        self._post_event(ErasureFinished(outcome))

    def _load_progress(self, pupil_id: str) -> None:
        try:
            self._post_event(ProgressLoaded(pupil_id, self._store.load_progress(pupil_id)))
        except StoreError as error:
            self._faults.post_fault(Component.STORE, error, _PROGRESS_FAULT_KEY)

    def _log_warnings(self) -> None:
        while self._store.pending_warnings:
            self._faults.log_fault(Component.STORE, self._store.pending_warnings.pop(0))
