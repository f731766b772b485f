"""The order of a round's phases. Frames, buttons and timeouts all advance through these functions.

Intro → Framing → Baseline → each cue → (Closing) → SummaryScene
A cue:      (Story) → an attempt → Result → the next attempt with more help, or the next cue
An attempt: (Relax) → (Warmup, or each Movement of guided help) → Scoring
Without the camera a cue is (Story) → Question, and in free play Baseline leads to Mirror.
"""

import math
from dataclasses import replace
from typing import assert_never

from makeaface.domain.records import Outcome, PromptLevel
from makeaface.domain.store_commands import SaveAttempt
from makeaface.game.effects import Effects
from makeaface.game.phases import (
    BaselinePhase,
    ClosingPhase,
    ExpressionPeaks,
    FramingPhase,
    IntroPhase,
    MeasuringPhase,
    MirrorPhase,
    MovementPhase,
    Phase,
    QuestionPhase,
    RelaxPhase,
    ResultPhase,
    ScoringPhase,
    StoryPhase,
    WarmupPhase,
)
from makeaface.game.round import attempt_scoring, prompt_hierarchy
from makeaface.game.round.timing import LATE_DECISION_SECONDS
from makeaface.game.round_state import Round
from makeaface.game.signals.visibility import FaceVisibility
from makeaface.game.state import PausedScene, RoundScene, SummaryScene
from makeaface_models.expressions import Expression
from makeaface_models.scoring.hints import get_guided_hints
from makeaface_models.types import FaceStatus

_MIN_RELAXED_SCORE = 2.0  # An estimate of the calm score of a partly relaxed face.

Transition = tuple[RoundScene | PausedScene | SummaryScene, Effects]


def enter_phase(round_: Round, phase: Phase, now: float) -> RoundScene:
    visibility = FaceVisibility(last_frame_time=now, last_visible_time=now)
    return RoundScene(round_, phase, now, visibility)


def advance_phase(scene: RoundScene, now: float) -> RoundScene | SummaryScene:
    """Leave a phase that saves no attempt, because it is complete or its time is over."""
    round_ = scene.round
    match scene.phase:
        case IntroPhase() if not round_.activity.uses_camera:
            return present_cue(round_, now)
        case IntroPhase() | BaselinePhase():
            return enter_phase(round_, FramingPhase(), now)
        case FramingPhase() if not round_.is_baseline_complete:
            return enter_phase(round_, BaselinePhase(), now)
        case FramingPhase():
            return present_cue(round_, now)
        case StoryPhase():
            return _start_attempt(round_, now)
        case RelaxPhase():
            return _start_first_step(round_, now)
        case WarmupPhase():
            return _start_scoring(round_, now)
        case MovementPhase(hint=hint):
            return _start_movement(round_, get_guided_hints(round_.cue.target).index(hint) + 1, now)
        case ResultPhase():
            return _leave_result(scene, now)
        case QuestionPhase():
            return advance_cue(round_, now)
        case ClosingPhase(movement=(_, _), is_complete=False):
            return enter_phase(round_, ClosingPhase(movement=None), now)
        case ClosingPhase() | MirrorPhase():
            return enter_summary(round_, now)
        case ScoringPhase(is_awaiting_release=True):
            return _start_first_step(round_, now)
        case ScoringPhase():
            raise ValueError("a scoring phase must be left through end_try")
        case _:
            assert_never(scene.phase)


def present_cue(round_: Round, now: float) -> RoundScene:
    if round_.activity.uses_camera:
        round_ = replace(round_, is_played=True)
    if round_.activity.is_free_play:
        return enter_phase(round_, MirrorPhase(), now)
    if round_.cue.story:
        return enter_phase(round_, StoryPhase(), now)
    return _start_attempt(round_, now)


def advance_cue(
    round_: Round, now: float, *, is_face_visible: bool = True
) -> RoundScene | SummaryScene:
    if (map_position := round_.cue.map_position) is not None:
        round_ = replace(round_, profile=replace(round_.profile, map_position=map_position + 1))
    if round_.cue_index + 1 == len(round_.cues):
        return _leave_last_cue(round_, now)
    round_ = replace(round_, cue_index=round_.cue_index + 1, attempt_number=1)
    round_ = replace(round_, prompt_level=prompt_hierarchy.get_first_prompt_level(round_))
    needs_face = round_.activity.uses_camera and not (round_.is_timed or round_.is_framing_waived)
    if needs_face and not (round_.is_baseline_complete and is_face_visible):
        return enter_phase(round_, FramingPhase(), now)
    return present_cue(round_, now)


