"""The pages that erase pupils: one at a time, or all who leave at a new school year."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.drives import DriveJob, DriveTask
from makeaface.domain.pupils import Pupil
from makeaface.domain.store_commands import RemovePupil, StartSchoolYear
from makeaface.game.events import ErasureFinished, ErasureOutcome, Event
from makeaface.game.menu.drive_job_pages import create_job_entry
from makeaface.game.pages.confirmation_page import HoldToConfirmPage
from makeaface.game.state import GameState, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text, create_verbatim_text


@dataclass(frozen=True, kw_only=True)
class RemovePupilPage(MenuScene):
    title_key = "page.remove"

    def get_message(self, state: GameState) -> Text:
        return Text("removal.explanation")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        assert self.pupil
        yield MenuEntry(Text("removal.keep"), self.parent, icon_name="left")
        job = DriveJob(DriveTask.SAVE_REPORTS, pupil_ids=(self.pupil.id,))
        yield create_job_entry(self, job, Text("removal.save_report"), "chart")
        confirmation_page = HoldToConfirmPage(
            parent=self,
            pupil=self.pupil,
            title=Text("page.remove"),
            message=Text("removal.confirm", pupil=self.pupil),
            effects=(RemovePupil(self.pupil.id),),
            next_scene=ErasureResultPage(
                parent=self.get_root(), message=Text("removal.done", pupil=self.pupil)
            ),
        )
        yield MenuEntry(Text("removal.remove"), confirmation_page, icon_name="next")


@dataclass(frozen=True, kw_only=True)
class NewYearPage(MenuScene):
    title_key = "page.new_year"
    leaving_pupils: frozenset[Pupil] = frozenset()

    def get_message(self, state: GameState) -> Text:
        return Text("new_year.explanation")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        pupils = tuple(pupil for pupil in state.classroom.pupils if pupil in self.leaving_pupils)
        yield MenuEntry(
            Text("page.leaving"),
            LeavingPupilsPage(parent=self),
            value=Text("menu.fraction", count=len(pupils), total=len(state.classroom.pupils)),
            icon_name="person",
        )
        if state.classroom.pupils:
            job = DriveJob(DriveTask.SAVE_REPORTS)
            yield create_job_entry(self, job, Text("new_year.save_reports"), "chart")
        kept_ids = tuple(pupil.id for pupil in state.classroom.pupils if pupil not in pupils)
        confirmation_page = HoldToConfirmPage(
            parent=self,
            title=Text("page.new_year"),
            message=Text("new_year.confirm", leaving=len(pupils), staying=len(kept_ids)),
            effects=(StartSchoolYear(kept_ids),),
            next_scene=ErasureResultPage(parent=self.get_root(), message=Text("new_year.done")),
        )
        yield MenuEntry(Text("new_year.start"), confirmation_page, icon_name="next")


@dataclass(frozen=True, kw_only=True)
class LeavingPupilsPage(MenuScene):
    """Edits `leaving_pupils` of its parent."""

    title_key = "page.leaving"
    parent: NewYearPage

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        all_pupils = frozenset(state.classroom.pupils)
        leaving_pupils = self.parent.leaving_pupils & all_pupils
        is_everyone = leaving_pupils == all_pupils
        yield MenuEntry(Text("menu.done"), self.parent, icon_name="ok")
        page = self._select_pupils(frozenset() if is_everyone else all_pupils)
        label = Text("new_year.nobody" if is_everyone else "new_year.everyone")
        yield MenuEntry(label, page, icon_name="list")
        for pupil in state.classroom.pupils:
            yield MenuEntry(
                create_verbatim_text(pupil),
                self._select_pupils(leaving_pupils ^ {pupil}),
                value=Text("new_year.leaves" if pupil in leaving_pupils else "new_year.stays"),
                pupil=pupil,
            )

    def _select_pupils(self, pupils: frozenset[Pupil]) -> MenuScene:
        return replace(self, parent=replace(self.parent, leaving_pupils=pupils))


@dataclass(frozen=True, kw_only=True)
class ErasureResultPage(MenuScene):
    """Waits for `ErasureFinished`, and reports it."""

    message: Text  # Displayed on success.
    outcome: ErasureOutcome | None = None

    def get_title(self, state: GameState) -> Text:
        return Text(f"removal.title_{self.outcome or 'waiting'}")

    def get_message(self, state: GameState) -> Text:
        if self.outcome == ErasureOutcome.INCOMPLETE and state.classroom.unerased_backups:
            return Text(
                "menu.sentences", first=self.message, second=Text("removal.unerased_backup")
            )
        return Text(f"removal.{self.outcome or 'waiting'}", message=self.message)

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        if isinstance(event, ErasureFinished):
            page = replace(self, outcome=event.outcome)
            return SceneTransition(replace(state, scene=page, last_press_time=now))
        return None

    def get_deadline(self, state: GameState) -> float:
        return super().get_deadline(state) if self.outcome else math.inf
