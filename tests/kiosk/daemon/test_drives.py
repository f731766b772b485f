"""Drive jobs through the buttons, with the real child process and a directory as the drive."""

import subprocess
import sys

import pytest

from makeaface.daemon.services import drive as drive_service
from makeaface.domain.drives import DriveFailure, DriveTask
from makeaface.fault_history import load_fault_history
from makeaface.game.menu.drive_job_pages import DriveResultPage
from makeaface_firmware.controls import Button
from tests.support.drives import HEADER, DriveHarness, encode_image, encode_recording


def run_job(kiosk, *label_keys):
    """Run a job from the USB drive page."""
    kiosk.open_menu("drive.title").select_entries(*label_keys)
    return kiosk.run_until(
        lambda: isinstance(kiosk.state.scene, DriveResultPage)
    ).state.scene.result


@pytest.fixture
def drive(kiosk):
    return DriveHarness(kiosk.data_directory, kiosk.drive_directory)


def test_story_is_imported_survives_restart_and_is_removed(kiosk, drive):
    drive.write_files({"s.csv": f"{HEADER}The bus.,happy,a", "a.jpg": encode_image()})
    result = run_job(kiosk.start(), "drive.stories", "drive_task.import_stories")
    assert (result.story_count, result.output_directory) == (1, str(drive.root))
    (story,) = kiosk.state.custom_stories
    assert kiosk.restart().state.custom_stories == (story,)
    kiosk.open_menu("drive.title")
    kiosk.select_entries("drive.stories", "drive_task.remove_stories", "menu.verbatim")
    kiosk.confirm_by_holding().run_until(lambda: not kiosk.state.custom_stories)
    assert not story.custom_content.image_path.exists()


def test_recordings_and_volume_reach_speaker(kiosk, drive):
    drive.import_files({"../voice/ask.happy.m4a": encode_recording()})
    audio = kiosk.start().controller.audio
    audio.play_voice_prompt("ask.happy", 50)
    clip_path = kiosk.run_for(0.1).speaker.played_clips[-1]
    assert (clip_path.name, kiosk.speaker.gain) == ("ask.happy.wav", 0.5)
    audio.play_voice_prompt("ask.sad", recording_path=clip_path)
    assert (kiosk.run_for(0.1).speaker.played_clips[-1], kiosk.speaker.gain) == (clip_path, 1)


def test_crashed_job_is_reported_and_its_staged_file_is_deleted(kiosk, monkeypatch):
    staged_path = kiosk.data_directory / "staging/staged.db"
    script = f"mkdir {staged_path.parent}; echo data >{staged_path}; echo Cause >&2; kill -9 $$"
    monkeypatch.setattr(drive_service, "_JOB_ARGV", ("sh", "-c", script))
    assert run_job(kiosk.start(), "drive_task.save_backup").failure == DriveFailure.KIOSK_ERROR
    assert list(staged_path.parent.iterdir()) == []
    kiosk.press_buttons(Button.BREAK).assert_recovery()
    assert "save_backup failed: Cause" in load_fault_history(kiosk.data_directory)[-1]["message"]


def test_restore_blocks_rounds_until_it_has_finished(kiosk, drive, monkeypatch):
    kiosk.start().run_for(0.1)
    drive.save_backup()
    accepts_start = {}

    def run_in_process(service, job, config, classroom):
        accepts_start[job.task] = kiosk.controller.accepts_button(Button.REQUEST)
        return drive.run_task(job.task, backup_path=job.backup_path)

    monkeypatch.setattr(drive_service.DriveService, "_run_job", run_in_process)
    kiosk.open_menu("drive.title")
    kiosk.select_entries("drive_task.list_backups", "menu.verbatim").confirm_by_holding()
    assert accepts_start == {DriveTask.LIST_BACKUPS: True, DriveTask.RESTORE_BACKUP: False}
    assert kiosk.state.scene.result.failure is None
    kiosk.press_buttons(Button.BREAK).assert_recovery()


def test_daemon_imports_no_renderer_or_decoder():
    program = "import sys, makeaface.daemon.service; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"av", "python_calamine", "jinja2", "makeaface.drive_jobs.runner"}.isdisjoint(modules)
