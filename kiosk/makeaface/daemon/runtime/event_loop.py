"""The clock, timers, callback queue and workers of the main loop, real or simulated."""

import math
import sched
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from makeaface.daemon.runtime.worker import DEFAULT_STALL_TIMEOUT_SECONDS, Worker
from makeaface.domain.faults import Component

Callback = Callable[[], object]
Timer = sched.Event

# Above the store's longest wait for its lock (10 s), and below the unit's TimeoutStopSec (15 s).
JOIN_TIMEOUT_SECONDS = 12.0


class EventLoop:
    """Runs each worker on its own thread, and queues their callbacks for the main thread."""

    def __init__(self) -> None:
        self.workers: list[Worker] = []
        self._threads: list[threading.Thread] = []
        self._callbacks: SimpleQueue[Callback] = SimpleQueue()
        self._scheduler = sched.scheduler(self.get_time, lambda seconds: None)  # Never blocks.

    def get_time(self) -> float:
        """Return monotonic seconds."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def create_worker(
        self, component: Component, stall_timeout_seconds: float = DEFAULT_STALL_TIMEOUT_SECONDS
    ) -> Worker:
        worker = Worker(component, self.get_time, stall_timeout_seconds)
        self.workers.append(worker)
        self._start_worker(worker)
        return worker

    def call_soon_threadsafe(self, callback: Callback) -> None:
        """Queue `callback` for the main thread. Safe in any thread and in a signal handler."""
        self._callbacks.put(callback)

    def call_when_done(self, future: Future[Any], callback: Callback) -> None:
        """Queue `callback` for the main thread when `future` completes."""
        future.add_done_callback(lambda _: self.call_soon_threadsafe(callback))

    def call_at(self, due_time: float, callback: Callback) -> Timer:
        """Schedule `callback`. Main thread only, because it does not interrupt a wait."""
        return self._scheduler.enterabs(due_time, 0, callback)

    def call_later(self, delay_seconds: float, callback: Callback) -> Timer:
        return self.call_at(self.get_time() + delay_seconds, callback)

    def call_periodically(self, interval_seconds: float, callback: Callback) -> None:
        """Schedule `callback` to run `interval_seconds` from now, and as long after each run."""

        def run_and_reschedule() -> None:
            callback()
            self.call_later(interval_seconds, run_and_reschedule)

        self.call_later(interval_seconds, run_and_reschedule)

    def cancel_timer(self, timer: Timer) -> None:
        with suppress(ValueError):  # It has already run.
            self._scheduler.cancel(timer)

    def run_due_timers(self) -> None:
        self._scheduler.run(blocking=False)

    def wait_for_callbacks(self, timeout_seconds: float) -> list[Callback]:
        """Return the queued callbacks, waiting until there is one, a timer is due, or timeout."""
        timers = self._scheduler.queue
        timer_delay_seconds = timers[0].time - self.get_time() if timers else math.inf
        return self._drain_callbacks(max(min(timeout_seconds, timer_delay_seconds), 0))

    def join_workers(self) -> None:
        """Let the workers finish their jobs. Abandon any that exceeds JOIN_TIMEOUT_SECONDS.

        They stop in reverse order of creation, so a last job can still submit to an older worker.
        """
        deadline = time.monotonic() + JOIN_TIMEOUT_SECONDS
        for worker, thread in reversed(list(zip(self.workers, self._threads, strict=True))):
            worker.request_stop()
            thread.join(max(deadline - time.monotonic(), 0))

    def _drain_callbacks(self, timeout_seconds: float) -> list[Callback]:
        try:
            first_callback = self._callbacks.get(timeout=timeout_seconds)
        except Empty:
            return []
        return [first_callback, *(self._callbacks.get() for _ in range(self._callbacks.qsize()))]

    def _start_worker(self, worker: Worker) -> None:
        def run_worker() -> None:
            while worker.run_step():
                pass
            self.call_soon_threadsafe(lambda: None)  # Wakes the main loop to detect a crash.

        thread = threading.Thread(target=run_worker, name=worker.component, daemon=True)
        self._threads.append(thread)
        thread.start()


class SimulatedEventLoop(EventLoop):
    """Runs the workers on the main thread, and advances a simulated clock instead of blocking."""

    def __init__(self) -> None:
        super().__init__()
        self._time = 0.0

    def get_time(self) -> float:
        return self._time

    def sleep(self, seconds: float) -> None:
        self._time += max(seconds, 0)

    def join_workers(self) -> None:
        deadline = self._time + JOIN_TIMEOUT_SECONDS
        while self._run_workers() and self._time < deadline:
            pass

    def _drain_callbacks(self, timeout_seconds: float) -> list[Callback]:
        start_time = self._time
        if self._callbacks.empty():
            self._run_workers()
        if self._callbacks.empty() and self._time == start_time:
            self.sleep(timeout_seconds)
        return super()._drain_callbacks(0)

    def _start_worker(self, worker: Worker) -> None:
        """Start no thread: `_run_workers` runs the jobs."""

    def _run_workers(self) -> bool:
        """Give every worker one time slice, and return whether any had a job."""
        return sum(worker.run_pending_steps() for worker in self.workers) > 0
