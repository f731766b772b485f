import datetime
import os
import shutil

import pytest

from makeaface.domain.store_commands import MoveRound
from makeaface.storage import ClockSource
from tests.support.storage import (
    START_DATE,
    FakeClock,
    add_pupil,
    create_classroom,
    export_rows,
    export_sorted_rows,
    find_files_containing,
    open_store,
    play_round,
    query_file,
    run_command,
    run_sql,
)


@pytest.fixture
def backup_path(tmp_path, data_directory):
    create_classroom(data_directory)
    (tmp_path / "usb").mkdir()
    run_command(data_directory, "backup", tmp_path / "usb" / "room-4.db")
    return tmp_path / "usb" / "room-4.db"


@pytest.mark.parametrize("scope", [["--pupil", "renard", "bleu"], ["--all"]])
def test_erase_leaves_no_trace_and_nothing_revives_it(tmp_path, scope):
    root = tmp_path / "root"
    data_directory = root / "data"
    moved_path = tmp_path / "moved.db"
    is_all = scope == ["--all"]
    fox, cat = create_classroom(data_directory)
    run_command(data_directory, "backup")
    run_command(data_directory, "backup", root / "usb.db")
    shutil.copy(root / "usb.db", moved_path)
    for name in (".usb.partial-x.db", "data/backups/.auto.partial-x.db"):  # Interrupted backups.
        shutil.copy(moved_path, root / name)
    (data_directory / "damaged").mkdir()
    (data_directory / "damaged/scores-2027-01-01-1.db").write_bytes(moved_path.read_bytes()[100:])
    with open_store(data_directory) as store:
        round_id = play_round(store, fox.id, model="trace of blue fox")
        assert run_command(data_directory, "erase", *scope).exit_status == 0
        play_round(store, fox.id, round_id=round_id, model="trace of blue fox")  # Still playing.
        assert (cat in store.load_classroom().pupils) != is_all
    for text in ["blue fox", "trace of"] if is_all else ["blue fox"]:
        assert find_files_containing(text, root) == []
    rows = export_sorted_rows(data_directory)
    assert len(rows) == (0 if is_all else 8)
    for command in ("merge", "restore"):
        assert run_command(data_directory, command, moved_path).exit_status == 0
        assert export_sorted_rows(data_directory) == rows
        assert find_files_containing("blue fox", root) == []
    assert run_command(data_directory, "pupils", "add", "blue fox").stdout == "blue fox\n"
    assert fox.id not in run_command(data_directory, "pupils", "list").stdout


@pytest.mark.parametrize("fault", ["absent", "read-only", "another drive"])
def test_erase_fails_until_it_reaches_backup(
    tmp_path, data_directory, backup_path, monkeypatch, fault
):
    if fault == "read-only":
        real_access = os.access
        monkeypatch.setattr(
            os,
            "access",
            lambda path, mode: real_access(path, mode) and (path, mode) != (backup_path, os.W_OK),
        )
    else:
        backup_path.rename(tmp_path / "unplugged")
    if fault == "another drive":
        run_command(data_directory, "backup", backup_path)
    for scope in (["--pupil", "blue fox"], ["--expired"], ["--expired"]):
        result = run_command(data_directory, "erase", *scope)
        assert (result.exit_status, str(backup_path) in result.stderr) == (1, True)
    assert str(backup_path) in run_command(data_directory, "backup").stderr
    with open_store(data_directory) as store:
        store.run_maintenance()
        assert str(backup_path) in store.pending_warnings[0]
    monkeypatch.undo()
    if fault != "read-only":
        (tmp_path / "unplugged").replace(backup_path)
    assert run_command(data_directory, "erase", "--expired").exit_status == 0
    assert find_files_containing("blue fox", tmp_path) == []


def test_erase_forget_unregisters_only_destroyed_backup(data_directory, backup_path):
    assert "still exists" in run_command(data_directory, "erase", "--forget", backup_path).stderr
    backup_path.unlink()
    assert run_command(data_directory, "erase", "--all").exit_status == 1
    assert run_command(data_directory, "erase", "--forget", backup_path).exit_status == 0
    assert run_command(data_directory, "erase", "--expired").exit_status == 0


