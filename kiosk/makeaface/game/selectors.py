"""Values derived from the game state: camera demand, LED state and the next timer event."""

import math
from dataclasses import replace

from makeaface.game.machine import get_deadline
from makeaface.game.phases import BaselinePhase, MeasuringPhase, RelaxPhase, ResultPhase, StepPhase
from makeaface.game.round.actions import get_actions
from makeaface.game.state import GameState, MenuScene, PausedScene, RoundScene
from makeaface_firmware.controls import GAUGE_STEP_COUNT, Button, LedState
from makeaface_models.expressions import Expression
from makeaface_models.scoring.baseline import FaceBaseline

_HOLD_ANIMATION_INTERVAL_SECONDS = 0.05  # The OK button's label fills during a long press.


def is_camera_required(state: GameState) -> bool:
    if isinstance(state.scene, MenuScene):
        return state.scene.is_camera_required()
    return isinstance(state.scene, RoundScene) and state.scene.round.activity.uses_camera


def is_in_round(state: GameState) -> bool:
    """Return whether a round is running or paused."""
    return isinstance(state.scene, RoundScene | PausedScene)


def is_exposure_locked(state: GameState) -> bool:
    """Return whether the face is being measured, so that the exposure must not change."""
    scene = state.scene
    measured_phases = BaselinePhase | RelaxPhase | MeasuringPhase
    return isinstance(scene, RoundScene) and isinstance(scene.phase, measured_phases)


def get_baseline(state: GameState) -> FaceBaseline | None:
    """Return the baseline that the inference thread must subtract from its scores."""
    return state.scene.round.baseline if isinstance(state.scene, RoundScene) else None


def get_led_state(state: GameState) -> LedState:
    """Light both start buttons if a round can start, and during a round the one that started it.

    In a round without the camera, the buttons that can answer are lit.
    """
    scene = state.scene
    has_fault = bool(state.faults)
    if not isinstance(scene, RoundScene):
        is_ready = state.can_start_round and not is_in_round(state)
        leds = LedState(is_request_lit=is_ready, is_imitate_lit=is_ready, is_fault_lit=has_fault)
        if isinstance(scene, MenuScene):
            leds = scene.get_led_state(state) or leds
        return replace(leds, is_camera_lit=True) if is_camera_required(state) else leds
    if not scene.round.activity.uses_camera:
        actions = get_actions(scene, is_staff_mode=state.is_staff_mode)
        return LedState(
            is_request_lit=Button.REQUEST in actions,
            is_imitate_lit=Button.IMITATE in actions,
            is_fault_lit=has_fault,
        )
    start_button = scene.round.activity.start_button
    return LedState(
        is_request_lit=start_button == Button.REQUEST,
        is_imitate_lit=start_button == Button.IMITATE,
        is_camera_lit=True,
        is_fault_lit=has_fault,
        gauge_steps=_get_lit_step_count(scene),
    )


def get_next_tick_time(state: GameState, now: float) -> float:
    """Return when to send `Tick` and redraw if no other event occurs; infinity when idle."""
    if state.hold:
        return min(state.hold.due_time, now + _HOLD_ANIMATION_INTERVAL_SECONDS)
    return min(get_deadline(state), state.staff_access.unlock_end_time or math.inf)


def _get_lit_step_count(scene: RoundScene) -> int:
    round_ = scene.round
    if not round_.activity.has_feedback:
        return 0
    match scene.phase:
        case StepPhase(is_complete=True):
            return GAUGE_STEP_COUNT
        case MeasuringPhase(gauge=gauge):
            return gauge.lit_step_count
        case ResultPhase() if round_.attempts[-1].is_success:
            return GAUGE_STEP_COUNT
    return 0


def get_required_expressions(state: GameState) -> set[Expression]:
    """Return the expressions that the current round or any player's settings can ask for."""
    all_settings = [state.classroom.settings, *state.classroom.pupil_settings.values()]
    required = {expression for settings in all_settings for expression in settings.expressions}
    if isinstance(state.scene, RoundScene):
        required |= {cue.target for cue in state.scene.round.cues}
    return required
