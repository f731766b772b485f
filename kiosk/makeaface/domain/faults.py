"""The components that can fail, and the severity of a fault in each."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from makeaface.errors import FaultCause


class Component(StrEnum):
    """A fault source, in descending order of priority on the screen.

    The values are released names: `part` in `status --json`, `MAKEAFACE_PART` in the journal and
    the `fault.*` translation keys.
    """

    MODEL = "model"
    STORE = "store"
    CAMERA = "camera"
    PANEL = "panel"
    SCREEN = "screen"
    SOUND = "sound"
    CONFIG = "config"
    SOCKET = "socket"
    HISTORY = "history"
    DRIVE = "drive"
    SETUP = "setup"

    @property
    def severity(self) -> "FaultSeverity":
        return FAULT_SEVERITIES[self]


class Fault(NamedTuple):
    message: str  # In English, for the journal and `status`.
    cause: FaultCause  # For the screen.


@dataclass(frozen=True, kw_only=True)
class FaultSeverity:
    """The consequences of an active fault."""

    is_critical: bool = False  # No round is playable; `status` reports the state "fault".
    blocks_start: bool = False  # The start buttons are disabled.
    aborts_round: bool = False  # A round in progress ends.
    shows_fault_screen: bool = False  # The fault screen replaces the idle screen.
    is_shown_in_game: bool = True  # False if only `status` and the journal report it.


FAULT_SEVERITIES = {
    Component.MODEL: FaultSeverity(
        is_critical=True, blocks_start=True, aborts_round=True, shows_fault_screen=True
    ),
    # A round in progress continues, because its attempts are buffered in memory.
    Component.STORE: FaultSeverity(is_critical=True, blocks_start=True, shows_fault_screen=True),
    # Only starting a round detects that the camera has recovered, so the start is not blocked.
    Component.CAMERA: FaultSeverity(is_critical=True, aborts_round=True, shows_fault_screen=True),
    Component.PANEL: FaultSeverity(),
    Component.SCREEN: FaultSeverity(is_critical=True),
    Component.SOUND: FaultSeverity(),
    Component.CONFIG: FaultSeverity(is_shown_in_game=False),
    Component.SOCKET: FaultSeverity(is_shown_in_game=False),
    Component.HISTORY: FaultSeverity(is_shown_in_game=False),
    Component.DRIVE: FaultSeverity(is_shown_in_game=False),
    Component.SETUP: FaultSeverity(is_shown_in_game=False),
}
