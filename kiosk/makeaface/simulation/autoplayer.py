"""Scripted players: the face that a simulated pupil makes, and the buttons that are pressed."""

from dataclasses import replace
from enum import StrEnum

from makeaface.domain.face_rig import NEUTRAL_RIG, FaceRig, get_expression_rig, get_movement_rig
from makeaface.domain.records import PromptLevel
from makeaface.game.phases import (
    ClosingPhase,
    MeasuringPhase,
    MirrorPhase,
    MovementPhase,
    QuestionPhase,
    ScoringPhase,
    WarmupPhase,
)
from makeaface.game.round import attempt_scoring, timing
from makeaface.game.round.actions import ANSWER_BUTTONS
from makeaface.game.round_state import Round
from makeaface.game.state import GameState, RoundScene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import EXPRESSIONS, Expression

_CHARADES_GUESS_SECONDS = 4.0
_MIRROR_SECONDS_PER_EXPRESSION = 1.5
_ANSWER_SECONDS = 3.0
_SELF_PACED_SECONDS = 10.0
_FAINT_INTENSITY = 0.4


class PupilBehavior(StrEnum):
    SKILLED = "skilled"
    LEARNER = "learner"  # Makes another face for one cue, until guided help arrives.
    FAINT = "faint"
    BROWS_ONLY = "brows-only"
    MOTIONLESS = "motionless"
    GRINNING = "grinning"


def get_scripted_expression(state: GameState, now: float) -> Expression:
    """Return what is asked for, after half the reaction time; in free play, cycle through all."""
    scene = state.scene
    if not isinstance(scene, RoundScene):
        return Expression.NEUTRAL
    phase_seconds = now - scene.start_time
    match scene.phase:
        case MirrorPhase():
            index = int(phase_seconds / _MIRROR_SECONDS_PER_EXPRESSION)
            return EXPRESSIONS[index % len(EXPRESSIONS)]
        case MeasuringPhase() if phase_seconds < timing.get_reaction_seconds(scene) / 2:
            return Expression.NEUTRAL
        case WarmupPhase():
            return Expression.SURPRISED
        case ClosingPhase(movement=movement):
            return movement[0] if movement else Expression.NEUTRAL
        case MeasuringPhase():
            return scene.round.cue.target
    return Expression.NEUTRAL


def get_scripted_rig(state: GameState, now: float, behavior: PupilBehavior) -> FaceRig:
    """Return the pose of a pupil with `behavior`."""
    expression = get_scripted_expression(state, now)
    rig = get_expression_rig(expression)
    if isinstance(scene := state.scene, RoundScene) and expression != Expression.NEUTRAL:
        if isinstance(scene.phase, MovementPhase):
            rig = get_movement_rig(scene.phase.hint)
        elif behavior == PupilBehavior.LEARNER and _is_still_learning(scene.round):
            is_happy = expression == Expression.HAPPY
            rig = get_expression_rig(Expression.SAD if is_happy else Expression.HAPPY)
    match behavior:
        case PupilBehavior.FAINT:
            return NEUTRAL_RIG.interpolate_to(rig, _FAINT_INTENSITY)
        case PupilBehavior.BROWS_ONLY:
            return replace(
                NEUTRAL_RIG,
                brows_up=rig.brows_up,
                inner_brows_up=rig.inner_brows_up,
                frown=rig.frown,
            )
        case PupilBehavior.MOTIONLESS:
            return NEUTRAL_RIG
        case PupilBehavior.GRINNING:
            return get_expression_rig(Expression.HAPPY)
    return rig


def get_scripted_button(state: GameState, now: float) -> Button | None:
    """Return the button to press at `now` in a phase that ends only on a button press."""
    scene = state.scene
    if not isinstance(scene, RoundScene):
        return None
    round_ = scene.round
    phase_seconds = now - scene.start_time
    match scene.phase:
        case ScoringPhase() as phase if round_.is_timed:
            if phase_seconds >= _CHARADES_GUESS_SECONDS:
                return Button.OK if attempt_scoring.is_pass_reached(scene, phase) else Button.NEXT
        case MirrorPhase():
            if phase_seconds >= _MIRROR_SECONDS_PER_EXPRESSION * len(EXPRESSIONS):
                return Button.OK
        case QuestionPhase(is_solved=False) if phase_seconds >= _ANSWER_SECONDS:
            return ANSWER_BUTTONS[round_.cue.options.index(round_.cue.target)]
        case _ if round_.is_self_paced and phase_seconds >= _SELF_PACED_SECONDS:
            return Button.NEXT
    return None


def _is_still_learning(round_: Round) -> bool:
    """Return whether this is the first cue other than calm, and guided help has yet to come."""
    if not round_.activity.has_prompt_hierarchy or round_.prompt_level == PromptLevel.GUIDED:
        return False
    targets = [cue.target for cue in round_.cues[: round_.cue_index + 1]]
    is_posed = [target != Expression.NEUTRAL for target in targets]
    return is_posed[-1] and sum(is_posed) == 1
