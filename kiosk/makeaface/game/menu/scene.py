"""The base class of the staff menu's pages, and the entries that they list."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from makeaface.domain.pupils import Pupil
from makeaface.game.menu.text import Text
from makeaface_firmware.controls import Button, LedState

if TYPE_CHECKING:  # These modules import this one.
    from makeaface.game.effects import Effects
    from makeaface.game.events import Event
    from makeaface.game.state import GameState, Scene


class MenuResult(NamedTuple):
    state: GameState
    effects: Effects = ()
    activity_name: str | None = None  # An activity that the caller must start.


@dataclass(frozen=True)
class MenuEntry:
    """One selectable row, and the action of OK on it."""

    label: Text
    next_scene: Scene | None = None  # None stays on the page.
    effects: Effects = ()
    _: KW_ONLY
    value: Text | bool | None = None  # Displayed on the right; a bool is displayed as a switch.
    description: Text | None = None  # Displayed below the list while the entry is selected.
    icon_name: str | None = None  # An icon, or an expression for its symbol.
    pupil: Pupil | None = None  # In a grid of picture codes; None is the guest.
    activity_name: str | None = None  # The activity to start.
    requires_staff_code: bool = False  # `next_scene` asks for the code even in staff mode.


@dataclass(frozen=True, kw_only=True)
class MenuScene:
    """An open page. The defaults give a title, an optional message and a list of entries."""

    title_key: ClassVar[str]
    timeout_seconds: ClassVar[float] = 45  # Since the latest press.
    requires_staff_mode: ClassVar[bool] = True

    parent: MenuScene | None = None  # Opened by "Back"; None leaves the menu.
    selected_index: int = 0
    pupil: Pupil | None = None  # The subject of the page; None for the class.

    def get_root(self) -> MenuScene:
        return self.parent.get_root() if self.parent else self

    def get_title(self, state: GameState) -> Text:
        return Text(self.title_key)

    def get_message(self, state: GameState) -> Text | None:
        """Return the paragraph displayed above the entries."""
        return None

    def generate_entries(self, state: GameState) -> Iterable[MenuEntry]:
        """Yield the entries. A page without any gets a single "Back" entry."""
        return ()

    def activate_entry(self, state: GameState, entry: MenuEntry) -> MenuResult:
        next_state = replace(state, scene=entry.next_scene or self)
        return MenuResult(next_state, entry.effects, entry.activity_name)

    def handle_event(self, state: GameState, event: Event, now: float) -> MenuResult | None:
        """Handle any event, button presses included. None selects the default handling."""
        return None

    def get_deadline(self, state: GameState) -> float:
        """Return the monotonic time at which `handle_timeout` is due."""
        return state.last_press_time + self.timeout_seconds

    def handle_timeout(self, state: GameState, now: float) -> MenuResult | None:
        """Handle the deadline. None leaves the menu."""
        return None

    def get_button_labels(self, state: GameState) -> dict[Button, str] | None:
        """Map buttons to suffixes of `button.*` keys. None selects the navigation labels."""
        return None

    def is_camera_required(self) -> bool:
        return False

    def get_led_state(self, state: GameState) -> LedState | None:
        """Return the LEDs to light; None selects the default. A running camera adds its lamp."""
        return None
