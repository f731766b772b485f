"""Every pair of commands, as concurrent processes, with and without a daemon."""

import os
import select
import shutil
import sys
import time
from contextlib import ExitStack
from itertools import combinations_with_replacement, cycle

import pytest

from makeaface.cli import main
from makeaface.storage import Store
from makeaface.storage.database.files import STORE_FILE_NAME
from makeaface.storage.database.locking import lock_data_directory
from tests.support.daemon import run_daemon, wait_for_status, write_fake_config
from tests.support.storage import create_classroom, fill_store, query_file, run_command

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]

ATTEMPT_COUNT = 4000
ATTEMPTS_PER_PUPIL = 100
MERGED_ATTEMPT_COUNT = 4
ERASED_CODES = ("blue fox", "red cat")  # By the first and by the second process.
COMMAND_NAMES = ("erase", "expire", "backup", "restore", "merge", "export", "add")


def build_argv(name, root, index):
    return {
        "erase": ["erase", "--yes", "--pupil", ERASED_CODES[index]],
        "expire": ["erase", "--expired"],
        "backup": ["backup", root / "work" / "usb.db"],
        "restore": ["restore", root / "work" / "source.db"],
        "merge": ["merge", root / "other"],
        "export": ["export"],
        "add": ["pupils", "add"],
    }[name]


def start_command(argv, data_directory, error_path, delay_seconds):
    if pid := os.fork():
        return pid
    try:
        with open(os.devnull, "w") as sys.stdout, error_path.open("w") as sys.stderr:  # noqa: PTH123
            select.select([], [], [], delay_seconds)
            exit_status = main([*map(str, argv), "--data-dir", str(data_directory)])
        os._exit(exit_status)
    finally:
        os._exit(99)


def reset_files(root):
    data_directory = root / "data"
    with lock_data_directory(data_directory):
        for directory in (root / "work", data_directory / "backups"):
            shutil.rmtree(directory, ignore_errors=True)
        (root / "work").mkdir()
        for path in data_directory.glob(f"{STORE_FILE_NAME}*"):
            path.unlink()
        for path in (data_directory / STORE_FILE_NAME, root / "work" / "source.db"):
            shutil.copy(root / "initial.db", path)


def race_commands(root, names, delays_seconds):
    data_directory = root / "data"
    reset_files(root)
    error_paths = [root / "work" / f"{index}.txt" for index in range(2)]
    pids = [
        start_command(
            build_argv(name, root, index), data_directory, error_paths[index], delays_seconds[index]
        )
        for index, name in enumerate(names)
    ]
    exit_statuses = [os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) for pid in pids]
    completed = []
    for index, name in enumerate(names):
        error = error_paths[index].read_text()
        if "another command is using the kiosk" not in error:  # The daemon grants one lease.
            assert exit_statuses[index] == 0, (names, error)
            completed.append((index, name))
    Store(data_directory).check_integrity()
    assert not (data_directory / "damaged").exists()
    erased_codes = [ERASED_CODES[index] for index, name in completed if name == "erase"]
    completed_names = {name for _, name in completed}
    expected_counts = {ATTEMPT_COUNT - ATTEMPTS_PER_PUPIL * len(erased_codes)}
    if "merge" in completed_names:
        merged_counts = {count + MERGED_ATTEMPT_COUNT for count in expected_counts}
        expected_counts = merged_counts | (
            expected_counts if "restore" in completed_names else set()
        )
    ((attempt_count,),) = query_file(data_directory / STORE_FILE_NAME, "SELECT count(*) FROM tries")
    assert attempt_count in expected_counts, names
    paths = [*data_directory.rglob("*.db"), *root.glob("work/usb*.db")]
    if "restore" in completed_names:
        paths.append(root / "work" / "source.db")
    for path in paths:
        assert not {code for (code,) in query_file(path, "SELECT code FROM pupils")} & set(
            erased_codes
        ), (names, path)


@pytest.mark.parametrize("has_daemon", [False, True])
def test_every_pair_of_commands_loses_and_revives_nothing(tmp_path, has_daemon):
    data_directory = tmp_path / "data"
    fill_store(data_directory, ATTEMPT_COUNT)
    shutil.copy(data_directory / STORE_FILE_NAME, tmp_path / "initial.db")
    create_classroom(tmp_path / "other", pupils=0)
    reset_files(tmp_path)
    start_seconds = time.monotonic()
    run_command(data_directory, *build_argv("erase", tmp_path, 0))
    duration_seconds = time.monotonic() - start_seconds
    # A negative fraction starts the second command first.
    fractions = cycle([0, 0.3, -0.5, 0.7, -0.2, 0.5, -0.8])
    with ExitStack() as stack:
        if has_daemon:
            stack.enter_context(run_daemon(data_directory, "--config", write_fake_config(tmp_path)))
        for names in combinations_with_replacement(COMMAND_NAMES, 2):
            for _ in range(5 if names == ("erase", "erase") else 1):
                delay_seconds = next(fractions) * duration_seconds
                race_commands(tmp_path, names, [max(-delay_seconds, 0), max(delay_seconds, 0)])
                if has_daemon:
                    wait_for_status(data_directory, state="ready")
