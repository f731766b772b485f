"""The pages that offer the drive jobs, and that manage a school's own stories."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.drives import DriveJob, DriveTask
from makeaface.game.menu.drive_job_pages import create_confirmation_page, create_job_entry
from makeaface.game.state import GameState, MenuEntry, MenuScene
from makeaface.game.text import Text, create_verbatim_text

_MAX_LABEL_LENGTH = 48


@dataclass(frozen=True, kw_only=True)
class DrivePage(MenuScene):
    title_key = "drive.title"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if state.classroom.unerased_backups:
            page = UnerasedBackupsPage(parent=self)
            yield MenuEntry(Text("drive.unerased_title"), page, icon_name="undo")
        yield create_job_entry(self, DriveJob(DriveTask.SAVE_BACKUP), icon_name="ok")
        yield create_job_entry(
            self, DriveJob(DriveTask.SAVE_REPORTS), Text("drive.class_reports"), "chart"
        )
        if state.classroom.pupils:
            page_of_pupils = PupilReportsPage(parent=self)
            yield MenuEntry(Text("drive.pupil_report"), page_of_pupils, icon_name="person")
        yield create_job_entry(self, DriveJob(DriveTask.SAVE_CODES), icon_name="list")
        yield create_job_entry(self, DriveJob(DriveTask.SAVE_CSV), icon_name="list")
        yield MenuEntry(Text("drive.stories"), SchoolStoriesPage(parent=self), icon_name="star")
        yield create_job_entry(self, DriveJob(DriveTask.LIST_BACKUPS), icon_name="undo")
        yield create_job_entry(self, DriveJob(DriveTask.SAVE_SUPPORT), icon_name="wrench")


@dataclass(frozen=True, kw_only=True)
class PupilReportsPage(MenuScene):
    title_key = "drive.pupil_report"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for pupil in state.classroom.pupils:
            job = DriveJob(DriveTask.SAVE_REPORTS, pupil_ids=(pupil.id,))
            entry = create_job_entry(self, job, create_verbatim_text(pupil))
            yield replace(entry, pupil=pupil)


@dataclass(frozen=True, kw_only=True)
class UnerasedBackupsPage(MenuScene):
    title_key = "drive.unerased_title"

    def get_message(self, state: GameState) -> Text:
        names = state.classroom.unerased_backups
        return Text("drive.unerased" if names else "drive.all_erased", names=names[:3])

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if state.classroom.unerased_backups:
            yield create_job_entry(self, DriveJob(DriveTask.PRUNE_BACKUPS), icon_name="ok")
            job = DriveJob(DriveTask.FORGET_BACKUPS)
            yield _create_confirmed_entry(self, job, Text("drive.confirm_forget"))


@dataclass(frozen=True, kw_only=True)
class SchoolStoriesPage(MenuScene):
    title_key = "drive.stories"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield create_job_entry(self, DriveJob(DriveTask.IMPORT_STORIES), icon_name="add")
        yield create_job_entry(self, DriveJob(DriveTask.SAVE_EXAMPLE), icon_name="list")
        if state.custom_stories:
            yield MenuEntry(
                Text("drive_task.remove_stories"),
                RemoveStoriesPage(parent=self),
                value=create_verbatim_text(len(state.custom_stories)),
                icon_name="undo",
            )
        job = DriveJob(DriveTask.REMOVE_VOICE)
        yield _create_confirmed_entry(self, job, Text("drive.confirm_remove_voice"))


@dataclass(frozen=True, kw_only=True)
class RemoveStoriesPage(MenuScene):
    title_key = "drive_task.remove_stories"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for story in state.custom_stories:
            assert story.custom_content
            sentence = story.custom_content.sentence
            is_long = len(sentence) > _MAX_LABEL_LENGTH
            yield _create_confirmed_entry(
                self,
                DriveJob(DriveTask.REMOVE_STORIES, story_ids=(story.id,)),
                Text("drive.confirm_remove_story", sentence=sentence),
                create_verbatim_text(sentence[:_MAX_LABEL_LENGTH] + "…" if is_long else sentence),
            )
        if len(story_ids := tuple(story.id for story in state.custom_stories)) > 1:
            yield _create_confirmed_entry(
                self,
                DriveJob(DriveTask.REMOVE_STORIES, story_ids=story_ids),
                Text("drive.confirm_remove_all", count=len(story_ids)),
                Text("drive.remove_all"),
            )


def _create_confirmed_entry(
    parent: MenuScene, job: DriveJob, message: Text, label: Text | None = None
) -> MenuEntry:
    return MenuEntry(
        label or Text(f"drive_task.{job.task}"),
        create_confirmation_page(parent, job, message),
        icon_name="undo",
    )
