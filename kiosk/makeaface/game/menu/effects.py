"""The side effects that staff menu pages request, other than store commands."""

from dataclasses import dataclass


class MenuEffect:
    """Base class of the staff menu's effects. `KioskController` routes each to its service."""


@dataclass(frozen=True)
class LoadProgress(MenuEffect):
    """The daemon responds with a `ProgressLoaded` event."""

    pupil_id: str
