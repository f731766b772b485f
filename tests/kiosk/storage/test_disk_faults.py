"""A kill, a full disk or a read-only disk loses no finished attempt."""

import errno
import os
import random
import select
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from makeaface.domain.store_commands import AcceptAttempt, AddPupil, SaveAttempt
from makeaface.errors import FaultCause, get_fault_cause
from makeaface.storage import CorruptStoreError, StoreError
from makeaface.storage.database import connection as database
from makeaface.storage.database.errors import translate_sqlite_errors
from makeaface.storage.database.files import RESERVE_FILE_NAME, STORE_FILE_NAME
from tests.support.storage import (
    create_classroom,
    export_rows,
    find_files_containing,
    make_attempt_record,
    open_store,
    play_round,
    read_buffered_attempts,
    run_command,
    run_sql,
    simulate_full_disk,
)


def write_until_killed(data_directory, attempt_count, delay_seconds):
    """Return the round ids that a child process saved, killed after `attempt_count` attempts."""
    read_descriptor, write_descriptor = os.pipe()
    if not (pid := os.fork()):
        try:
            os.write(write_descriptor, b"\n")
            while True:
                with open_store(data_directory) as store:
                    for _ in range(3):
                        store.submit_command(SaveAttempt(record := make_attempt_record()))
                        line = f"{store.write_error or record.round_id}\n"
                        os.write(write_descriptor, line.encode())
                        store.run_maintenance()
        finally:
            os._exit(1)
    os.close(write_descriptor)
    with os.fdopen(read_descriptor) as stream:
        output = "".join(stream.readline() for _ in range(1 + attempt_count))
        select.select([], [], [], delay_seconds)
        os.kill(pid, signal.SIGKILL)
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL
        return (output + stream.read()).split()


