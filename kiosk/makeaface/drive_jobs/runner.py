"""Runs one drive job. The daemon runs this module as a child process, inside its own sandbox.

The process reads a pickled (DriveJob, JobContext) and writes a pickled DriveResult. Its memory is
released when it exits, and a decoder that crashes on a file cannot stop the kiosk.
"""

import os
import pickle
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from makeaface.domain.drives import DriveFailure, DriveJob, DriveResult, DriveTask
from makeaface.drive_jobs import documents
from makeaface.drive_jobs.backups import DriveBackups
from makeaface.drive_jobs.context import JobContext
from makeaface.drive_jobs.story_files import save_example_files
from makeaface.drives.directory_drive import DirectoryDrive
from makeaface.drives.drive import Drive, DriveError
from makeaface.drives.remote_drive import RemoteDrive
from makeaface.errors import REPORTED_ERRORS
from makeaface.storage import DriveBackupRegistry, remove_library_items
from makeaface.stories import library


def run_job(job: DriveJob, context: JobContext) -> DriveResult:
    """Run `job`. A failure is part of the result, and its cause is printed to standard error."""
    paths = context.paths
    try:
        if not job.task.requires_drive:
            _run_local_task(job, context)
            return DriveResult(job)
        if paths.output_directory:
            result = run_on_drive(job, context, DirectoryDrive(paths.output_directory))
            return replace(result, is_unmounted=False, output_directory=str(paths.output_directory))
        return run_on_drive(job, context, RemoteDrive(paths.socket_path))
    except REPORTED_ERRORS as error:
        return _create_failed_result(job, error)


def run_on_drive(job: DriveJob, context: JobContext, drive: Drive) -> DriveResult:
    """Run `job` and prune the backups, close `drive`, and only then update the registry."""
    backups = DriveBackups(drive, context)
    try:
        if job.task != DriveTask.RESTORE_BACKUP:
            backups.prune_backups()
        result = _run_task(job, context, drive, backups)
    except REPORTED_ERRORS as error:
        result = _create_failed_result(job, error)
    try:
        drive.close()
    except DriveError as error:
        # A restore or an import is complete once the drive has been read.
        is_complete = job.task in (DriveTask.RESTORE_BACKUP, DriveTask.IMPORT_STORIES)
        return result if is_complete and not result.failure else _create_failed_result(job, error)
    try:
        backups.confirm_changes()
    except REPORTED_ERRORS as error:  # The erasure stays pending, and the next job retries.
        print(error, file=sys.stderr)
    return replace(
        result,
        is_unmounted=True,
        pruned_backup_count=backups.pruned_count,
        pruning_failure=backups.pruning_failure,
    )


def _run_task(
    job: DriveJob, context: JobContext, drive: Drive, backups: DriveBackups
) -> DriveResult:
    match job.task:
        case DriveTask.SAVE_REPORTS:
            saved_path = documents.save_reports(drive, context, job.pupil_ids)
        case DriveTask.SAVE_CSV:
            saved_path = documents.save_scores(drive, context)
        case DriveTask.SAVE_CODES:
            saved_path = documents.save_code_sheet(drive, context)
        case DriveTask.SAVE_SUPPORT:
            saved_path = documents.save_support_file(drive, context)
        case DriveTask.SAVE_BACKUP:
            saved_path = backups.save_backup()
        case DriveTask.SAVE_EXAMPLE:
            return DriveResult(job, saved_path=save_example_files(drive, context))
        case DriveTask.PRUNE_BACKUPS:
            return DriveResult(job, backups.pruning_failure)
        case DriveTask.LIST_BACKUPS:
            return DriveResult(job, backups=backups.list_backups())
        case DriveTask.RESTORE_BACKUP:
            backup = backups.restore_backup(job.backup_path)
            with suppress(DriveError):  # A new card recognizes its backups only from here on.
                backups.prune_backups()
            return DriveResult(job, backups=(backup,))
        case _:
            # Deferred: only this task needs the image, audio and spreadsheet decoders.
            from makeaface.drive_jobs.story_import import import_stories

            result = import_stories(job, drive, context)
            backups.prune_backups()  # A reworded story has replaced its earlier wording.
            return result
    with suppress(DriveError):  # The requested file is saved even if the example does not fit.
        save_example_files(drive, context)
    return DriveResult(job, saved_path=saved_path)


def _run_local_task(job: DriveJob, context: JobContext) -> None:
    if job.task == DriveTask.FORGET_BACKUPS:
        DriveBackupRegistry(context.store).forget_unerased_backups()
        return
    names = list(job.story_ids)
    if job.task == DriveTask.REMOVE_VOICE:
        names = library.list_voice_prompt_names(context.data_directory)
    with context.store.open_writer() as session:
        remove_library_items(session, names)


def _create_failed_result(job: DriveJob, error: Exception) -> DriveResult:
    print(error, file=sys.stderr)
    failure = error.failure if isinstance(error, DriveError) else DriveFailure.KIOSK_ERROR
    return DriveResult(job, failure)


def _run_process() -> None:
    with suppress(OSError):  # If memory runs out, Linux must kill this process and not the daemon.
        Path("/proc/self/oom_score_adj").write_text("1000")
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as result_stream:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Libraries may print.
        pickle.dump(run_job(*pickle.load(sys.stdin.buffer)), result_stream)


if __name__ == "__main__":
    _run_process()
