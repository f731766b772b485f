import os
import shutil
from types import SimpleNamespace

import pytest

from makeaface import paths
from makeaface.domain.drives import DriveFailure, DriveJob, DriveTask
from makeaface.drive_jobs.runner import run_on_drive
from makeaface.drives.directory_drive import DirectoryDrive
from makeaface.drives.drive import DriveError
from tests.support.drives import DriveHarness
from tests.support.storage import (
    FakeClock,
    corrupt_page,
    create_classroom,
    export_sorted_rows,
    find_files_containing,
    list_leaf_pages,
    open_store,
    play_round,
    read_incomplete_erasures,
    read_stored_attempts,
    run_command,
)


class FailingDrive(DirectoryDrive):
    """Raises `failure` from the methods named in `method_names`."""

    def __init__(self, root, failure, *method_names):
        super().__init__(root)

        def raise_failure(*arguments):
            raise DriveError(failure)

        vars(self).update(dict.fromkeys(method_names, raise_failure))


def run_with_failure(drive, task, failure, *method_names):
    failing_drive = FailingDrive(drive.root, failure, *method_names)
    return run_on_drive(DriveJob(task), drive.context, failing_drive)


def erase_pupil(data_directory, pupil_id):
    run_command(data_directory, "erase", "--pupil", pupil_id)


def erase_all(data_directory):
    run_command(data_directory, "erase", "--all")


def is_erasure_complete(drive):
    return not read_incomplete_erasures(drive.data_directory)


def test_backup_restores_onto_new_card_and_is_cleaned_from_there(drive, pupils, tmp_path):
    drive.save_backup()
    drive.save_backup()
    new_card = DriveHarness(tmp_path / "new", drive.root)
    open_store(new_card.data_directory).close()
    backup, _ = new_card.run_task(DriveTask.LIST_BACKUPS).backups
    assert (backup.pupil_count, backup.attempt_count, str(backup.date)) == (2, 12, "2027-01-11")
    assert not new_card.run_task(DriveTask.RESTORE_BACKUP, backup_path=backup.path).failure
    assert export_sorted_rows(new_card.data_directory) == export_sorted_rows(drive.data_directory)
    erase_pupil(new_card.data_directory, pupils[0].id)
    assert new_card.run_task(DriveTask.PRUNE_BACKUPS).pruned_backup_count == 2
    assert is_erasure_complete(new_card)


def test_any_job_cleans_renamed_and_copied_backups(drive, pupils):
    backup_path = drive.save_backup()
    (drive.root / ".Trashes/old").mkdir(parents=True)
    shutil.copy(backup_path, drive.root / ".Trashes/old/COPY.DB")
    backup_path.rename(drive.root / "renamed.db")
    erase_pupil(drive.data_directory, pupils[0].id)
    assert not is_erasure_complete(drive)
    assert drive.run_task(DriveTask.SAVE_EXAMPLE).pruned_backup_count == 2
    assert find_files_containing("blue fox", drive.root.parent) == []
    assert len(find_files_containing("trace of red cat", drive.root)) == 2
    assert is_erasure_complete(drive)


def test_erasing_everything_reaches_drive(drive, pupils):
    drive.save_backup()
    erase_all(drive.data_directory)
    assert not drive.run_task(DriveTask.PRUNE_BACKUPS).failure
    assert find_files_containing("trace of", drive.root) == []
    assert is_erasure_complete(drive)


def test_retention_reaches_drive(drive, pupils):
    drive.save_backup()
    clock = FakeClock()
    with open_store(drive.data_directory, clock, retention_days=2) as store:
        for _ in range(5):
            clock.advance(days=1)
            play_round(store)
            store.run_maintenance()
    drive.run_task(DriveTask.PRUNE_BACKUPS)
    assert find_files_containing("trace of", drive.root) == []


@pytest.mark.parametrize(
    ("failure", "method_name"),
    [(DriveFailure.READ_ONLY, "write_chunk"), (DriveFailure.IO_ERROR, "close")],
)
def test_erasure_stays_incomplete_unless_written_and_unmounted(drive, pupils, failure, method_name):
    drive.save_backup()
    erase_pupil(drive.data_directory, pupils[0].id)
    result = run_with_failure(drive, DriveTask.PRUNE_BACKUPS, failure, method_name)
    assert (result.failure, result.is_unmounted) == (failure, method_name != "close")
    assert not is_erasure_complete(drive)


