import shutil

import pytest

from makeaface.domain.store_commands import RemovePupil
from makeaface.storage import ClockSource, DriveBackupRegistry, Store, restore_backup
from tests.support.storage import (
    FakeClock,
    create_classroom,
    export_rows,
    find_files_containing,
    open_store,
    read_incomplete_erasures,
    run_command,
)


def prune_drive_backup(data_directory, path):
    return DriveBackupRegistry(Store(data_directory)).prune_backup(path)


def confirm_drive_backup(data_directory, state):
    DriveBackupRegistry(Store(data_directory)).confirm_backup(state)


@pytest.fixture
def drive_path(tmp_path, data_directory):
    create_classroom(data_directory)
    registry = DriveBackupRegistry(Store(data_directory))
    registry.register_backup(registry.stage_backup(data_directory / "staged.db"), "room-4.db")
    return shutil.move(data_directory / "staged.db", tmp_path / "renamed.db")


def test_erasure_is_incomplete_until_cleaned_backup_is_confirmed(data_directory, drive_path):
    with open_store(data_directory) as store:
        assert not store.run_erasure(RemovePupil(store.load_classroom().pupils[0].id))
        assert store.load_classroom().unerased_backups == ("room-4.db",)
    state = prune_drive_backup(data_directory, drive_path)
    assert (state.needs_write_back, state.is_redundant) == (True, True)
    assert find_files_containing("blue fox", drive_path.parent) == []
    assert "room-4.db on a USB drive" in read_incomplete_erasures(data_directory)[0]
    confirm_drive_backup(data_directory, state)
    assert read_incomplete_erasures(data_directory) == []


def test_confirmation_does_not_cover_later_erasure(data_directory, drive_path):
    state = prune_drive_backup(data_directory, drive_path)
    assert not state.needs_write_back
    run_command(data_directory, "erase", "--pupil", "blue fox")
    confirm_drive_backup(data_directory, state)
    assert read_incomplete_erasures(data_directory)
    assert run_command(data_directory, "erase", "--forget", "room-4.db").exit_status == 0


def test_retention_reaches_backup_on_drive(data_directory, drive_path):
    clock = FakeClock(source=ClockSource.NETWORK)
    with open_store(data_directory, clock) as store:
        clock.advance(181)
        store.run_maintenance()
    assert prune_drive_backup(data_directory, drive_path).needs_write_back
    assert find_files_containing("trace of", drive_path.parent) == []


def test_other_kiosks_backup_is_untouched_until_restored(tmp_path, drive_path):
    new_directory = tmp_path / "new"
    create_classroom(new_directory)
    original_bytes = drive_path.read_bytes()
    assert prune_drive_backup(new_directory, drive_path) is None
    assert drive_path.read_bytes() == original_bytes
    restore_backup(Store(new_directory), drive_path, drive_file_name="room-4.db")
    pupil_id = export_rows(new_directory)[0]["pupil_id"]
    result = run_command(new_directory, "erase", "--pupil", pupil_id)
    assert (result.exit_status, "room-4.db on a USB drive" in result.stderr) == (1, True)