def save_attempt(
    scene: RoundScene, outcome: Outcome, *, is_accepted: bool = False
) -> tuple[Round, Effects]:
    round_ = scene.round
    record = attempt_scoring.build_attempt_record(scene, outcome, is_accepted=is_accepted)
    round_ = replace(
        round_,
        attempts=(*round_.attempts, record),
        decision_deadline=None,
        onset_filter=round_.onset_filter and round_.onset_filter.restart(),
    )
    if outcome == Outcome.SCORED and isinstance(scene.phase, MeasuringPhase):
        # After a warm-up, the movement is the relaxation.
        is_relaxed = (
            prompt_hierarchy.needs_warmup(round_) and (record.score or 0) >= _MIN_RELAXED_SCORE
        )
        has_moved = scene.phase.has_moved or is_relaxed or record.is_success
        round_ = replace(
            round_,
            has_moved=round_.has_moved or has_moved,
            is_last_attempt_motionless=not has_moved,
        )
    if record.is_passed and record.target != Expression.NEUTRAL:
        movement = (record.target, get_guided_hints(record.target)[-1])
        round_ = replace(round_, achieved_movement=round_.achieved_movement or movement)
    return round_, (SaveAttempt(record),)


def end_attempt(
    scene: RoundScene, outcome: Outcome, now: float, *, is_accepted: bool = False
) -> Transition:
    round_, effects = save_attempt(scene, outcome, is_accepted=is_accepted)
    return enter_phase(round_, ResultPhase(), now), effects


def end_round(scene: RoundScene, now: float) -> tuple[SummaryScene, Effects]:
    """End the round in any phase, saving the attempt in progress."""
    if not isinstance(scene.phase, ScoringPhase):
        return enter_summary(scene.round, now), ()
    round_, effects = save_attempt(scene, attempt_scoring.get_interrupted_outcome(scene))
    return enter_summary(round_, now), effects


def enter_summary(round_: Round, now: float) -> SummaryScene:
    """Award the sticker, and discard the data derived from the face."""
    sticker_count = round_.profile.sticker_count + round_.is_played
    round_ = replace(round_, profile=replace(round_.profile, sticker_count=sticker_count))
    round_ = replace(round_, resting_face=None, onset_filter=None, face=None, viewport=None)
    return SummaryScene(round_, now)


def is_cue_held(round_: Round) -> bool:
    """Return whether the face has shown one of the cue's expressions since the previous attempt."""
    return any(map(round_.is_expression_held, round_.cue.accepted_expressions))


def _start_attempt(round_: Round, now: float) -> RoundScene:
    if not round_.activity.uses_camera:
        return enter_phase(round_, QuestionPhase(), now)
    if time_limit_seconds := round_.activity.time_limit_seconds:
        end_time = round_.end_time or now + time_limit_seconds
        return _start_scoring(replace(round_, end_time=end_time), now)
    if is_cue_held(round_):
        return enter_phase(round_, RelaxPhase(), now)
    return _start_first_step(round_, now)


def _start_first_step(round_: Round, now: float) -> RoundScene:
    if prompt_hierarchy.needs_warmup(round_):
        return enter_phase(round_, WarmupPhase(), now)
    if round_.prompt_level != PromptLevel.GUIDED:
        return _start_scoring(round_, now)
    if is_cue_held(round_):
        return _start_scoring(round_, now, is_awaiting_release=True)
    return _start_movement(round_, 0, now)


def _start_movement(round_: Round, index: int, now: float) -> RoundScene:
    hints = get_guided_hints(round_.cue.target)
    if index == len(hints):
        return _start_scoring(round_, now)
    return enter_phase(round_, MovementPhase(hint=hints[index]), now)


def _start_scoring(round_: Round, now: float, *, is_awaiting_release: bool = False) -> RoundScene:
    peaks = tuple(map(ExpressionPeaks, round_.cue.accepted_expressions))
    phase = ScoringPhase(peaks=peaks, is_awaiting_release=is_awaiting_release)
    return enter_phase(round_, phase, now)


def _leave_result(scene: RoundScene, now: float) -> RoundScene | SummaryScene:
    round_ = scene.round
    if not round_.is_timed:
        round_ = replace(round_, decision_deadline=now + LATE_DECISION_SECONDS)
    if prompt_level := prompt_hierarchy.get_retry_prompt_level(round_):
        attempt_number = round_.attempt_number + 1
        round_ = replace(round_, attempt_number=attempt_number, prompt_level=prompt_level)
        return _start_attempt(round_, now)
    return advance_cue(round_, now, is_face_visible=scene.visibility.status == FaceStatus.OK)


def _leave_last_cue(round_: Round, now: float) -> RoundScene | SummaryScene:
    if not prompt_hierarchy.needs_closing_step(round_):
        return enter_summary(round_, now)
    round_ = replace(round_, decision_deadline=math.inf)
    movement = round_.achieved_movement
    if movement and round_.is_expression_held(movement[0]):
        movement = None
    return enter_phase(round_, ClosingPhase(movement=movement), now)
