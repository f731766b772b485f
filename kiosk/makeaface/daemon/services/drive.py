"""Runs each drive job in a child process, and loads the school's stories."""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from makeaface.config.schema import Config
from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.domain.drives import DriveFailure, DriveJob, DriveResult
from makeaface.domain.faults import Component
from makeaface.drive_jobs.context import DrivePaths, JobContext, shred_staged_files
from makeaface.game.events import CustomStoriesLoaded, Event
from makeaface.game.menu.drive_job_pages import DriveJobFinished
from makeaface.stories.library import get_voice_directory, load_stories

_JOB_ARGV = (sys.executable, "-P", "-m", "makeaface.drive_jobs.runner")
_JOB_TIMEOUT_SECONDS = 20 * 60  # A guess: several large backups on a slow drive.


class DriveService:
    """The main thread's interface to the drive thread. No method blocks.

    With `paths` of None there is no data directory, and every job fails.
    """

    def __init__(
        self,
        event_loop: EventLoop,
        faults: FaultRegistry,
        send_event: Callable[[Event], None],
        paths: DrivePaths | None,
    ) -> None:
        self.voice_directory = get_voice_directory(paths.data_directory) if paths else None
        self._event_loop = event_loop
        self._faults = faults
        self._send_event = send_event
        self._paths = paths
        self._worker = event_loop.create_worker(Component.DRIVE, math.inf)  # Jobs time out.
        self._pending_job_count = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def start(self) -> None:
        """Load the school's stories, and delete what an interrupted job has staged."""
        self._worker.submit_job(self._reload_data_directory)

    def start_job(
        self,
        job: DriveJob,
        config: Config,
        classroom: ClassroomSnapshot,
        store_ready: Future[None],
        on_finished: Callable[[], object],
    ) -> None:
        """Run `job` once `store_ready` completes, and then call `on_finished` on this thread."""

        def submit_job() -> None:
            future = self._worker.submit_job(partial(self._run_job, job, config, classroom))
            self._event_loop.call_when_done(future, partial(finish_job, future))

        def finish_job(future: Future[DriveResult]) -> None:
            self._pending_job_count -= 1
            on_finished()
            if not self._pending_job_count:  # A later job is about to mount the drive again.
                self._send_event(DriveJobFinished(future.result()))

        self._pending_job_count += 1
        self._event_loop.call_when_done(store_ready, submit_job)

    def close(self) -> None:
        """Abort the job. Its writes are atomic, and the helper unmounts when it disconnects."""
        self._is_closed = True
        if process := self._process:
            process.terminate()

    def _run_job(self, job: DriveJob, config: Config, classroom: ClassroomSnapshot) -> DriveResult:
        if not self._paths or self._is_closed:
            return DriveResult(job, DriveFailure.NO_DRIVE)
        try:
            output, errors = self._run_process(
                job, JobContext(self._paths, config, classroom.today)
            )
            result: DriveResult = pickle.loads(output)
        except (OSError, EOFError, subprocess.SubprocessError) as error:
            errors = (getattr(error, "stderr", None) or b"") + f"\n{error}".encode()
            result = DriveResult(job, DriveFailure.KIOSK_ERROR)
        if result.failure == DriveFailure.KIOSK_ERROR and not self._is_closed:
            cause = " ".join(errors.decode(errors="replace").strip().splitlines()[-3:])
            self._faults.log_fault(Component.DRIVE, f"The job {job.task} failed: {cause}")
        self._reload_data_directory()
        return result

    def _run_process(self, job: DriveJob, context: JobContext) -> tuple[bytes, bytes]:
        """Return the job process's standard output and standard error."""
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        environment.pop("NOTIFY_SOCKET", None)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            _JOB_ARGV, stdin=pipe, stdout=pipe, stderr=pipe, env=environment
        ) as process:
            self._process = process
            try:
                output, errors = process.communicate(
                    pickle.dumps((job, context)), _JOB_TIMEOUT_SECONDS
                )
            finally:
                process.kill()
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, "job process", stderr=errors)
        return output, errors

    def _reload_data_directory(self) -> None:
        if not self._paths:
            return
        try:
            event = CustomStoriesLoaded(load_stories(self._paths.data_directory))
            self._event_loop.call_soon_threadsafe(partial(self._send_event, event))
        except (OSError, ValueError) as error:
            self._faults.log_fault(Component.DRIVE, f"The school's stories are unreadable: {error}")
        try:
            shred_staged_files(self._paths)
        except OSError as error:
            self._faults.log_fault(Component.DRIVE, f"A staged file was not deleted: {error}")
