"""Steps 1 to 4 of the set-up: language, date, mains frequency and the camera's position."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.faults import Component
from makeaface.domain.store_commands import UpdatePreferences
from makeaface.game.effects import Effects
from makeaface.game.events import Event
from makeaface.game.pages.date_page import DatePage, create_date_page
from makeaface.game.setup.messages import CameraViewMeasured, LoadSetupOptions
from makeaface.game.setup.page import STEP_COUNT, STEP_TIMEOUT_SECONDS, SetupPage
from makeaface.game.setup.panel_pages import PanelKindPage
from makeaface.game.state import GameState, MenuEntry, SceneTransition
from makeaface.game.text import Text
from makeaface.locales import LANGUAGES
from makeaface_firmware.controls import Button


@dataclass(frozen=True, kw_only=True)
class SetupLanguagePage(SetupPage):
    title_key = "setup.language"
    step_number = 1

    def get_message(self, state: GameState) -> Text:
        return Text("setup.keys")

    def get_deadline(self, state: GameState) -> float:
        """At the first boot it waits for the owner, who may not be there yet."""
        return super().get_deadline(state) if self.parent else math.inf

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        date_page = SetupDatePage(parent=self, month=create_date_page(state).month)
        for language in LANGUAGES:
            effects = (UpdatePreferences({"language": language}),)
            yield MenuEntry(Text(f"language.{language}"), date_page, effects)


@dataclass(frozen=True, kw_only=True)
class SetupDatePage(DatePage):
    def get_title(self, state: GameState) -> Text:
        return Text("setup.step", number=2, total=STEP_COUNT, title=super().get_title(state))

    def get_deadline(self, state: GameState) -> float:
        return state.last_press_time + STEP_TIMEOUT_SECONDS

    def finish_question(self, state: GameState, effects: Effects) -> SceneTransition:
        page = MainsPage(parent=replace(self, selected_date=None))
        return SceneTransition(replace(state, scene=page), (*effects, LoadSetupOptions()))


@dataclass(frozen=True, kw_only=True)
class MainsPage(SetupPage):
    title_key = "setup.mains"
    step_number = 3

    def get_message(self, state: GameState) -> Text:
        return Text("setup.mains_message")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for frequency_hz in self.options.mains_frequencies_hz:
            effects = (UpdatePreferences({"mains_frequency_hz": frequency_hz}),)
            next_page = self.create_next_page(CameraPage)
            yield MenuEntry(Text(f"setup.mains_{frequency_hz}"), next_page, effects)


@dataclass(frozen=True, kw_only=True)
class CameraPage(SetupPage):
    title_key = "setup.camera"
    step_number = 4

    view: CameraViewMeasured | None = None

    def is_camera_required(self) -> bool:
        return True

    def get_message(self, state: GameState) -> Text | None:
        if Component.CAMERA in state.faults:
            return Text("setup.camera_fault")
        return None if self.view else Text("setup.camera_starting")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        camera = self.view.observation if self.view else None
        yield MenuEntry(Text("button.go_on"), self.create_next_page(PanelKindPage, camera=camera))

    def get_button_labels(self, state: GameState) -> dict[Button, str]:
        return {Button.REQUEST: "back", Button.OK: "go_on", Button.BREAK: "leave"}

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        if isinstance(event, CameraViewMeasured):
            return SceneTransition(replace(state, scene=replace(self, view=event)))
        return super().handle_event(state, event, now)
