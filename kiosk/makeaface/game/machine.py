"""The game's transition function, `step`, and the transitions between scenes."""

import math
from dataclasses import replace

from makeaface.domain.activities.definitions import ACTIVITIES, ACTIVITIES_BY_START_BUTTON, Activity
from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.domain.faults import Component, Fault
from makeaface.game.effects import AudioEffect, Effects, PlayVoicePrompt, StopAudio
from makeaface.game.events import (
    ButtonPressed,
    ButtonReleased,
    ClassroomLoaded,
    CustomStoriesLoaded,
    Event,
    FaultCleared,
    FaultRaised,
    FrameProcessed,
    StartRound,
    StopRound,
)
from makeaface.game.home import players, pupil_home
from makeaface.game.menu import navigation
from makeaface.game.menu.moved_card_page import create_question_page
from makeaface.game.pages.question_page import PendingAction
from makeaface.game.pages.staff_code_pages import lock_kiosk, open_staff_page
from makeaface.game.round import flow as round_flow
from makeaface.game.round import frames as round_frames
from makeaface.game.round import machine as round_machine
from makeaface.game.round import pause, timing
from makeaface.game.round.actions import STAFF_ACTIONS, Action, get_actions
from makeaface.game.round.voice_prompts import VoicePrompt, get_voice_prompt
from makeaface.game.state import (
    AvatarChoiceScene,
    ButtonHold,
    ChoiceScene,
    GameState,
    IdleScene,
    MenuScene,
    PausedScene,
    PupilSelectionScene,
    RoundScene,
    SceneTransition,
    StickerScene,
    SummaryScene,
)
from makeaface_firmware.controls import Button

MENU_HOLD_SECONDS = 2.0
SUMMARY_SECONDS = 20
_STUCK_BUTTON_SECONDS = 10  # A button that is down for longer does not block the menu.

StepResult = tuple[GameState, Effects]


def step(state: GameState, event: Event, now: float) -> StepResult:
    """Apply `event` and any due timeout; return the next state and the effects to execute.

    `now` is monotonic time in seconds. If nothing changes, the identical `state` is returned.
    """
    next_state = state
    if now >= (state.staff_access.unlock_end_time or math.inf):
        next_state = lock_kiosk(state)
    if state.hold and now >= state.hold.due_time:
        next_state = _handle_long_press(next_state, state.hold, now)
    was_menu_open = isinstance(next_state.scene, MenuScene)
    next_state, effects = _handle_event(next_state, event, now)
    if was_menu_open and isinstance(next_state.scene, MenuScene):
        result = navigation.handle_event(next_state, next_state.scene, event, now)
        next_state, menu_effects = _apply_scene_transition(result, now)
        effects += menu_effects
    if now >= get_deadline(next_state):
        next_state, timeout_effects = _handle_timeout(next_state, now)
        effects += timeout_effects
    voice_prompt = get_voice_prompt(next_state)
    if voice_prompt != get_voice_prompt(state):
        effects += (_create_audio_effect(voice_prompt),)
    return next_state, effects


def get_deadline(state: GameState) -> float:
    """Return the time at which the scene times out, or infinity if it does not."""
    match state.scene:
        case RoundScene() as scene:
            return timing.get_deadline(scene)
        case PausedScene() as scene:
            return pause.get_deadline(scene)
        case SummaryScene(round=round_, start_time=start_time) if not round_.settings.is_self_paced:
            return start_time + SUMMARY_SECONDS
        case MenuScene() as scene:
            return scene.get_deadline(state)
        case IdleScene() if state.selected_pupil is None and state.plan_progress is None:
            return math.inf
    return state.last_press_time + timing.INACTIVITY_TIMEOUT_SECONDS


def _create_audio_effect(voice_prompt: VoicePrompt | None) -> AudioEffect:
    if voice_prompt is None:
        return StopAudio()
    return PlayVoicePrompt(
        voice_prompt.voice_prompt_key, voice_prompt.volume_percent, voice_prompt.recording_path
    )


