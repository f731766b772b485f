"""The drive pages that only a job's result opens."""

from dataclasses import replace
from pathlib import Path

from makeaface.domain.drives import (
    BackupInfo,
    DriveFailure,
    DriveJob,
    DriveResult,
    DriveTask,
    ImportProblem,
    ImportProblemKind,
)
from makeaface.domain.stories import CustomStoryContent, Story
from makeaface.game.events import CustomStoriesLoaded
from makeaface.game.menu.drive_job_pages import DriveJobFinished, DriveJobPage
from makeaface.game.menu.main_page import MainPage
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from tests.support.menu import DATE, create_busy_game

BACKUPS = tuple(
    BackupInfo(f"makeaface/sauvegarde-2027-09-29-00000{index}.db", date, 30, 12345)
    for index, date in enumerate((DATE, DATE, None))
)


def finish_job(task, **fields):
    game = create_busy_game().open_menu()
    job = DriveJob(task)
    game.state = replace(game.state, scene=DriveJobPage(parent=MainPage(), job=job))
    defaults = {"is_unmounted": True, "saved_path": BACKUPS[0].path, "backups": BACKUPS}
    return game.send_event(DriveJobFinished(DriveResult(job, **defaults | fields)))


def open_drive_page(*label_keys, **classroom_fields):
    sentence = "The {minibus} is <b>here</b> to take us all swimming. " * 4
    content = CustomStoryContent(sentence[:200], Path("missing.jpg"))
    stories = tuple(Story(name, (Expression.HAPPY,), content) for name in "ab")
    game = create_busy_game().send_event(CustomStoriesLoaded(stories))
    game.load_classroom(**classroom_fields).open_menu("drive.title")
    return game.select_entries(*label_keys)


def build_drive_screens():
    names = tuple(backup.path.partition("/")[2] for backup in BACKUPS)
    removal_keys = ("drive.stories", "drive_task.remove_stories")
    screens = {
        "unerased": open_drive_page("drive.unerased_title", unerased_backups=names),
        "stories": open_drive_page(*removal_keys),
        "remove_story": open_drive_page(*removal_keys, "menu.verbatim"),
        "restore": finish_job(DriveTask.LIST_BACKUPS).press_buttons(Button.OK),
        "not_cleaned": finish_job(DriveTask.SAVE_REPORTS, pruning_failure=DriveFailure.FULL),
        "laptop": finish_job(
            DriveTask.SAVE_BACKUP,
            is_unmounted=False,
            pruned_backup_count=2,
            output_directory="/home/teacher/makeaface-drive",
        ),
    }
    screens |= {task: finish_job(task) for task in DriveTask}
    screens |= {kind: finish_job(DriveTask.SAVE_CSV, failure=kind) for kind in DriveFailure}
    for kind in ImportProblemKind:
        problems = (ImportProblem(kind, "IMG_20270929_101500.HEIC", 12, "minibus.jpg"),) * 7
        game = finish_job(DriveTask.IMPORT_STORIES, problems=problems)
        screens[kind] = game.press_buttons(Button.OK)
    return {f"drive_{name}": game for name, game in screens.items()}
