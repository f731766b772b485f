"""Detects stalled and crashed worker threads."""

from collections.abc import Sequence

from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.daemon.runtime.systemd import SystemdNotifier
from makeaface.daemon.runtime.worker import Worker
from makeaface.errors import FaultCause, KioskError


class WorkerError(KioskError):
    """A worker thread has stalled or crashed."""


def check_for_stalls(
    workers: Sequence[Worker], faults: FaultRegistry, notifier: SystemdNotifier, now: float
) -> None:
    """Raise a fault for each stalled worker. Notify systemd's watchdog only if there is none."""
    stalled_workers = [worker for worker in workers if worker.is_stalled(now)]
    for worker in workers:
        error = None
        if worker in stalled_workers:
            error = WorkerError(
                f"The {worker.component} thread is stalled: the service restarts automatically",
                fault_cause=FaultCause.STALLED,
            )
        faults.set_fault(worker.component, error, "thread")
    if not stalled_workers:
        notifier.notify_watchdog(now)


def check_for_crashes(workers: Sequence[Worker]) -> None:
    """Raise WorkerError if a job has raised an unexpected exception."""
    for worker in workers:
        if worker.has_crashed:
            raise WorkerError(
                f"stopped because the {worker.component} thread crashed: see the traceback above"
            )