@pytest.mark.parametrize("scope", [["--pupil", "blue fox"], ["--all"]])
def test_erase_on_restored_card_cleans_source_backup(tmp_path, backup_path, scope):
    run_command(tmp_path / "new", "restore", backup_path)
    result = run_command(tmp_path / "new", "erase", *scope)
    assert (result.exit_status, str(backup_path) in result.stdout) == (0, True)
    assert find_files_containing("blue fox", backup_path.parent) == []


def test_erase_all_covers_rounds_that_only_absent_backup_holds(
    tmp_path, data_directory, backup_path
):
    run_sql(data_directory, "DELETE FROM rounds")
    backup_path.rename(tmp_path / "moved.db")
    run_command(data_directory, "erase", "--all")
    run_command(data_directory, "merge", tmp_path / "moved.db")
    assert export_rows(data_directory) == []


def test_erase_all_spares_other_kiosks_backup_at_same_path(tmp_path):
    for name in "ab":
        create_classroom(tmp_path / name)
        (tmp_path / "usb.db").unlink(missing_ok=True)
        run_command(tmp_path / name, "backup", tmp_path / "usb.db")
    run_command(tmp_path / "a", "erase", "--all")
    run_command(tmp_path / "c", "restore", tmp_path / "usb.db")
    assert export_sorted_rows(tmp_path / "c") == export_sorted_rows(tmp_path / "b")


def test_erase_spares_other_programs_database_in_backups(data_directory, backup_path):
    (data_directory / "backups").mkdir()
    query_file(data_directory / "backups/notes.db", "CREATE TABLE notes (text)")
    assert run_command(data_directory, "erase", "--all").exit_status == 0
    assert (data_directory / "backups/notes.db").exists()


@pytest.mark.parametrize(("erased_code", "attempt_count"), [("blue fox", 4), ("red cat", 0)])
def test_erase_of_moved_round_follows_latest_owner(
    tmp_path, data_directory, erased_code, attempt_count
):
    with open_store(data_directory) as store:
        fox = add_pupil(store)
        cat = add_pupil(store)
        round_id = play_round(store, fox.id)
        run_command(data_directory, "backup", tmp_path / "usb.db")
        shutil.copy(tmp_path / "usb.db", tmp_path / "moved.db")
        store.submit_command(MoveRound(round_id, cat.id))
    run_command(data_directory, "erase", "--pupil", erased_code)
    run_command(data_directory, "merge", tmp_path / "usb.db", tmp_path / "moved.db")
    assert len(export_rows(data_directory)) == attempt_count


@pytest.mark.parametrize(("day_count", "attempt_count"), [(180, 12), (190, 0), (5 * 365, 0)])
def test_erase_expired_on_merged_store_uses_network_date(
    tmp_path, backup_path, monkeypatch, day_count, attempt_count
):
    run_command(tmp_path / "school", "merge", backup_path)
    clock = FakeClock(START_DATE + datetime.timedelta(day_count), ClockSource.NETWORK)
    monkeypatch.setattr("makeaface.commands.erase.read_system_clock", clock)
    assert run_command(tmp_path / "school", "erase", "--expired").exit_status == 0
    assert len(export_rows(tmp_path / "school")) == attempt_count


def test_erase_expired_on_kiosk_needs_second_source_for_clock_chip(
    data_directory, backup_path, monkeypatch
):
    clock = FakeClock(datetime.date(2028, 1, 10), ClockSource.BATTERY)
    monkeypatch.setattr("makeaface.commands.erase.read_system_clock", clock)
    result = run_command(data_directory, "erase", "--expired", "--yes")
    assert (result.exit_status, "--today 2028-01-10" in result.stderr) == (1, True)
    assert (
        run_command(data_directory, "erase", "--expired", "--today", "2029-01-10").exit_status == 1
    )
    assert len(export_rows(data_directory)) == 12
    assert (
        run_command(data_directory, "erase", "--expired", "--today", "2028-01-10").exit_status == 0
    )
    assert find_files_containing("trace of", data_directory.parent) == []
