"""The grid of pupils, and each pupil's own page."""

from collections.abc import Iterator
from dataclasses import dataclass

from makeaface.game.effects import LoadProgress
from makeaface.game.menu.goal_pages import GoalsPage
from makeaface.game.menu.progress_pages import AssessmentResultsPage, ProgressPage
from makeaface.game.menu.removal_pages import RemovePupilPage
from makeaface.game.menu.settings_pages import SettingsPage
from makeaface.game.pages.pupil_grid import PupilGridPage
from makeaface.game.state import GameState, MenuEntry, MenuScene
from makeaface.game.text import Text


@dataclass(frozen=True, kw_only=True)
class PupilListPage(PupilGridPage):
    title_key = "page.pupils"

    def get_message(self, state: GameState) -> Text | None:
        return None if state.classroom.pupils else Text("menu.no_pupils")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for pupil in state.classroom.pupils:
            yield MenuEntry(Text("screen.guest"), PupilPage(parent=self, pupil=pupil), pupil=pupil)


@dataclass(frozen=True, kw_only=True)
class PupilPage(MenuScene):
    title_key = "page.pupil"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        pupil = self.pupil
        assert pupil
        for page_type, icon_name in (
            (GoalsPage, "star"),
            (ProgressPage, "chart"),
            (AssessmentResultsPage, "list"),
        ):
            page = page_type(parent=self, pupil=pupil)
            effects = (LoadProgress(pupil.id),)
            yield MenuEntry(page.get_title(state), page, effects, icon_name=icon_name)
        settings_page = SettingsPage(parent=self, pupil=pupil)
        yield MenuEntry(Text("menu.own_settings"), settings_page, icon_name="sliders")
        yield MenuEntry(
            Text("page.remove"),
            RemovePupilPage(parent=self, pupil=pupil),
            icon_name="person",
            requires_staff_code=True,
        )