@pytest.fixture
def make_read_only(monkeypatch):
    """Return a function after which SQLite refuses writes to the store, until `undo`."""

    connect_read_write = database.connect_read_write

    def connect(path, *arguments):
        if path.name != STORE_FILE_NAME:
            return connect_read_write(path, *arguments)
        return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, isolation_level=None)

    return lambda: monkeypatch.setattr(database, "connect_read_write", connect)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("kill_count", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_sigkill_at_random_times_loses_no_saved_attempt(tmp_path, kill_count):
    rng = random.Random(kill_count)
    for index in range(kill_count // 5):  # New stores, so that some are killed during creation.
        data_directory = tmp_path / str(index)
        saved_ids = set()
        for attempt_count in (0, 0, 1, 2, 3):
            saved_ids.update(write_until_killed(data_directory, attempt_count, rng.random() / 50))
        with open_store(data_directory) as store:
            assert (store.write_error, store.pending_warnings) == (None, [])
            assert saved_ids <= {record.round_id for record in read_buffered_attempts(store)}
        assert len(saved_ids) >= 6


def test_writer_uses_full_synchronous_mode(tmp_path):
    assert run_sql(tmp_path, "PRAGMA synchronous") == [(2,)]


def test_full_disk_queues_attempts_until_space_returns(tmp_path):
    with open_store(tmp_path) as store:
        with simulate_full_disk():
            store.submit_command(AcceptAttempt(play_round(store), 2, 1))
            store.submit_command(AddPupil("red cat"))
        assert "the disk is full" in str(store.write_error)
        assert export_rows(tmp_path) == []
        store.run_maintenance()
        assert (store.write_error, len(store.load_classroom().pupils)) == (None, 1)
    assert [row["counts"] for row in export_rows(tmp_path)] == ["false", "true", "false", "false"]


def test_full_disk_releases_reserve(tmp_path, monkeypatch):
    with open_store(tmp_path) as store:
        store.run_maintenance()
        assert (tmp_path / RESERVE_FILE_NAME).exists()
        monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(9, 9, 0))
        with simulate_full_disk():
            store.submit_command(SaveAttempt(make_attempt_record()))
        assert not (tmp_path / RESERVE_FILE_NAME).exists()
        assert "disk is full" in store.pending_warnings[0]


def test_read_only_store_shows_class_and_loses_nothing(tmp_path, monkeypatch, make_read_only):
    pupils = create_classroom(tmp_path)
    make_read_only()
    store = open_store(tmp_path)
    play_round(store, pupils[0].id)
    assert "read-only" in str(store.write_error)
    assert store.load_classroom().pupils == tuple(pupils)
    monkeypatch.undo()
    store.close()
    assert len(export_rows(tmp_path)) == 16


def test_stop_with_unsaved_attempts_warns_and_backup_saves_them(
    tmp_path, data_directory, monkeypatch, make_read_only
):
    fox, _ = create_classroom(data_directory)
    make_read_only()
    with open_store(data_directory) as store:
        store.submit_command(AcceptAttempt(play_round(store, fox.id), 1, 1))
    assert "Tries not saved to the store: 4" in store.pending_warnings[-1]
    result = run_command(data_directory, "backup", tmp_path / "usb.db")
    assert (result.exit_status, "could not save: 4" in result.stderr) == (0, True)
    monkeypatch.undo()
    run_command(tmp_path / "new", "restore", tmp_path / "usb.db")
    rows = export_rows(tmp_path / "new")
    assert [(row["pupil"], row["counts"]) for row in rows[12:14]] == [
        ("blue fox", "true"),
        ("blue fox", "false"),
    ]
    open_store(data_directory).close()  # The next start on a repaired disk saves them too.
    assert export_rows(data_directory) == rows


def test_erase_reaches_unsaved_attempts(data_directory, spool_root, monkeypatch, make_read_only):
    fox, _ = create_classroom(data_directory)
    make_read_only()
    with open_store(data_directory) as store:
        play_round(store, fox.id, model="unsaved trace")
    assert find_files_containing("unsaved trace", spool_root)
    monkeypatch.undo()
    assert "Tries: 8" in run_command(data_directory, "erase", "--pupil", "blue fox").stdout
    assert not find_files_containing("unsaved trace", spool_root)


def test_stop_without_spool_states_the_loss(tmp_path):
    store = open_store(tmp_path)
    with simulate_full_disk():
        play_round(store)
        store.close()
    assert "Tries not saved to the store: 4. They are lost" in store.pending_warnings[-1]


def test_translate_sqlite_errors_does_not_call_python_errors_corruption(tmp_path):
    with closing(sqlite3.connect(":memory:")) as connection:
        with pytest.raises(sqlite3.ProgrammingError), translate_sqlite_errors(tmp_path):
            connection.execute("SELECT ?")
        with pytest.raises(StoreError) as error, translate_sqlite_errors(tmp_path):
            connection.execute("SELECT CAST(x'ff' AS TEXT)").fetchall()
    assert not isinstance(error.value, CorruptStoreError)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change a file's owner")
def test_root_command_changes_owner_of_store_files_only(data_directory):
    (data_directory / "backups").mkdir(parents=True)
    owners = {"essay.txt": 2000, "root.txt": 0, "backups/notes.txt": 0, "backups/other.db": 2000}
    for name, uid in owners.items():
        (data_directory / name).touch()
        os.chown(data_directory / name, uid, uid)
    os.chown(data_directory, 1000, 1000)
    run_command(data_directory, "pupils", "add")
    backup_path = Path(run_command(data_directory, "backup").stdout.strip())
    owners |= {STORE_FILE_NAME: 1000, "backups": 1000, f"backups/{backup_path.name}": 1000}
    assert {name: (data_directory / name).stat().st_uid for name in owners} == owners


@pytest.mark.parametrize(
    ("error_number", "cause"),
    [(errno.ENOSPC, FaultCause.DISK_FULL), (errno.EROFS, FaultCause.DISK_READ_ONLY)],
)
def test_os_error_keeps_its_cause(tmp_path, monkeypatch, error_number, cause):
    def raise_error(*arguments):
        raise OSError(error_number, os.strerror(error_number))

    monkeypatch.setattr(Path, "touch", raise_error)
    assert get_fault_cause(open_store(tmp_path).write_error) == cause
