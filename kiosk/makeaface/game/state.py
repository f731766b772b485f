"""The complete game state. The screen, the LEDs and the camera are all derived from it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import ClassVar, NamedTuple

from makeaface.domain.avatars import AVATARS
from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.domain.faults import Component, Fault
from makeaface.domain.pupils import PICTURE_CODES, Pupil, PupilProfile
from makeaface.domain.settings import Settings
from makeaface.domain.stories import Story
from makeaface.game.effects import Effects
from makeaface.game.events import Event
from makeaface.game.phases import Phase
from makeaface.game.round_state import Round
from makeaface.game.signals.visibility import FaceVisibility
from makeaface.game.staff_access import StaffAccess
from makeaface.game.text import Text
from makeaface_firmware.controls import Button, LedState


@dataclass(frozen=True)
class IdleScene:
    pass


@dataclass(frozen=True)
class PupilSelectionScene:
    """Displays the class's picture codes."""

    pending_activity_name: str | None = None  # Starts when OK confirms the selection.


@dataclass(frozen=True)
class RoundScene:
    """`start_time` and `visibility` are reset at the start of every phase."""

    round: Round
    phase: Phase
    start_time: float
    visibility: FaceVisibility
    repeat_time: float | None = None  # When the phase's instruction was last said again.


@dataclass(frozen=True)
class PausedScene:
    round_scene: RoundScene
    start_time: float
    end_time: float  # The round ends then, unless it is resumed.
    is_ready: bool = False  # The child has signaled that they want to go on.
    is_closing: bool = False


@dataclass(frozen=True)
class SummaryScene:
    round: Round  # Holds no face data: see `round_flow.enter_summary`.
    start_time: float


@dataclass(frozen=True)
class ChoiceScene:
    """The child chooses among `options`: see `pupil_home.list_options`."""

    options: tuple[str, ...]
    selected_index: int = 0


@dataclass(frozen=True)
class AvatarChoiceScene:
    selected_index: int  # In AVATARS.


@dataclass(frozen=True)
class StickerScene:
    """Displays the selected pupil's stickers."""


class SceneTransition(NamedTuple):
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
    """An open page of the staff menu or the set-up.

    The defaults give a title, an optional message and a list of entries.
    """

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

    def activate_entry(self, state: GameState, entry: MenuEntry) -> SceneTransition:
        next_state = replace(state, scene=entry.next_scene or self)
        return SceneTransition(next_state, entry.effects, entry.activity_name)

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        """Handle any event, button presses included. None selects the default handling."""
        return None

    def get_deadline(self, state: GameState) -> float:
        """Return the monotonic time at which `handle_timeout` is due."""
        return state.last_press_time + self.timeout_seconds

    def handle_timeout(self, state: GameState, now: float) -> SceneTransition | None:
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


Scene = (
    IdleScene
    | PupilSelectionScene
    | ChoiceScene
    | AvatarChoiceScene
    | StickerScene
    | RoundScene
    | PausedScene
    | SummaryScene
    | MenuScene
)


@dataclass(frozen=True)
class PlanProgress:
    pupil: Pupil | None
    step_count: int  # The number of the plan's activities that `pupil` has finished.


@dataclass(frozen=True)
class ButtonHold:
    """A pending long press. It fires at `due_time` unless released or another button is pressed."""

    button: Button
    due_time: float
    repeat_count: int = 0
    opens_home: bool = False  # An early release starts the plan or offers the choice.


@dataclass(frozen=True, kw_only=True)
class GameState:
    """The root state. The fields without defaults are sufficient for a newly started kiosk."""

    classroom: ClassroomSnapshot
    scorer_name: str
    model_version: str
    session_seed: str  # Random for every process; round ids and cue orders are derived from it.
    scene: Scene = field(default_factory=IdleScene)
    selected_pupil: Pupil | None = None  # The player of the next round; None for a guest.
    previous_pupil: Pupil | None = None  # The latest player who was not a guest.
    # Deselected by a timeout or a fault. The next round first asks who is playing.
    unconfirmed_pupil: Pupil | None = None
    custom_stories: tuple[Story, ...] = ()
    guest_profile: PupilProfile = field(default_factory=PupilProfile)  # Never stored.
    plan_progress: PlanProgress | None = None
    round_count: int = 0
    last_press_time: float = 0.0
    press_times: Mapping[Button, float] = field(default_factory=dict)  # Of the buttons still down.
    hold: ButtonHold | None = None
    staff_access: StaffAccess = field(default_factory=StaffAccess)
    faults: Mapping[Component, Fault] = field(default_factory=dict)

    @property
    def player_settings(self) -> Settings:
        """The settings of the selected pupil, or of the guest."""
        return self.classroom.get_settings(self.selected_pupil.id if self.selected_pupil else None)

    @property
    def player_profile(self) -> PupilProfile:
        if self.selected_pupil is None:
            return self.guest_profile
        return self.classroom.profiles.get(self.selected_pupil.id, PupilProfile())

    @property
    def player_avatar(self) -> str:
        """The selected pupil's avatar. Until they choose one, their picture code determines it."""
        if self.player_profile.avatar in AVATARS:
            return self.player_profile.avatar
        code_index = PICTURE_CODES.index(self.selected_pupil.code) if self.selected_pupil else 0
        return list(AVATARS)[code_index % len(AVATARS)]

    @property
    def is_staff_code_unreadable(self) -> bool:
        """Whether the store has failed since the start, so that a code may exist but is unknown."""
        return Component.STORE in self.faults and self.classroom == ClassroomSnapshot()

    @property
    def is_staff_mode(self) -> bool:
        """Whether the menu, the date and judging attempts are allowed. Without a code, always."""
        if self.classroom.preferences.staff_code_hash is None:
            return not self.is_staff_code_unreadable
        return self.staff_access.unlock_end_time is not None

    @property
    def primary_fault(self) -> Component | None:
        """The faulty component with the highest priority."""
        return next((component for component in Component if component in self.faults), None)

    @property
    def can_start_round(self) -> bool:
        is_blocked = any(component.severity.blocks_start for component in self.faults)
        return not is_blocked and not self.classroom.is_date_overdue

    @property
    def should_ask_staff(self) -> bool:
        """Whether the idle screen has a question for staff, which OK opens."""
        return self.classroom.needs_staff and not self.is_fault_screen_shown

    @property
    def is_fault_screen_shown(self) -> bool:
        """Whether the fault screen replaces the idle screen."""
        return any(component.severity.shows_fault_screen for component in self.faults)
