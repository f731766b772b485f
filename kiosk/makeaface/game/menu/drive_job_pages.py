"""The page that waits for a drive job, and the pages that present its result."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import PurePosixPath

from makeaface.domain.drives import BackupInfo, DriveJob, DriveResult, DriveTask, ImportProblem
from makeaface.game.effects import MenuEffect
from makeaface.game.events import ButtonPressed, Event, MenuEvent
from makeaface.game.pages.confirmation_page import HoldToConfirmPage
from makeaface.game.state import GameState, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text, create_verbatim_text
from makeaface_firmware.controls import Button


@dataclass(frozen=True)
class RunDriveJob(MenuEffect):
    """The daemon responds with `DriveJobFinished`, unless a later job is already queued."""

    job: DriveJob


@dataclass(frozen=True)
class DriveJobFinished(MenuEvent):
    result: DriveResult


def create_job_entry(
    parent: MenuScene, job: DriveJob, label: Text | None = None, icon_name: str = "next"
) -> MenuEntry:
    """Return an entry that runs `job`, and then returns to `parent`."""
    return MenuEntry(
        label or Text(f"drive_task.{job.task}"),
        DriveJobPage(parent=parent, job=job),
        (RunDriveJob(job),),
        icon_name=icon_name,
    )


def create_confirmation_page(parent: MenuScene, job: DriveJob, message: Text) -> MenuScene:
    """Return a page that runs `job` once OK has been held down."""
    return HoldToConfirmPage(
        parent=parent,
        title=Text(f"drive_task.{job.task}"),
        message=message,
        effects=(RunDriveJob(job),),
        next_scene=DriveJobPage(parent=parent, job=job),
    )


@dataclass(frozen=True, kw_only=True)
class DriveJobPage(MenuScene):
    """Displayed while `job` runs. Only Break leaves it, and the job then continues."""

    title_key = "drive.working"
    job: DriveJob

    def get_message(self, state: GameState) -> Text | None:
        return Text("drive.do_not_remove") if self.job.task.requires_drive else None

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text(f"drive_task.{self.job.task}"), value=Text("drive.in_progress"))

    def get_button_labels(self, state: GameState) -> dict[Button, str]:
        return {Button.BREAK: "leave"}

    def get_deadline(self, state: GameState) -> float:
        return math.inf

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        match event:
            case DriveJobFinished(result) if result.job == self.job:
                has_choice = self.job.task == DriveTask.LIST_BACKUPS and not result.failure
                page_type = BackupListPage if has_choice else DriveResultPage
                page = page_type(parent=self.parent, result=result)
                return SceneTransition(replace(state, scene=page, last_press_time=now))
            case ButtonPressed(button) if button != Button.BREAK:
                return SceneTransition(state)
        return None


@dataclass(frozen=True, kw_only=True)
class DriveResultPage(MenuScene):
    timeout_seconds = 120
    result: DriveResult

    def get_title(self, state: GameState) -> Text:
        if self.result.failure:
            return Text("drive.failed")
        return Text("drive.safe_to_remove" if self.result.is_unmounted else "drive.done")

    def get_message(self, state: GameState) -> Text:
        return reduce(
            lambda first, second: Text("menu.sentences", first=first, second=second),
            self._generate_sentences(),
        )

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if problems := self.result.problems:
            yield MenuEntry(
                Text("drive.problems"),
                ImportProblemsPage(parent=self, problems=problems),
                value=create_verbatim_text(len(problems)),
                icon_name="list",
            )
        elif self.result.failure:
            retry_page = DriveJobPage(parent=self.parent, job=self.result.job)
            effects = (RunDriveJob(self.result.job),)
            yield MenuEntry(Text("drive.retry"), retry_page, effects, icon_name="undo")
        yield MenuEntry(Text("button.back"), self.parent, icon_name="left")

    def _generate_sentences(self) -> Iterator[Text]:
        result = self.result
        if result.failure:
            yield Text(f"drive_failure.{result.failure}")
            if result.is_unmounted:
                yield Text("drive.can_remove")
        else:
            yield Text(
                f"drive_done.{result.job.task}",
                path=result.saved_path,
                stories=result.story_count,
                recordings=result.recording_count,
                pupils=sum(backup.pupil_count for backup in result.backups),
                attempts=sum(backup.attempt_count for backup in result.backups),
            )
            if result.pruning_failure:
                yield Text("drive.not_pruned")
            elif result.pruned_backup_count:
                yield Text("drive.pruned", count=result.pruned_backup_count)
        if result.output_directory:
            yield Text("drive.output_directory", path=result.output_directory)


@dataclass(frozen=True, kw_only=True)
class BackupListPage(MenuScene):
    title_key = "drive.choose_backup"
    timeout_seconds = 120
    result: DriveResult

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for backup in self.result.backups:
            summary = _describe_backup(backup)
            job = DriveJob(DriveTask.RESTORE_BACKUP, backup_path=backup.path)
            message = Text(
                "drive.confirm_restore", summary=summary, count=len(state.classroom.pupils)
            )
            page = HoldToConfirmPage(
                parent=self,
                title=Text("drive_task.list_backups"),
                message=message,
                effects=(RunDriveJob(job),),
                next_scene=DriveJobPage(parent=self.get_root(), job=job),
            )
            name = PurePosixPath(backup.path).name
            yield MenuEntry(create_verbatim_text(name), page, description=summary)


@dataclass(frozen=True, kw_only=True)
class ImportProblemsPage(MenuScene):
    title_key = "drive.problems"
    timeout_seconds = 300  # Long enough to take notes.
    problems: tuple[ImportProblem, ...]

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for problem in self.problems:
            yield MenuEntry(
                create_verbatim_text(problem.file_name),
                self.parent,
                value=Text("drive.row", number=problem.row_number) if problem.row_number else None,
                description=Text(f"import_problem.{problem.kind}", value=problem.value),
            )


def _describe_backup(backup: BackupInfo) -> Text:
    return Text(
        "drive.backup_summary" if backup.date else "drive.empty_backup_summary",
        pupils=backup.pupil_count,
        attempts=backup.attempt_count,
        date=backup.date,
    )
