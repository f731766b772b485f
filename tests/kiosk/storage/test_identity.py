"""Two children never become one pupil, and one child never becomes two."""

import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing

import pytest

from makeaface.domain.pupils import PupilProfile
from makeaface.domain.store_commands import (
    AwardSticker,
    KeepClass,
    RemovePupil,
    StartNewClass,
    UpdateSettings,
)
from makeaface.storage.database.files import STORE_FILE_NAME
from makeaface.storage.identity import kiosk_id as identity
from tests.support.storage import (
    FakeClock,
    add_pupil,
    create_classroom,
    export_rows,
    export_sorted_rows,
    find_files_containing,
    load_released_store,
    open_store,
    play_round,
    query_file,
    run_command,
)

NOTHING_NEW = "New tries: 0. New pupils: 0."


def list_codes(data_directory):
    lines = run_command(data_directory, "pupils", "list").stdout.splitlines()[1:]
    return [" ".join(line.split()[:2]) for line in lines]


def list_models_by_pupil(data_directory):
    models = defaultdict(set)
    for row in export_rows(data_directory):
        if row["pupil_id"]:
            models[row["pupil_id"]].add(row["model"])
    return sorted(sorted(names) for names in models.values())


@pytest.fixture(params=["another board", "cp -a", "restore"])
def moved_directory(request, tmp_path, data_directory, monkeypatch):
    """The class of `data_directory` somewhere else. `old.db` is an unregistered earlier backup."""
    fox, _ = create_classroom(data_directory)
    with open_store(data_directory) as store:
        add_pupil(store)  # Who has never played.
        store.submit_command(AwardSticker(fox.id, "a round"))
        store.submit_command(UpdateSettings(None, {"cue_count": 2}))
        assert not store.load_classroom().has_card_moved
    shutil.copy(run_command(data_directory, "backup").stdout.strip(), tmp_path / "old.db")
    moved_directory = tmp_path / "moved"
    if request.param == "restore":
        run_command(moved_directory, "restore", shutil.copy(tmp_path / "old.db", tmp_path / "x.db"))
    elif request.param == "cp -a":
        shutil.copytree(data_directory, moved_directory)
    else:
        data_directory.rename(moved_directory)
        shutil.copytree(moved_directory, data_directory)
        (tmp_path / "serial-number").write_text("10000000abcdef01")
        monkeypatch.setattr(identity, "_SERIAL_NUMBER_PATH", tmp_path / "serial-number")
    return moved_directory


@pytest.mark.parametrize("is_answered", [False, True])
def test_moved_class_merges_own_backup_and_erases_for_good(
    tmp_path, data_directory, moved_directory, is_answered
):
    store = open_store(moved_directory)
    assert store.load_classroom().has_card_moved
    if is_answered:
        store.submit_command(KeepClass())
        assert not open_store(moved_directory).load_classroom().has_card_moved
    assert NOTHING_NEW in run_command(moved_directory, "merge", tmp_path / "old.db").stdout
    assert export_sorted_rows(moved_directory) == export_sorted_rows(data_directory)
    assert list_codes(moved_directory) == list_codes(data_directory)
    assert store.run_erasure(RemovePupil(store.load_classroom().pupils[0].id))
    for command in ("merge", "restore"):
        assert run_command(moved_directory, command, tmp_path / "old.db").exit_status == 0
        classroom = store.load_classroom()
        assert (len(classroom.pupils), classroom.profiles) == (2, {})
        assert find_files_containing("blue fox", moved_directory) == []


def test_new_class_keeps_settings_and_leaves_original_alone(
    tmp_path, data_directory, moved_directory
):
    original_rows = export_sorted_rows(data_directory)
    with open_store(moved_directory) as store:
        assert store.run_erasure(StartNewClass())
        classroom = store.load_classroom()
        assert (classroom.pupils, classroom.last_round, classroom.has_card_moved) == (
            (),
            None,
            False,
        )
        assert classroom.settings.cue_count == 2
        play_round(store, add_pupil(store).id, model="another blue fox")
        assert store.run_erasure(StartNewClass())  # A second press.
    run_command(tmp_path / "school", "merge", data_directory, moved_directory)
    assert len(list_models_by_pupil(tmp_path / "school")) == 3
    for scope in (["--pupil", "blue fox"], ["--all"]):
        assert run_command(moved_directory, "erase", *scope).exit_status == 0
    assert find_files_containing("trace of", moved_directory) == []
    run_command(tmp_path / "school", "merge", moved_directory)
    assert export_sorted_rows(tmp_path / "school") == original_rows


def test_new_class_chosen_by_mistake_is_undone_by_restore(data_directory, moved_directory):
    open_store(moved_directory).run_erasure(StartNewClass())
    run_command(moved_directory, "restore", *moved_directory.glob("backups/before-new-class-*"))
    assert export_sorted_rows(moved_directory) == export_sorted_rows(data_directory)