def _handle_event(state: GameState, event: Event, now: float) -> StepResult:
    scene = state.scene
    match event:
        case FrameProcessed() if isinstance(scene, RoundScene):
            return _apply_round_transition(state, round_frames.handle_frame(scene, event, now))
        case ButtonPressed(button):
            press_times = {**state.press_times, button: now}
            state = replace(state, last_press_time=now, press_times=press_times, hold=None)
            return _handle_press(state, button, now)
        case ButtonReleased(button):
            return _handle_release(state, button, now)
        case StartRound(activity_name) if not isinstance(scene, RoundScene | PausedScene):
            return _start_round(state, ACTIVITIES[activity_name], now), ()
        case StopRound():
            return _abort_round(state, now)
        case FaultRaised(component, message, cause) if component.severity.is_shown_in_game:
            return _handle_fault(state, component, Fault(message, cause), now)
        case FaultCleared(component) if component in state.faults:
            faults = {key: fault for key, fault in state.faults.items() if key != component}
            return replace(state, faults=faults), ()
        case ClassroomLoaded(classroom) if classroom != state.classroom:
            return _replace_classroom(state, classroom), ()
        case CustomStoriesLoaded(stories) if stories != state.custom_stories:
            return replace(state, custom_stories=stories), ()
    return state, ()


def _handle_press(state: GameState, button: Button, now: float) -> StepResult:
    match state.scene:
        case RoundScene() as scene:
            return _handle_round_press(state, scene, button, now)
        case PausedScene() as scene:
            return _apply_round_transition(state, pause.handle_press(scene, button, now))
        case ChoiceScene() | AvatarChoiceScene() | StickerScene() as scene:
            if button not in ACTIVITIES_BY_START_BUTTON:
                return _apply_scene_transition(pupil_home.handle_press(state, scene, button), now)
        case MenuScene():  # `step` passes every event to the open page.
            return state, ()
    return _handle_idle_press(state, button, now), ()


def _handle_round_press(
    state: GameState, scene: RoundScene, button: Button, now: float
) -> StepResult:
    is_staff_mode = state.is_staff_mode
    action = get_actions(scene, is_staff_mode=is_staff_mode).get(button)
    if action in (*STAFF_ACTIONS, Action.GUESS):
        state = replace(state, staff_access=state.staff_access.extend_unlock(now))
    transition = round_machine.handle_press(scene, button, now, is_staff_mode=is_staff_mode)
    return _apply_round_transition(state, transition)


def _handle_release(state: GameState, button: Button, now: float) -> StepResult:
    press_times = {key: time for key, time in state.press_times.items() if key != button}
    hold = state.hold
    if hold is None or hold.button != button:
        return replace(state, press_times=press_times), ()
    state = replace(state, press_times=press_times, hold=None)
    if not hold.opens_home or not isinstance(state.scene, IdleScene) or state.is_fault_screen_shown:
        return state, ()
    if players.is_player_unknown(state):
        return players.ask_for_player(state), ()
    return _apply_scene_transition(pupil_home.open_home(state), now)


def _handle_idle_press(state: GameState, button: Button, now: float) -> GameState:
    """Handle a press between rounds."""
    scene = state.scene
    if activity := ACTIVITIES_BY_START_BUTTON.get(button):
        return _start_round(state, activity, now)
    if button == Button.NEXT:
        pupil = players.get_next_pupil(state)
        if pupil and state.classroom.needs_staff:
            return _ask_staff(state, PendingAction(pupil), now)
        return players.show_selection(state, pupil, now)
    activity_name = scene.pending_activity_name if isinstance(scene, PupilSelectionScene) else None
    if button == Button.OK and activity_name:
        return _start_round(state, ACTIVITIES[activity_name], now)
    pressed_count = sum(now - time < _STUCK_BUTTON_SECONDS for time in state.press_times.values())
    if button == Button.OK and pressed_count == 1:
        opens_home = not isinstance(scene, PupilSelectionScene)
        hold = ButtonHold(button, now + MENU_HOLD_SECONDS, opens_home=opens_home)
        state = replace(state, hold=hold)
        if state.should_ask_staff and isinstance(scene, IdleScene):
            return open_staff_page(state, create_question_page(state), now)
    return replace(state, scene=IdleScene())


