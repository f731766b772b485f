"""The inputs of `machine.step`."""

from dataclasses import dataclass
from enum import StrEnum

from makeaface.domain.classroom import ClassroomSnapshot, PupilProgress
from makeaface.domain.faults import Component
from makeaface.domain.stories import Story
from makeaface.errors import FaultCause
from makeaface_firmware.controls import Button
from makeaface_models.types import FrameResult


@dataclass(frozen=True)
class ButtonPressed:
    """The button counts as held until a matching `ButtonReleased` arrives."""

    button: Button


@dataclass(frozen=True)
class ButtonReleased:
    button: Button


@dataclass(frozen=True)
class FrameProcessed:
    """The scores in `result` are already corrected for `selectors.get_baseline(state)`."""

    result: FrameResult
    is_exposure_settled: bool = True


@dataclass(frozen=True)
class Tick:
    """A timer event, due at `selectors.get_next_tick_time`."""


@dataclass(frozen=True)
class StartRound:
    """Starts a round as the staff menu does. Ignored during a round."""

    activity_name: str  # A key of ACTIVITIES.


@dataclass(frozen=True)
class StopRound:
    """Ends any round immediately and saves the attempt in progress."""


@dataclass(frozen=True)
class FaultRaised:
    """Ignored unless `component.severity.is_shown_in_game`."""

    component: Component
    message: str
    cause: FaultCause = FaultCause.OTHER


@dataclass(frozen=True)
class FaultCleared:
    component: Component


@dataclass(frozen=True)
class ClassroomLoaded:
    classroom: ClassroomSnapshot


@dataclass(frozen=True)
class CustomStoriesLoaded:
    """Replaces the school's own stories. Each has `custom_content`."""

    stories: tuple[Story, ...]


class MenuEvent:
    """Base class of the events that only the open page receives, in `MenuScene.handle_event`."""


@dataclass(frozen=True)
class ProgressLoaded(MenuEvent):
    pupil_id: str
    progress: PupilProgress


class ErasureOutcome(StrEnum):
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"  # Erased from the store, but not from every backup.
    FAILED = "failed"


@dataclass(frozen=True)
class ErasureFinished(MenuEvent):
    outcome: ErasureOutcome


Event = (
    ButtonPressed
    | ButtonReleased
    | FrameProcessed
    | Tick
    | StartRound
    | StopRound
    | FaultRaised
    | FaultCleared
    | ClassroomLoaded
    | CustomStoriesLoaded
    | MenuEvent
)