def test_recovery_after_new_class_does_not_bring_back_former_pupils(moved_directory):
    open_store(moved_directory).run_erasure(StartNewClass())
    (moved_directory / STORE_FILE_NAME).unlink()
    classroom = open_store(moved_directory).load_classroom()
    assert (classroom.pupils, classroom.settings.cue_count) == ((), 2)


@pytest.fixture
def reissued_directory(tmp_path):
    """A store whose ids version 2 reissued. `old.db` is its backup from before that."""
    load_released_store(tmp_path / "old.db", "version_2_backup")
    return load_released_store(tmp_path / "reissued" / STORE_FILE_NAME, "version_2_moved").parent


@pytest.mark.parametrize("command", [None, "merge", "restore"])
def test_version_2_store_and_backup_open_whole(tmp_path, reissued_directory, command):
    directory = tmp_path / "new" if command else reissued_directory
    if command:
        assert run_command(directory, command, tmp_path / "old.db").exit_status == 0
    with open_store(directory) as store:
        classroom = store.load_classroom()
        fox, _ = classroom.pupils
        progress = store.load_progress(fox.id)
        assert store.pending_warnings == []
    assert classroom.profiles == {fox.id: PupilProfile("leo", 2, 3)}
    assert not classroom.get_settings(fox.id).is_sound_enabled
    assert classroom.preferences.language == (None if command == "merge" else "fr")
    assert (len(progress.goals), progress.answer_count) == (1, 1)
    assert progress.total.trial_count == (1 if command else 2)


@pytest.mark.parametrize("command", ["merge", "restore"])
def test_former_id_is_alias_for_import_and_erasure(tmp_path, reissued_directory, command):
    pupils = open_store(reissued_directory).load_classroom().pupils
    shutil.copy(tmp_path / "old.db", tmp_path / "unregistered.db")
    run_command(reissued_directory, command, tmp_path / "old.db")
    assert open_store(reissued_directory).load_classroom().pupils == pupils
    assert list_codes(reissued_directory) == ["blue fox", "red cat"]
    assert len(list_models_by_pupil(reissued_directory)) == 1
    run_command(reissued_directory, "erase", "--pupil", "blue fox")
    run_command(reissued_directory, command, tmp_path / "unregistered.db")
    assert list_codes(reissued_directory) == ["red cat"]
    assert find_files_containing("blue fox", reissued_directory) == []
    assert query_file(reissued_directory / STORE_FILE_NAME, "SELECT * FROM goals") == []
    if command == "restore":
        assert find_files_containing("blue fox", tmp_path) == []


@pytest.mark.parametrize("order", [1, -1])
def test_former_id_is_alias_in_combined_store(tmp_path, reissued_directory, order):
    run_command(tmp_path / "school", "merge", *[tmp_path / "old.db", reissued_directory][::order])
    assert list_codes(tmp_path / "school") == ["blue fox", "red cat"]


def test_pupil_whom_version_2_doubled_becomes_one(tmp_path, reissued_directory):
    with closing(sqlite3.connect(reissued_directory / STORE_FILE_NAME)) as connection:
        connection.executescript(f"""
            ATTACH '{tmp_path / "old.db"}' AS old;
            INSERT INTO pupils (id, kiosk, code) SELECT id, kiosk, code FROM old.pupils;
            INSERT INTO goals SELECT * FROM old.goals;
            UPDATE rounds SET pupil = old.pupil FROM old.rounds AS old WHERE old.id = rounds.id""")
    assert list_codes(reissued_directory) == ["blue fox", "red cat"]
    assert "Tries: 2" in run_command(reissued_directory, "erase", "--pupil", "blue fox").stdout
    assert find_files_containing("blue fox", reissued_directory) == []


@pytest.mark.parametrize("order", [1, -1])
def test_former_id_that_original_still_uses_is_another_child(tmp_path, reissued_directory, order):
    original_directory = tmp_path / "original"
    run_command(original_directory, "restore", tmp_path / "old.db")
    clock = FakeClock()
    clock.jump(1)
    with open_store(original_directory, clock) as store:
        play_round(store, store.load_classroom().pupils[0].id, model="on the original")
    run_command(tmp_path / "school", "merge", *[original_directory, reissued_directory][::order])
    original_models = ["on the original", "trace of blue fox"]
    assert list_models_by_pupil(tmp_path / "school") == [["after the move"], original_models]
    run_command(reissued_directory, "erase", "--pupil", "blue fox")
    run_command(tmp_path / "school", "merge", reissued_directory)
    assert list_models_by_pupil(tmp_path / "school") == [["on the original"]]