def _ask_staff(state: GameState, action: PendingAction, now: float) -> GameState:
    """The guest is selected meanwhile, and stays so if the question is cancelled."""
    state = replace(players.select_player(state, None), hold=None, last_press_time=now)
    return open_staff_page(state, create_question_page(state, action), now)


def _handle_long_press(state: GameState, hold: ButtonHold, now: float) -> GameState:
    """Open the menu for OK; for NEXT, move the pupil selection down one row."""
    if hold.button == Button.OK:
        return navigation.open_menu(replace(state, hold=None, last_press_time=now), now)
    return players.select_next_row(state, hold, now)


def _handle_timeout(state: GameState, now: float) -> StepResult:
    match state.scene:
        case RoundScene() as scene:
            return _apply_round_transition(state, round_machine.handle_timeout(scene, now))
        case PausedScene() as scene if now < scene.end_time:
            return replace(state, scene=replace(scene, is_ready=False, is_closing=True)), ()
        case PausedScene():
            return _abort_round(state, now)
        case MenuScene() as scene:
            return _apply_scene_transition(navigation.handle_timeout(state, scene, now), now)
        case SummaryScene(round=round_) if not round_.settings.is_self_paced:
            return replace(state, scene=IdleScene(), last_press_time=now), ()
    return replace(players.release_player(state), plan_progress=None), ()


def _handle_fault(state: GameState, component: Component, fault: Fault, now: float) -> StepResult:
    if state.faults.get(component) != fault:
        state = replace(state, faults={**state.faults, component: fault})
    uses_camera = isinstance(state.scene, RoundScene) and state.scene.round.activity.uses_camera
    if component.severity.aborts_round and uses_camera:
        return _abort_round(state, now)
    return state, ()


def _start_round(state: GameState, activity: Activity, now: float) -> GameState:
    if not state.can_start_round:
        return replace(state, scene=IdleScene())
    if players.is_player_unknown(state):
        return players.ask_for_player(state, activity.name)
    if state.selected_pupil and state.classroom.needs_staff:
        return _ask_staff(state, PendingAction(state.selected_pupil, activity.name), now)
    return replace(
        players.select_player(state, None),
        scene=round_machine.start_round(state, activity, now),
        previous_pupil=state.selected_pupil or state.previous_pupil,
        round_count=state.round_count + 1,
        hold=None,
    )


def _apply_round_transition(state: GameState, transition: round_flow.Transition) -> StepResult:
    """Enter the scene. On the summary the round's player is selected, and can play again."""
    scene, effects = transition
    if not isinstance(scene, SummaryScene):
        return replace(state, scene=scene), effects
    state, profile_effects = pupil_home.record_round(state, scene.round)
    pupil = scene.round.pupil if scene.round.pupil in state.classroom.pupils else None
    state = replace(state, scene=scene, selected_pupil=pupil, last_press_time=scene.start_time)
    return state, effects + profile_effects


def _apply_scene_transition(result: SceneTransition, now: float) -> StepResult:
    if result.activity_name:
        return _start_round(result.state, ACTIVITIES[result.activity_name], now), result.effects
    return result.state, result.effects


def _abort_round(state: GameState, now: float) -> StepResult:
    """End any running or paused round, saving the attempt in progress and skipping the summary."""
    scene = state.scene.round_scene if isinstance(state.scene, PausedScene) else state.scene
    if not isinstance(scene, RoundScene):
        return state, ()
    state, effects = _apply_round_transition(state, round_flow.end_round(scene, now))
    return players.release_player(state), effects


def _replace_classroom(state: GameState, classroom: ClassroomSnapshot) -> GameState:
    """Apply a new snapshot, dropping references to pupils that a command has erased."""
    selected_pupil = state.selected_pupil if state.selected_pupil in classroom.pupils else None
    scene = navigation.get_scene_for_classroom(state, classroom)
    if selected_pupil != state.selected_pupil and isinstance(scene, pupil_home.HomeScene):
        scene = IdleScene()
    return replace(state, classroom=classroom, selected_pupil=selected_pupil, scene=scene)
