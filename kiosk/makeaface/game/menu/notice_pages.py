"""The notices that head the staff menu while something needs a teacher's attention."""

from collections.abc import Iterator
from dataclasses import dataclass

from makeaface.domain.drives import DriveJob, DriveTask
from makeaface.domain.store_commands import AcknowledgeRecovery
from makeaface.game.effects import LoadProgress
from makeaface.game.menu.drive_job_pages import create_job_entry
from makeaface.game.menu.progress_pages import AssessmentResultsPage
from makeaface.game.state import GameState, MenuEntry, MenuScene
from makeaface.game.text import Text, create_verbatim_text


@dataclass(frozen=True, kw_only=True)
class ExpiryListPage(MenuScene):
    title_key = "page.expiry"

    def get_message(self, state: GameState) -> Text:
        return Text("expiry.explanation")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for pupil in state.classroom.pupils:
            if date := state.classroom.expiring_assessments.get(pupil.id):
                yield MenuEntry(
                    create_verbatim_text(pupil),
                    ExpiryPage(parent=self, pupil=pupil),
                    value=create_verbatim_text(date),
                    pupil=pupil,
                )


@dataclass(frozen=True, kw_only=True)
class ExpiryPage(MenuScene):
    title_key = "page.expiry"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        assert self.pupil
        job = DriveJob(DriveTask.SAVE_REPORTS, pupil_ids=(self.pupil.id,))
        yield create_job_entry(self, job, Text("expiry.save_report"), "chart")
        page = AssessmentResultsPage(parent=self, pupil=self.pupil)
        yield MenuEntry(Text("expiry.view"), page, (LoadProgress(self.pupil.id),), icon_name="list")


@dataclass(frozen=True, kw_only=True)
class RecoveryPage(MenuScene):
    title_key = "recovery.title"

    def get_message(self, state: GameState) -> Text:
        return Text("recovery.explanation")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text("menu.done"), self.parent, (AcknowledgeRecovery(),), icon_name="ok")
