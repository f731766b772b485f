"""The record types that the store accepts. No field can hold an image, a name or a time."""

import datetime
import secrets
from dataclasses import dataclass
from enum import StrEnum
from random import Random

from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level

MAX_SCORE = 10
# Consonants only, so that no spreadsheet parses an id as a number or a date.
ID_ALPHABET = "bcdfghjklmnpqrstvwxz"
_ID_LENGTH = 15  # 64 bits


class TaskType(StrEnum):
    REQUEST = "request"
    IMITATE = "imitate"


class Modality(StrEnum):
    SILENT = "silent"
    VOICE = "voice"


class PromptLevel(StrEnum):
    """The help given with an attempt, from least to most. See docs/teaching.md."""

    INDEPENDENT = "independent"
    SYMBOL = "symbol"
    MODEL = "model"
    GUIDED = "guided"

    @property
    def rank(self) -> int:
        """From 0 to 3. Compare ranks: the members themselves compare alphabetically."""
        return list(PromptLevel).index(self)


def get_effective_level(level: Level, prompt_level: PromptLevel | None) -> Level:
    """Return the level that judges an attempt: with guided help, a clear movement suffices."""
    return Level.BEGINNER if prompt_level == PromptLevel.GUIDED else level


class QuestionType(StrEnum):
    NAME = "name"  # "Which one is sad?"
    STORY = "story"  # "Which face fits?"


class Outcome(StrEnum):
    """How an attempt ended. `Outcome(status)` converts any `FaceStatus` other than OK."""

    SCORED = "scored"
    SKIPPED = "skipped"
    INTERRUPTED = "interrupted"
    NO_FACE = "no_face"
    TOO_FAR = "too_far"
    TOO_DARK = "too_dark"
    TURNED_AWAY = "turned_away"
    COVERED = "covered"
    OFF_CENTER = "off_centre"
    TWO_FACES = "two_faces"
    BACKLIT = "backlit"
    BLURRED = "blurred"


UNSEEN_OUTCOMES = tuple(
    outcome
    for outcome in Outcome
    if outcome not in (Outcome.SCORED, Outcome.SKIPPED, Outcome.INTERRUPTED)
)


def generate_id(rng: Random | None = None) -> str:
    """Return a random 64-bit id, drawn from `rng` or else from the operating system."""
    choose_letter = rng.choice if rng else secrets.choice
    return "".join(choose_letter(ID_ALPHABET) for _ in range(_ID_LENGTH))


@dataclass(frozen=True, kw_only=True)
class AttemptRecord:
    """Identified by (`round_id`, `cue_number`, `attempt_number`). See docs/privacy.md."""

    round_id: str
    pupil_id: str | None = None  # None for a guest.
    activity: str
    task: TaskType
    target: Expression
    cue_number: int  # 1-based position in the round.
    attempt_number: int = 1
    level: Level
    avatar: str | None = None
    modality: Modality | None = None
    seed: int | None = None  # Of the round's cue order: random, below 2**63, never from the clock.
    outcome: Outcome
    score: float | None = None
    is_baseline_corrected: bool = False
    is_baseline_rejected: bool = False  # The resting face was not neutral, even when asked again.
    is_accepted: bool = False  # The teacher's "That counts", or a charades point.
    is_rejected: bool = False  # The teacher's "does not count": a passing score is not a pass.
    is_undone: bool = False  # Hidden by staff, like an attempt of an undone round.
    scorer: str
    model: str
    # The next two fields are None in attempts that were stored by version 0.1.
    prompt_level: PromptLevel | None = None
    baseline_gain: float | None = None  # Signed log-odds; None if unscored or without a baseline.
    pass_threshold: float | None = None  # The score that passed `level` with this `model`.
    is_passed: bool | None = None  # As measured at the time, before any decision of the teacher.
    # The store sets the remaining fields.
    kiosk_id: str = ""
    date: datetime.date | None = None
    is_date_trusted: bool = False

    def __post_init__(self) -> None:
        if (self.score is not None) != (self.outcome == Outcome.SCORED):
            raise ValueError(f"a try with outcome {self.outcome} cannot have score {self.score}")
        if self.score is not None and not 0 <= self.score <= MAX_SCORE:
            raise ValueError(f"score must be between 0 and {MAX_SCORE}, got {self.score}")
        if self.is_accepted and self.is_rejected:
            raise ValueError("is_accepted and is_rejected cannot both be true")

    @property
    def is_success(self) -> bool:
        """Whether the attempt counts as passed. The teacher's decision overrides `is_passed`."""
        return self.is_accepted or (bool(self.is_passed) and not self.is_rejected)


@dataclass(frozen=True, kw_only=True)
class RecognitionAnswer:
    """The first answer to a question, identified by (`round_id`, `question_number`)."""

    round_id: str
    pupil_id: str | None = None  # None for a guest.
    question_number: int  # 1-based position in the round.
    question_type: QuestionType
    target: Expression
    distractor: Expression
    answer: Expression  # `target` or `distractor`.
    level: Level  # Determines how subtle the two faces were.
    avatar: str
    # The store sets the remaining fields.
    kiosk_id: str = ""
    date: datetime.date | None = None
    is_date_trusted: bool = False

    def __post_init__(self) -> None:
        if self.answer not in (self.target, self.distractor):
            raise ValueError(
                f"answer must be {self.target} or {self.distractor}, got {self.answer}"
            )

    @property
    def is_correct(self) -> bool:
        return self.answer == self.target
