"""A job queue with one consumer. Unlike `ThreadPoolExecutor`, it can be abandoned if it stalls."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

from makeaface.domain.faults import Component

# Longer than importing picamera2 from a cold SD card, and than a webcam driver's own timeout.
DEFAULT_STALL_TIMEOUT_SECONDS = 20.0

_Result = TypeVar("_Result")
_Steps = Iterator[None]


class Worker:
    """Runs jobs in submission order. The `submit_*` methods are thread-safe.

    An unexpected exception in a job terminates the worker and sets `has_crashed`.
    """

    def __init__(
        self, component: Component, get_time: Callable[[], float], stall_timeout_seconds: float
    ) -> None:
        self.component = component
        self.has_crashed = False
        self._get_time = get_time
        self._stall_timeout_seconds = stall_timeout_seconds
        self._queue: SimpleQueue[_Steps | None] = SimpleQueue()  # None is the stop sentinel.
        self._current_job: _Steps | None = None
        self._step_start_time: float | None = None

    def submit_job(
        self,
        function: Callable[[], _Result],
        *,
        expected_errors: tuple[type[Exception], ...] = (),
    ) -> Future[_Result]:
        """Queue a call of `function`. The future receives its result or an expected error.

        Cancelling the future skips a job that has not started.
        """
        future: Future[_Result] = Future()

        def run_function() -> _Steps:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except expected_errors as error:
                    future.set_exception(error)
            yield from ()

        self._queue.put(run_function())
        return future

    def submit_loop(self, iterations: _Steps) -> Future[None]:
        """Queue a generator that yields after each iteration of a long-running loop.

        It runs to its end before any later job or stop request. The stall timeout applies to
        each iteration, and the simulated event loop runs other workers between iterations.
        """
        future: Future[None] = Future()

        def run_loop() -> _Steps:
            yield from iterations
            future.set_result(None)

        self._queue.put(run_loop())
        return future

    def request_stop(self) -> None:
        """Make `run_step` return False after all the jobs submitted so far have finished."""
        self._queue.put(None)

    def is_stalled(self, now: float) -> bool:
        start_time = self._step_start_time
        return start_time is not None and now - start_time > self._stall_timeout_seconds

    def run_step(self) -> bool:
        """Wait for and run one job or loop iteration. Return False if the worker has ended."""
        if self._current_job is None:
            self._current_job = self._queue.get()
            if self._current_job is None:
                return False
        self._step_start_time = self._get_time()
        try:
            next(self._current_job)
        except StopIteration:
            self._current_job = None
        except BaseException:
            logger = logging.getLogger("makeaface")
            logger.critical("The %s thread has crashed", self.component, exc_info=True)
            self.has_crashed = True
        self._step_start_time = None
        return not self.has_crashed

    def run_pending_steps(self) -> bool:
        """Run the queued jobs without blocking, and at most one iteration of an unfinished loop.

        Return whether anything ran.
        """
        step_count = 0 if self.has_crashed else self._queue.qsize() + bool(self._current_job)
        for _ in range(step_count):
            if not self.run_step() or self._current_job:
                break
        return step_count > 0
