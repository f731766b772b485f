"""Step 5 of the set-up: each button, then each LED."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.checks import BUTTON_TEST_TIMEOUT_SECONDS, LED_TESTS
from makeaface.game.events import ButtonPressed, Event
from makeaface.game.setup.last_pages import SoundOutputPage
from makeaface.game.setup.page import SetupPage
from makeaface.game.state import GameState, MenuEntry, SceneTransition
from makeaface.game.text import Text
from makeaface_firmware.controls import Button, LedState


@dataclass(frozen=True, kw_only=True)
class PanelKindPage(SetupPage):
    title_key = "setup.panel"
    step_number = 5

    def get_message(self, state: GameState) -> Text:
        return Text("setup.panel_message")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text("setup.panel_keyboard"), self.create_next_page(ButtonTestPage))
        wired_page = self.create_next_page(ButtonTestPage, unlit_leds=())
        yield MenuEntry(Text("setup.panel_wired"), wired_page)


@dataclass(frozen=True, kw_only=True)
class ButtonTestPage(SetupPage):
    """Requests each button in turn. Any press is its answer, because buttons may be miswired."""

    title_key = "setup.buttons"
    step_number = 5

    timeout_count: int = 0  # Since the last press.

    @property
    def requested_button(self) -> Button:
        return tuple(Button)[len(self.observations.button_presses)]

    def get_message(self, state: GameState) -> Text:
        button = self.requested_button
        return Text("setup.press", name=Text(f"key.{button}"), key=Text(f"setup.key_{button}"))

    def get_button_labels(self, state: GameState) -> dict[Button, str]:
        return {self.requested_button: "test"}

    def get_deadline(self, state: GameState) -> float:
        return state.last_press_time + BUTTON_TEST_TIMEOUT_SECONDS * (self.timeout_count + 1)

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        return self._record_press(state, event.button) if isinstance(event, ButtonPressed) else None

    def handle_timeout(self, state: GameState, now: float) -> SceneTransition:
        return self._record_press(state, None)

    def _record_press(self, state: GameState, button: Button | None) -> SceneTransition:
        presses = (*self.observations.button_presses, button)
        page: SetupPage
        if len(presses) < len(Button):
            observations = replace(self.observations, button_presses=presses)
            timeout_count = 0 if button else self.timeout_count + 1
            page = replace(self, observations=observations, timeout_count=timeout_count)
        else:
            page_type = SoundOutputPage if self.observations.unlit_leds is None else LedTestPage
            next_page = self.create_next_page(page_type, button_presses=presses)
            page = replace(next_page, parent=self.parent)
        return SceneTransition(replace(state, scene=page))


@dataclass(frozen=True, kw_only=True)
class LedTestPage(SetupPage):
    title_key = "setup.leds"
    step_number = 5

    led_index: int = 0

    @property
    def led_name(self) -> str:
        return tuple(LED_TESTS)[self.led_index]

    def get_message(self, state: GameState) -> Text:
        if step := LED_TESTS[self.led_name].gauge_steps:
            return Text("setup.led_gauge", number=step)
        return Text(f"setup.led_{self.led_name}")

    def get_led_state(self, state: GameState) -> LedState:
        return LED_TESTS[self.led_name]

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        unlit_leds = self.observations.unlit_leds or ()
        for answer, names in (("yes", unlit_leds), ("no", (*unlit_leds, self.led_name))):
            page: SetupPage
            if self.led_index + 1 < len(LED_TESTS):
                next_page = self.create_next_page(LedTestPage, unlit_leds=names)
                page = replace(next_page, led_index=self.led_index + 1)
            else:
                page = self.create_next_page(SoundOutputPage, unlit_leds=names)
            yield MenuEntry(Text(f"setup.{answer}"), page)
