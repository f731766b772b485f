"""The phases of a round."""

from dataclasses import dataclass, field

from makeaface.domain.face_rig import NEUTRAL_RIG, FaceRig
from makeaface.game.signals.gauge import Gauge
from makeaface.game.signals.peak_tracker import (
    PeakTracker,
    create_gain_tracker,
    create_movement_tracker,
)
from makeaface_models.expressions import Expression
from makeaface_models.scoring.hints import Hint
from makeaface_models.types import FrameResult


@dataclass(frozen=True)
class IntroPhase:
    """Displays the round's schedule, or the map, while the camera starts."""


@dataclass(frozen=True)
class FramingPhase:
    """Waits for a visible face."""


@dataclass(frozen=True)
class BaselinePhase:
    """Collects frames of the resting face, from which the baseline is estimated."""

    frame_results: tuple[FrameResult, ...] = ()
    is_retry: bool = False


@dataclass(frozen=True)
class StoryPhase:
    """Presents the cue's story."""


@dataclass(frozen=True)
class RelaxPhase:
    """Asks the child to release an expression that the next attempt would accept."""


@dataclass(frozen=True, kw_only=True)
class MeasuringPhase:
    """The base of phases with a gauge. Frames count only once the reaction time is over."""

    gauge: Gauge = field(default_factory=Gauge)
    # Of the movement, which is 1 when it is clear.
    movement_tracker: PeakTracker = field(default_factory=create_movement_tracker)
    is_reaction_time_over: bool = False

    @property
    def has_moved(self) -> bool:
        return (self.movement_tracker.peak or 0) >= 1


@dataclass(frozen=True, kw_only=True)
class StepPhase(MeasuringPhase):
    """The base of unscored steps, which ask for one movement. A completed step is praised."""

    is_complete: bool = False


@dataclass(frozen=True, kw_only=True)
class WarmupPhase(StepPhase):
    """Asks for any face, which the attempt at calm then relaxes."""


@dataclass(frozen=True, kw_only=True)
class MovementPhase(StepPhase):
    """One movement of a guided attempt."""

    hint: Hint


@dataclass(frozen=True, kw_only=True)
class ClosingPhase(StepPhase):
    """Ends the round on a movement that the child has made or, if it is None, on a slow breath."""

    movement: tuple[Expression, Hint] | None


@dataclass(frozen=True)
class ExpressionPeaks:
    """The peak score and gain of one accepted expression during an attempt."""

    expression: Expression
    score_tracker: PeakTracker = field(default_factory=PeakTracker)
    gain_tracker: PeakTracker = field(default_factory=create_gain_tracker)


@dataclass(frozen=True, kw_only=True)
class ScoringPhase(MeasuringPhase):
    """Scores one attempt."""

    peaks: tuple[ExpressionPeaks, ...]  # In the order of `Cue.accepted_expressions`.
    is_awaiting_release: bool = False  # Guided help asks to relax, because the face is still held.


@dataclass(frozen=True)
class ResultPhase:
    """Displays the result of the round's latest attempt, or the outcome of its story."""


@dataclass(frozen=True)
class QuestionPhase:
    """A recognition question. After an incorrect answer, only the correct face can be chosen."""

    is_correcting: bool = False
    is_solved: bool = False


@dataclass(frozen=True)
class MirrorPhase:
    """Free play. `rig` is displayed, and follows `smoothed_rig` outside a dead band."""

    rig: FaceRig = NEUTRAL_RIG
    smoothed_rig: FaceRig = NEUTRAL_RIG


Phase = (
    IntroPhase
    | FramingPhase
    | BaselinePhase
    | StoryPhase
    | RelaxPhase
    | WarmupPhase
    | MovementPhase
    | ScoringPhase
    | ResultPhase
    | ClosingPhase
    | QuestionPhase
    | MirrorPhase
)
