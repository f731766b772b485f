import os

import pytest

from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import SaveAttempt, UpdatePreferences, UpdateSettings
from makeaface.storage.backups.creation import AUTOMATIC_BACKUP_COUNT
from makeaface.storage.database.files import STORE_FILE_NAME
from tests.support.storage import (
    FakeClock,
    add_pupil,
    corrupt_page,
    create_classroom,
    export_rows,
    export_sorted_rows,
    find_files_containing,
    list_leaf_pages,
    make_attempt_record,
    open_store,
    play_round,
    query_file,
    run_command,
    run_sql,
)


def count_attempts(path):
    return query_file(path, "SELECT count(*) FROM tries")[0][0]


def test_backup_without_store_succeeds_for_package_upgrade(tmp_path):
    assert run_command(tmp_path, "backup").exit_status == 0
    assert not list(tmp_path.iterdir())


def test_backup_and_restore_while_kiosk_runs(tmp_path, data_directory):
    with open_store(data_directory) as store:
        fox = add_pupil(store)
        play_round(store, fox.id)
        store.submit_command(UpdateSettings(None, vars(Settings(cue_count=2))))
        assert run_command(data_directory, "backup", tmp_path / "usb.db").exit_status == 0
        earlier_rows = export_sorted_rows(data_directory)
        play_round(store, add_pupil(store).id)
        store.submit_command(UpdateSettings(None, vars(Settings())))
        later_rows = export_sorted_rows(data_directory)
        assert run_command(data_directory, "restore", tmp_path / "usb.db").exit_status == 0
        classroom = store.load_classroom()
        assert (classroom.pupils, classroom.settings.cue_count) == ((fox,), 2)
        assert export_sorted_rows(data_directory) == earlier_rows
        run_command(data_directory, "restore", *data_directory.glob("backups/before-restore-*"))
        assert export_sorted_rows(data_directory) == later_rows
        play_round(store, fox.id)
    assert len(export_rows(data_directory)) == 12
    assert (tmp_path / "usb.db").stat().st_mode & 0o777 == 0o600


def test_backup_replaces_only_earlier_backup_of_same_store(tmp_path):
    create_classroom(tmp_path / "a")
    create_classroom(tmp_path / "b")
    (tmp_path / "essay.db").write_text("precious")
    for _ in range(2):
        assert run_command(tmp_path / "a", "backup", tmp_path / "a.db").exit_status == 0
    assert sorted(path.name for path in tmp_path.glob("*.db")) == ["a.db", "essay.db"]
    for name in ("essay.db", "a.db", "a/scores.db", "b/scores.db"):
        original_bytes = (tmp_path / name).read_bytes()
        assert run_command(tmp_path / "b", "backup", tmp_path / name).exit_status == 1
        assert (tmp_path / name).read_bytes() == original_bytes
    assert run_command(tmp_path / "a", "erase", "--all").exit_status == 0  # No stale entry.


def test_backup_keeps_destination_with_attempts_that_store_lost(tmp_path, data_directory):
    create_classroom(data_directory)
    run_command(data_directory, "backup", tmp_path / "room-4.db")
    (tmp_path / "room-4.db").rename(tmp_path / "unplugged")
    path = data_directory / STORE_FILE_NAME
    corrupt_page(path, list_leaf_pages(path, "tries")[0][0])
    open_store(data_directory).close()
    (tmp_path / "unplugged").rename(tmp_path / "room-4.db")
    result = run_command(data_directory, "backup", tmp_path / "room-4.db")
    (kept_path,) = tmp_path.glob("room-4-kept-*.db")
    assert (result.exit_status, str(kept_path) in result.stderr) == (0, True)
    assert (count_attempts(kept_path), count_attempts(tmp_path / "room-4.db")) == (12, 0)
    assert run_command(data_directory, "erase", "--pupil", "blue fox").exit_status == 0
    assert count_attempts(kept_path) == 8


def test_backup_replaces_destination_whose_extra_attempts_are_erased(tmp_path, data_directory):
    create_classroom(data_directory)
    run_command(data_directory, "backup", tmp_path / "usb.db")
    (tmp_path / "usb.db").rename(tmp_path / "unplugged")
    run_command(data_directory, "erase", "--pupil", "blue fox")
    (tmp_path / "unplugged").rename(tmp_path / "usb.db")
    assert run_command(data_directory, "backup", tmp_path / "usb.db").stderr == ""
    assert find_files_containing("blue fox", tmp_path) == []


def test_automatic_backups_rotate_but_keep_only_copy_of_attempt(tmp_path):
    clock = FakeClock()
    with open_store(tmp_path, clock) as store:
        lost_round_id = play_round(store)
        store.run_maintenance()
        run_sql(tmp_path, "DELETE FROM rounds WHERE id = ?", lost_round_id)
        for _ in range(AUTOMATIC_BACKUP_COUNT + 2):
            clock.advance(1)
            store.submit_command(SaveAttempt(make_attempt_record()))
            store.run_maintenance()
    days = [int(path.name.split("-")[3]) for path in sorted(tmp_path.glob("backups/auto-*"))]
    assert days == [11, 14, 15, 16, 17, 18]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("has_earlier_backup", [False, True])
@pytest.mark.parametrize(
    "kill_point",
    [
        "makeaface.storage.catalog.registry.register_backup",
        "makeaface.storage.backups.creation.embed_library",
        "pathlib.Path.replace",
        "makeaface.storage.database.connection.mask_time_of_day",
    ],
)
def test_erasure_after_killed_backup_is_complete(
    tmp_path, data_directory, monkeypatch, kill_point, has_earlier_backup
):
    create_classroom(data_directory)
    if has_earlier_backup:
        run_command(data_directory, "backup", tmp_path / "usb.db")
    for _ in range(2):
        if not (pid := os.fork()):
            monkeypatch.setattr(kill_point, lambda *arguments: os._exit(9))
            run_command(data_directory, "backup", tmp_path / "usb.db")
            os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9
    result = run_command(data_directory, "erase", "--pupil", "blue fox")
    assert (result.exit_status, result.stderr) == (0, "")
    assert find_files_containing("blue fox", tmp_path) == []


def test_restore_keeps_preferences_of_same_kiosk(tmp_path, data_directory):
    with open_store(data_directory) as store:
        store.submit_command(UpdatePreferences({"staff_code_hash": "forgotten"}))
        run_command(data_directory, "backup", tmp_path / "usb.db")
        store.submit_command(UpdatePreferences({"staff_code_hash": "current"}))
        run_command(data_directory, "restore", tmp_path / "usb.db")
        assert store.load_classroom().preferences.staff_code_hash == "current"
