"""The pages that start an activity."""

from collections.abc import Iterator
from dataclasses import dataclass

from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.game.home.players import select_player
from makeaface.game.pages.pupil_grid import PupilGridPage, list_players
from makeaface.game.state import GameState, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text
from makeaface_models.expressions import DEFAULT_EXPRESSIONS

_ASSESSMENT = "assessment"


@dataclass(frozen=True, kw_only=True)
class ActivitiesPage(MenuScene):
    title_key = "page.activities"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for name, activity in ACTIVITIES.items():
            if activity.start_button is None:
                label = Text(f"activity.{name}")
                icon_name = activity.icon_name
                if name == _ASSESSMENT and _list_extra_expressions(state):
                    yield MenuEntry(label, AssessmentWarningPage(parent=self), icon_name=icon_name)
                else:
                    yield MenuEntry(label, activity_name=name, icon_name=icon_name)
        player_index = list_players(state).index(state.selected_pupil)
        player_page = PlayerPage(parent=self, selected_index=player_index)
        yield MenuEntry(Text("menu.player"), player_page, icon_name="person")


@dataclass(frozen=True, kw_only=True)
class AssessmentWarningPage(MenuScene):
    """Precedes an assessment that asks for expressions outside the player's settings."""

    title_key = "page.assessment_warning"

    def get_message(self, state: GameState) -> Text:
        return Text("menu.assessment_warning", faces=_list_extra_expressions(state))

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text("menu.not_now"), self.parent, icon_name="left")
        yield MenuEntry(Text("menu.start_anyway"), activity_name=_ASSESSMENT, icon_name="list")


@dataclass(frozen=True, kw_only=True)
class PlayerPage(PupilGridPage):
    title_key = "page.player"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for pupil in list_players(state):
            yield MenuEntry(Text("screen.guest"), self.parent, pupil=pupil)

    def activate_entry(self, state: GameState, entry: MenuEntry) -> SceneTransition:
        return super().activate_entry(select_player(state, entry.pupil), entry)


def _list_extra_expressions(state: GameState) -> tuple[Text, ...]:
    """Return the names of the assessment's expressions that the player does not practise."""
    return tuple(
        Text(f"word.{expression}")
        for expression in DEFAULT_EXPRESSIONS
        if expression not in state.player_settings.expressions
    )
