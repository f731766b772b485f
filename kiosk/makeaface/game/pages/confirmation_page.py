"""The confirmation of an action that cannot be undone."""

from dataclasses import dataclass, replace

from makeaface.game.effects import Effects
from makeaface.game.events import ButtonPressed, ButtonReleased, Event
from makeaface.game.state import GameState, MenuScene, SceneTransition
from makeaface.game.text import Text
from makeaface_firmware.controls import Button

CONFIRMATION_HOLD_SECONDS = 3.0
_STEP_COUNT = 30  # Of the progress bar.


@dataclass(frozen=True, kw_only=True)
class HoldToConfirmPage(MenuScene):
    """Emits `effects` and opens `next_scene` once OK alone has been held down long enough."""

    title: Text
    message: Text
    effects: Effects
    next_scene: MenuScene
    hold_start_time: float | None = None
    completed_step_count: int = 0

    @property
    def hold_fraction(self) -> float:
        return self.completed_step_count / _STEP_COUNT

    def get_title(self, state: GameState) -> Text:
        return self.title

    def get_message(self, state: GameState) -> Text:
        return self.message

    def get_button_labels(self, state: GameState) -> dict[Button, str]:
        return {Button.REQUEST: "back", Button.OK: "hold_to_confirm", Button.BREAK: "leave"}

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        match event:
            case ButtonPressed(Button.REQUEST | Button.BREAK):
                return None
            case ButtonPressed() | ButtonReleased():
                is_holding = event == ButtonPressed(Button.OK) and len(state.press_times) == 1
                start_time = now if is_holding else None
                scene = replace(self, hold_start_time=start_time, completed_step_count=0)
                return SceneTransition(replace(state, scene=scene))
        return None

    def get_deadline(self, state: GameState) -> float:
        if self.hold_start_time is None:
            return super().get_deadline(state)
        step_seconds = CONFIRMATION_HOLD_SECONDS / _STEP_COUNT
        return self.hold_start_time + (self.completed_step_count + 1) * step_seconds

    def handle_timeout(self, state: GameState, now: float) -> SceneTransition | None:
        if self.hold_start_time is None:
            return None
        elapsed_fraction = (now - self.hold_start_time) / CONFIRMATION_HOLD_SECONDS
        step_count = max(int(elapsed_fraction * _STEP_COUNT), self.completed_step_count + 1)
        if step_count >= _STEP_COUNT:
            return SceneTransition(replace(state, scene=self.next_scene), self.effects)
        return SceneTransition(replace(state, scene=replace(self, completed_step_count=step_count)))
