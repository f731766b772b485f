"""The state of a round that persists across its phases."""

from dataclasses import dataclass

from makeaface.domain.activities.cues import Cue
from makeaface.domain.activities.definitions import Activity
from makeaface.domain.activities.story_map import MapStop
from makeaface.domain.pupils import Pupil, PupilProfile
from makeaface.domain.records import (
    AttemptRecord,
    PromptLevel,
    RecognitionAnswer,
    get_effective_level,
)
from makeaface.domain.settings import Settings
from makeaface.game.signals.onset_filter import OnsetFilter
from makeaface.game.signals.viewport import PreviewViewport
from makeaface_models.expressions import Expression
from makeaface_models.scoring.baseline import FaceBaseline
from makeaface_models.scoring.hints import Hint
from makeaface_models.scoring.levels import Level, get_pass_threshold
from makeaface_models.types import Face


@dataclass(frozen=True, kw_only=True)
class Round:
    """Times are monotonic seconds."""

    id: str
    activity: Activity
    seed: int  # The seed from which `cues` were generated.
    cues: tuple[Cue, ...]
    pupil: Pupil | None
    settings: Settings
    profile: PupilProfile  # Saved when the round ends.
    map_stops: tuple[MapStop, ...]
    scorer_name: str
    model_version: str
    companion_avatar: str  # A key of AVATARS: the avatar displayed outside imitation cues.
    last_activity_time: float  # The latest button press or visible face.
    end_time: float | None = None  # Set at the first cue of a timed activity.
    is_played: bool = False  # A cue was presented to a visible face, or a question was answered.
    is_framing_waived: bool = False  # The teacher chose to go on without a visible face.
    # The current attempt.
    cue_index: int = 0
    attempt_number: int = 1
    prompt_level: PromptLevel = PromptLevel.INDEPENDENT
    # What the child has done so far.
    attempts: tuple[AttemptRecord, ...] = ()
    answers: tuple[RecognitionAnswer, ...] = ()
    has_moved: bool = False
    is_last_attempt_motionless: bool = False
    achieved_movement: tuple[Expression, Hint] | None = None  # The latest, and its expression.
    decision_deadline: float | None = None  # Until then, the teacher can judge the last attempt.
    # Data derived from the face, which is discarded when the round ends.
    is_baseline_complete: bool = False
    resting_face: FaceBaseline | None = None
    onset_filter: OnsetFilter | None = None
    face: Face | None = None  # Of the latest frame.
    viewport: PreviewViewport | None = None

    @property
    def cue(self) -> Cue:
        return self.cues[self.cue_index]

    @property
    def baseline(self) -> FaceBaseline | None:
        """The resting face, if it is neutral enough to be subtracted from scores."""
        return self.resting_face if self.resting_face and self.resting_face.is_neutral else None

    @property
    def is_timed(self) -> bool:
        """Whether the activity has a time limit and its timer has started."""
        return self.end_time is not None

    @property
    def has_map(self) -> bool:
        return bool(self.cues) and self.cues[0].map_position is not None

    @property
    def is_self_paced(self) -> bool:
        return self.settings.is_self_paced and not self.is_timed

    @property
    def level(self) -> Level:
        """The level that judges the current attempt."""
        return get_effective_level(self.settings.level, self.prompt_level)

    def is_expression_held(self, expression: Expression) -> bool:
        """Return whether the face has shown `expression` constantly since the last attempt."""
        onset_filter = self.onset_filter
        return onset_filter is not None and onset_filter.is_held(expression, self.scorer_name)

    def get_pass_threshold(self, target: Expression, level: Level | None = None) -> float:
        """Return the passing score for `target`. `level` defaults to the current attempt's."""
        return get_pass_threshold(level or self.level, target, self.scorer_name)