def test_clean_copy_does_not_confirm_unclean_copy(drive, pupils):
    backup_path = drive.save_backup()
    old_bytes = backup_path.read_bytes()
    erase_pupil(drive.data_directory, pupils[0].id)
    run_with_failure(drive, DriveTask.PRUNE_BACKUPS, DriveFailure.IO_ERROR, "close")
    (drive.root / "copy.db").write_bytes(old_bytes)
    run_with_failure(drive, DriveTask.PRUNE_BACKUPS, DriveFailure.FULL, "write_chunk")
    assert not is_erasure_complete(drive)


@pytest.mark.parametrize(
    ("failure", "method_names"),
    [
        (DriveFailure.FULL, ["write_chunk"]),
        (DriveFailure.IO_ERROR, ["write_chunk", "close"]),  # Pulled before the first write.
    ],
)
def test_backup_that_never_reached_drive_is_not_awaited(drive, pupils, failure, method_names):
    result = run_with_failure(drive, DriveTask.SAVE_BACKUP, failure, *method_names)
    erase_pupil(drive.data_directory, pupils[0].id)
    assert (result.failure, is_erasure_complete(drive)) == (failure, True)
    assert find_files_containing("blue fox", drive.data_directory) == []


@pytest.mark.parametrize("method_names", [("commit_file",), ("commit_file", "close")])
def test_partial_backup_on_pulled_drive_is_awaited_and_deleted(drive, pupils, method_names):
    run_with_failure(drive, DriveTask.SAVE_BACKUP, DriveFailure.IO_ERROR, *method_names)
    erase_pupil(drive.data_directory, pupils[0].id)
    assert find_files_containing("blue fox", drive.root)
    assert not is_erasure_complete(drive)
    drive.run_task(DriveTask.PRUNE_BACKUPS)
    assert find_files_containing("blue fox", drive.root) == []
    assert is_erasure_complete(drive)


def test_lost_drive_can_be_forgotten(drive, pupils):
    drive.save_backup().unlink()
    erase_pupil(drive.data_directory, pupils[0].id)
    drive.run_task(DriveTask.PRUNE_BACKUPS)
    assert not is_erasure_complete(drive)
    drive.run_task(DriveTask.FORGET_BACKUPS)
    assert is_erasure_complete(drive)


def test_rotation_keeps_two_backups_and_only_copy_of_attempt(drive, pupils):
    first_path = drive.save_backup()
    with open_store(drive.data_directory) as store:
        play_round(store, model="only in the second backup")
    second_path = drive.save_backup()
    drive.run_task(DriveTask.RESTORE_BACKUP, backup_path=f"makeaface/{first_path.name}")
    os.utime(first_path, (1e9, 1e9))
    new_paths = [drive.save_backup() for _ in range(2)]
    assert set(drive.root.rglob("*.db")) == {second_path, *new_paths}


def test_foreign_and_damaged_files_are_untouched(drive, pupils, tmp_path):
    other_kiosk = DriveHarness(tmp_path / "other", drive.root)
    create_classroom(other_kiosk.data_directory)
    foreign_path = other_kiosk.save_backup()
    damaged_path = drive.save_backup()
    corrupt_page(damaged_path, list_leaf_pages(damaged_path, "tries")[0][0])
    (drive.root / "Thumbs.db").write_bytes(b"thumbnails")
    contents = {path: path.read_bytes() for path in drive.root.rglob("*.db")}
    erase_all(drive.data_directory)
    for _ in range(2):
        drive.save_backup()
    assert {path: path.read_bytes() for path in contents} == contents
    assert not is_erasure_complete(drive)
    listed_paths = [backup.path for backup in drive.run_task(DriveTask.LIST_BACKUPS).backups]
    assert (len(listed_paths), listed_paths[0]) == (3, f"makeaface/{foreign_path.name}")


def test_invalid_backup_changes_nothing(drive, pupils):
    backup_path = drive.save_backup()
    backup_path.write_bytes(backup_path.read_bytes()[:20_000])
    result = drive.run_task(DriveTask.RESTORE_BACKUP, backup_path=f"makeaface/{backup_path.name}")
    assert result.failure == DriveFailure.INVALID_BACKUP
    assert drive.run_task(DriveTask.LIST_BACKUPS).failure == DriveFailure.NO_BACKUP
    assert len(read_stored_attempts(drive.data_directory)) == 12


def test_backup_is_staged_in_memory_if_card_is_full(drive, pupils, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "APPLIANCE_DATA_DIRECTORY", drive.data_directory)
    monkeypatch.setattr(paths, "APPLIANCE_RUNTIME_DIRECTORY", tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    assert b"trace of blue fox" in drive.save_backup().read_bytes()
    assert [path.parent for path in tmp_path.rglob("staging")] == [tmp_path]
