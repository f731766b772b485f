import pytest

from makeaface.domain.drives import DriveFailure, DriveJob, DriveResult, DriveTask
from makeaface.game.menu.drive_job_pages import DriveJobFinished, DriveJobPage, RunDriveJob
from makeaface.game.pages.staff_code_pages import lock_kiosk
from makeaface.game.state import IdleScene
from makeaface.locales import LANGUAGES, load_translator
from makeaface.ui.menu_text import format_text
from makeaface_firmware.controls import Button
from tests.support.drive_gallery import BACKUPS, finish_job, open_drive_page


def list_jobs(game):
    return [effect.job for effect in game.effects if isinstance(effect, RunDriveJob)]


def test_no_job_starts_without_staff_code():
    game = finish_job(DriveTask.SAVE_CSV, failure=DriveFailure.NO_DRIVE)
    game.state = lock_kiosk(game.state)
    assert not list_jobs(game.press_buttons(Button.OK, Button.OK))


def test_waiting_page_outlasts_timeout_presses_and_other_results():
    game = open_drive_page("drive_task.save_backup").advance_time(600)
    game.press_buttons(Button.OK, Button.REQUEST, Button.NEXT)
    game.send_event(DriveJobFinished(DriveResult(DriveJob(DriveTask.SAVE_CSV))))
    assert (type(game.scene), len(list_jobs(game))) == (DriveJobPage, 1)
    assert isinstance(game.press_buttons(Button.BREAK).scene, IdleScene)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("failure", [None, DriveFailure.FULL])
@pytest.mark.parametrize("is_unmounted", [False, True])
def test_safe_to_remove_appears_only_after_unmount(language, failure, is_unmounted):
    game = finish_job(DriveTask.SAVE_BACKUP, failure=failure, is_unmounted=is_unmounted)
    translator = load_translator(language)
    texts = (game.scene.get_title(game.state), game.scene.get_message(game.state))
    screen_text = " ".join(format_text(translator, text) for text in texts).lower()
    assert (translator("drive.safe_to_remove").lower() in screen_text) == is_unmounted


def test_failed_job_is_retried_with_one_press():
    game = finish_job(DriveTask.SAVE_CSV, failure=DriveFailure.NO_DRIVE).press_buttons(Button.OK)
    assert list_jobs(game) == [DriveJob(DriveTask.SAVE_CSV)]


def test_restore_needs_long_hold():
    game = finish_job(DriveTask.LIST_BACKUPS).press_buttons(Button.NEXT, *[Button.OK] * 9)
    assert list_jobs(game) == []
    game.hold_button(Button.OK, 3.2)
    assert list_jobs(game) == [DriveJob(DriveTask.RESTORE_BACKUP, backup_path=BACKUPS[1].path)]
