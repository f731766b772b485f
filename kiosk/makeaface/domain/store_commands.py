"""The changes that the game asks of the store.

A command carries only what changes, so it stays correct when the snapshot that it came from is
stale. Applying one twice has the same result as applying it once.
"""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass

from makeaface.domain.goals import Goal, Suggestion
from makeaface.domain.records import AttemptRecord, RecognitionAnswer


class StoreCommand:
    """Base class of the commands. The daemon responds to each with a `ClassroomLoaded` event."""


@dataclass(frozen=True)
class SaveAttempt(StoreCommand):
    record: AttemptRecord


@dataclass(frozen=True)
class SaveAnswer(StoreCommand):
    record: RecognitionAnswer


@dataclass(frozen=True)
class AttemptCommand(StoreCommand):
    """Base class of a teacher's decisions on a saved attempt."""

    round_id: str
    cue_number: int
    attempt_number: int


class AcceptAttempt(AttemptCommand):
    """Sets `is_accepted` and clears `is_rejected`: "That counts"."""


class RejectAttempt(AttemptCommand):
    """Sets `is_rejected` and clears `is_accepted`: "Does not count"."""


@dataclass(frozen=True)
class SetAttemptUndone(AttemptCommand):
    is_undone: bool


@dataclass(frozen=True)
class SetRoundUndone(StoreCommand):
    round_id: str
    is_undone: bool


@dataclass(frozen=True)
class MoveRound(StoreCommand):
    round_id: str
    pupil_id: str | None  # None for a guest.


@dataclass(frozen=True)
class AddPupil(StoreCommand):
    picture_code: str  # Ignored if it is taken.


@dataclass(frozen=True)
class AwardSticker(StoreCommand):
    pupil_id: str
    round_id: str


@dataclass(frozen=True)
class UpdateProfile(StoreCommand):
    """A field that is None keeps its stored value."""

    pupil_id: str
    avatar: str | None = None
    map_position: int | None = None


@dataclass(frozen=True)
class UpdateSettings(StoreCommand):
    pupil_id: str | None  # None for the class.
    changes: Mapping[str, object]  # By field name of Settings.


@dataclass(frozen=True)
class UpdateSettingItem(StoreCommand):
    """Adds `item` to a field of Settings that holds a set, or removes it."""

    pupil_id: str | None
    field_name: str
    item: str
    is_included: bool


@dataclass(frozen=True)
class ResetSettings(StoreCommand):
    """Deletes a pupil's own settings, so that those of the class apply."""

    pupil_id: str


@dataclass(frozen=True)
class UpdatePreferences(StoreCommand):
    changes: Mapping[str, object]  # By field name of KioskPreferences.


@dataclass(frozen=True)
class SetGoal(StoreCommand):
    """Starts `goal` today, in place of any open goal with the same target and task."""

    pupil_id: str
    goal: Goal


@dataclass(frozen=True)
class RemoveGoal(StoreCommand):
    pupil_id: str
    goal_id: str


@dataclass(frozen=True)
class AcceptSuggestion(StoreCommand):
    """Closes the met goal, starts the next one and changes the pupil's settings to match."""

    pupil_id: str
    suggestion: Suggestion


@dataclass(frozen=True)
class SetDate(StoreCommand):
    date: datetime.date


@dataclass(frozen=True)
class AcknowledgeRecovery(StoreCommand):
    """Staff have read that the store was rebuilt."""


@dataclass(frozen=True)
class KeepClass(StoreCommand):
    """Staff say that this card, which has moved, still serves the same class."""


class ErasureCommand(StoreCommand):
    """Base class of the commands that are never queued. The response is `ErasureFinished`."""


@dataclass(frozen=True)
class RemovePupil(ErasureCommand):
    pupil_id: str


@dataclass(frozen=True)
class StartSchoolYear(ErasureCommand):
    """Erases all other pupils, and the guests' rounds."""

    kept_pupil_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class StartNewClass(ErasureCommand):
    """Staff say that this card is a copy, for other children. It drops its pupils and rounds."""
