"""The base class of the pages that edit settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from makeaface.domain.settings import SETTING_FIELDS, Settings, SettingsGroup, toggle_item
from makeaface.domain.store_commands import UpdateSettingItem, UpdateSettings
from makeaface.game.state import GameState, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text


@dataclass(frozen=True, kw_only=True)
class SettingsEditorPage(MenuScene):
    """Edits the settings of `pupil`, or those of the class if that is None."""

    def get_settings(self, state: GameState) -> Settings:
        return state.classroom.get_settings(self.pupil.id if self.pupil else None)

    def activate_entry(self, state: GameState, entry: MenuEntry) -> SceneTransition:
        """Show a change at once, so that the next press builds on it while the store is busy."""
        settings = self.get_settings(state)
        match entry.effects:
            case [UpdateSettings(changes=changes)]:
                values: dict[str, Any] = dict(changes)
            case [UpdateSettingItem(_, name, item, is_included)]:
                values = {name: toggle_item(settings, name, item, is_included)}
            case _:
                return super().activate_entry(state, entry)
        settings = replace(settings, **values)
        classroom = replace(state.classroom, settings=settings)
        if self.pupil:
            pupil_settings = {**classroom.pupil_settings, self.pupil.id: settings}
            classroom = replace(state.classroom, pupil_settings=pupil_settings)
        return super().activate_entry(replace(state, classroom=classroom), entry)

    def create_effects(self, **changes: object) -> tuple[UpdateSettings]:
        return (UpdateSettings(self.pupil.id if self.pupil else None, changes),)

    def generate_choice_entries(
        self, settings: Settings, group: SettingsGroup
    ) -> Iterator[MenuEntry]:
        """Yield an entry for each setting of `group`, on which OK selects its next value."""
        for name, (value_type, option) in SETTING_FIELDS.items():
            if option.group != group:
                continue
            choices = (True, False) if value_type is bool else option.choices or tuple(value_type)
            value = getattr(settings, name)
            effects = self.create_effects(**{name: get_next_choice(choices, value)})
            if isinstance(value, str):
                value = Text(f"choice.{value}")
            elif value_type is not bool:
                value = Text(f"choice.{name}", value=value)
            description = Text(f"setting_help.{name}")
            yield MenuEntry(
                Text(f"setting.{name}"), None, effects, value=value, description=description
            )

    def create_toggle_effects(
        self, settings: Settings, field_name: str, item: str
    ) -> tuple[UpdateSettingItem]:
        """Add `item` to the set-valued field `field_name`, or remove it."""
        pupil_id = self.pupil.id if self.pupil else None
        is_included = item in getattr(settings, field_name)
        return (UpdateSettingItem(pupil_id, field_name, item, not is_included),)


def get_next_choice(choices: Sequence[Any], value: object) -> Any:
    """Return the cyclic successor of `value`, or the first choice if `value` is not listed."""
    return choices[(choices.index(value) + 1) % len(choices) if value in choices else 0]
