"""The pages that edit the settings of the class or of one pupil."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.settings import SettingsGroup
from makeaface.domain.store_commands import ResetSettings
from makeaface.game.menu.activity_settings_pages import ActivitySettingsPage
from makeaface.game.menu.settings_editor import SettingsEditorPage
from makeaface.game.state import GameState, MenuEntry
from makeaface.game.text import Text, create_verbatim_text
from makeaface_models.expressions import EXPRESSIONS


@dataclass(frozen=True, kw_only=True)
class SettingsPage(SettingsEditorPage):
    def get_title(self, state: GameState) -> Text:
        return Text("menu.own_settings" if self.pupil else "page.settings")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for page_type, icon_name in (
            (DifficultyPage, "request"),
            (PacePage, "break"),
            (AppearancePage, "mirror"),
            (ActivitySettingsPage, "book"),
        ):
            page = page_type(parent=self, pupil=self.pupil)
            yield MenuEntry(page.get_title(state), page, icon_name=icon_name)
        if self.pupil and self.pupil.id in state.classroom.pupil_settings:
            first_entry_page = replace(self, selected_index=0)
            effects = (ResetSettings(self.pupil.id),)
            yield MenuEntry(Text("setting.follow"), first_entry_page, effects, icon_name="undo")


@dataclass(frozen=True, kw_only=True)
class DifficultyPage(SettingsEditorPage):
    title_key = "page.difficulty"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        settings = self.get_settings(state)
        yield MenuEntry(
            Text("page.expressions"),
            ExpressionsPage(parent=self, pupil=self.pupil),
            value=create_verbatim_text(len(settings.expressions)),
            description=create_verbatim_text(
                tuple(Text(f"word.{expression}") for expression in settings.expressions)
            ),
        )
        yield from self.generate_choice_entries(settings, SettingsGroup.DIFFICULTY)


@dataclass(frozen=True, kw_only=True)
class PacePage(SettingsEditorPage):
    title_key = "page.pace"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        return self.generate_choice_entries(self.get_settings(state), SettingsGroup.PACE)


@dataclass(frozen=True, kw_only=True)
class AppearancePage(SettingsEditorPage):
    title_key = "page.appearance"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        return self.generate_choice_entries(self.get_settings(state), SettingsGroup.APPEARANCE)


@dataclass(frozen=True, kw_only=True)
class ExpressionsPage(SettingsEditorPage):
    title_key = "page.expressions"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        """Yield one toggle per expression. The last enabled expression cannot be disabled."""
        settings = self.get_settings(state)
        for expression in EXPRESSIONS:
            is_enabled = expression in settings.expressions
            is_last = settings.expressions == (expression,)
            effects = self.create_toggle_effects(settings, "expressions", expression)
            yield MenuEntry(
                Text(f"word.{expression}"),
                effects=() if is_last else effects,
                value=is_enabled,
                icon_name=expression,
            )
