"""A backup holds everything that staff have put into the kiosk."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from makeaface.domain.drives import DriveTask
from makeaface.domain.store_commands import UpdatePreferences
from makeaface.stories.library import get_voice_directory, load_stories
from tests.support.drives import HEADER, DriveHarness, encode_image, encode_recording
from tests.support.storage import (
    find_files_containing,
    open_store,
    read_incomplete_erasures,
    run_command,
)

PREFERENCES = {"staff_code_hash": "a hash", "language": "fr", "is_setup_complete": True}


def import_stories(drive, first_sentence="The hamster escapes."):
    rows = f"{first_sentence},scared,a.jpg,a.m4a\nLunch is early.,happy,b.jpg,\n"
    files = {"a.jpg": encode_image("red"), "b.jpg": encode_image(), "a.m4a": encode_recording()}
    files |= {"stories.csv": HEADER + rows, "../voice/ask.happy.m4a": encode_recording(0.2)}
    result = drive.import_files(files)
    assert (result.story_count, result.recording_count) == (2, 1)
    shutil.rmtree(drive.stories_directory)


def read_library(data_directory):
    paths = (data_directory / "stories").rglob("*.*")
    return {path.relative_to(data_directory): path.read_bytes() for path in paths}


@pytest.fixture
def backup_path(drive, pupils):
    import_stories(drive)
    with open_store(drive.data_directory) as store:
        store.submit_command(UpdatePreferences(PREFERENCES))
        store.run_maintenance()
    return drive.save_backup()


@pytest.mark.parametrize("source", ["menu", "file", "data directory"])
def test_restore_onto_new_card_brings_all_that_staff_put_in(drive, backup_path, tmp_path, source):
    new_card = DriveHarness(tmp_path / "new", drive.root)
    with open_store(new_card.data_directory) as store:
        store.submit_command(UpdatePreferences({"staff_code_hash": "chosen in the set-up"}))
        if source == "menu":
            new_card.run_task(DriveTask.RESTORE_BACKUP, backup_path=f"makeaface/{backup_path.name}")
        else:
            path = backup_path if source == "file" else drive.data_directory
            run_command(new_card.data_directory, "restore", path)
        assert vars(store.load_classroom().preferences).items() >= PREFERENCES.items()
    assert len(read_library(drive.data_directory)) == 5
    assert read_library(new_card.data_directory) == read_library(drive.data_directory)


def test_removal_reaches_backups_and_survives_restore(drive, backup_path, tmp_path):
    unregistered_path = shutil.copy(backup_path, tmp_path.parent / f"{tmp_path.name}.db")
    story = load_stories(drive.data_directory)[0]
    (prompt_path,) = get_voice_directory(drive.data_directory).glob("*/*")
    samples = [path.read_bytes()[-300:] for path in (prompt_path, story.custom_content.image_path)]
    drive.run_task(DriveTask.REMOVE_STORIES, story_ids=(story.id,))
    drive.run_task(DriveTask.REMOVE_VOICE)
    assert find_files_containing("hamster", tmp_path) == [backup_path]
    assert backup_path.name in read_incomplete_erasures(drive.data_directory)[0]
    drive.run_task(DriveTask.PRUNE_BACKUPS)
    assert read_incomplete_erasures(drive.data_directory) == []
    run_command(drive.data_directory, "restore", unregistered_path)
    assert drive.list_stories() == [("Lunch is early.", "happy")]
    assert find_files_containing("hamster", tmp_path) == []
    contents = [path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()]
    assert not any(sample in content for sample in samples for content in contents)


def test_story_imported_again_after_removal_is_backed_up(drive, backup_path, tmp_path):
    drive.run_task(DriveTask.REMOVE_STORIES, story_ids=(load_stories(drive.data_directory)[0].id,))
    import_stories(drive)
    new_backup_path = drive.save_backup()
    drive.run_task(DriveTask.PRUNE_BACKUPS)
    run_command(tmp_path / "new", "restore", new_backup_path)
    assert len(load_stories(tmp_path / "new")) == 2


def test_earlier_wording_leaves_backups(drive, backup_path, tmp_path):
    import_stories(drive, "The rabbit escapes.")
    assert find_files_containing("hamster", tmp_path) == []
    assert read_incomplete_erasures(drive.data_directory) == []


def test_restore_writes_no_file_outside_library(drive, backup_path, tmp_path):
    statement = "UPDATE library SET name = 'voice/../../../outside.wav' WHERE name LIKE 'voice/%'"
    with closing(sqlite3.connect(backup_path)) as connection, connection:
        assert connection.execute(statement).rowcount == 1
    assert run_command(tmp_path / "new", "restore", backup_path).exit_status == 0
    assert (len(load_stories(tmp_path / "new")), list(tmp_path.rglob("outside*"))) == (2, [])
