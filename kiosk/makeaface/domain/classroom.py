"""Immutable views of the store, for the game and the staff menu."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field

from makeaface.domain.goals import DueGoal, GoalStatus, Suggestion
from makeaface.domain.progress import AssessmentResult, DayProgress, TrialSummary
from makeaface.domain.pupils import Pupil, PupilProfile
from makeaface.domain.records import AttemptRecord, Outcome
from makeaface.domain.settings import KioskPreferences, Settings
from makeaface_models.expressions import Expression


@dataclass(frozen=True)
class LastRound:
    id: str
    pupil_id: str | None  # None for a guest.
    activity: str
    attempt_count: int  # Including recognition answers.
    is_undone: bool
    attempts: tuple[AttemptRecord, ...] = ()  # In order, including undone ones.


@dataclass(frozen=True)
class PupilProgress:
    """A pupil's figures for a period. `compute_progress` in `storage` is their only source."""

    round_count: int = 0
    total: TrialSummary = field(default_factory=TrialSummary)
    summaries: Mapping[Expression, TrialSummary] = field(default_factory=dict)
    days: Mapping[Expression, tuple[DayProgress, ...]] = field(default_factory=dict)  # By date.
    goals: tuple[GoalStatus, ...] = ()  # In order of creation, including closed ones.
    suggestion: Suggestion | None = None
    assessments: tuple[AssessmentResult, ...] = ()  # The first and, if it is another, the latest.
    unscored_counts: Mapping[Outcome, int] = field(default_factory=dict)  # Of attempts.
    charades_point_count: int = 0
    answer_count: int = 0  # In the activity `recognize`.
    correct_answer_count: int = 0


@dataclass(frozen=True)
class ClassroomSnapshot:
    pupils: tuple[Pupil, ...] = ()  # In order of creation.
    settings: Settings = field(default_factory=Settings)  # The class's, which guests also use.
    pupil_settings: Mapping[str, Settings] = field(default_factory=dict)  # By Pupil.id.
    last_round: LastRound | None = None
    today: datetime.date = datetime.date(2027, 1, 1)  # The last known, unless `is_date_trusted`.
    is_date_trusted: bool = False
    is_date_from_network: bool = False  # Staff cannot change it.
    last_used_date: datetime.date | None = None  # What a date from staff is compared with.
    needs_date: bool = False  # Staff must give the date before a pupil plays; a guest may play.
    is_date_overdue: bool = False  # Nor may a guest.
    has_card_moved: bool = False  # Before a pupil plays, staff must say whether the class is new.
    is_store_recovered: bool = False  # It was rebuilt, and staff have yet to read so.
    profiles: Mapping[str, PupilProfile] = field(default_factory=dict)  # By Pupil.id.
    due_goals: Mapping[str, tuple[DueGoal, ...]] = field(default_factory=dict)  # By Pupil.id.
    preferences: KioskPreferences = field(default_factory=KioskPreferences)
    free_codes: tuple[str, ...] = ()  # In order of issue: `freed_codes` come last.
    freed_codes: frozenset[str] = frozenset()  # Once an erased pupil's: check the paper list.
    played_this_week: frozenset[str] = frozenset()  # Pupil ids; a week starts on Monday.
    # By Pupil.id: when the pupil's first assessment expires, if that is within a fortnight.
    expiring_assessments: Mapping[str, datetime.date] = field(default_factory=dict)
    unerased_backups: tuple[str, ...] = ()  # File names of backups that an erasure has not reached.

    @property
    def needs_staff(self) -> bool:
        """Whether staff must answer a question before a pupil plays."""
        return self.needs_date or self.has_card_moved

    def get_settings(self, pupil_id: str | None) -> Settings:
        return self.pupil_settings.get(pupil_id or "", self.settings)
