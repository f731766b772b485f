"""What a player does between rounds: their plan, their choice of activity, avatar and stickers."""

from dataclasses import replace

from makeaface.domain.activities.definitions import PUPIL_ACTIVITIES
from makeaface.domain.avatars import AVATARS
from makeaface.domain.pupils import Pupil, PupilProfile
from makeaface.domain.store_commands import AwardSticker, UpdateProfile
from makeaface.game.effects import Effects
from makeaface.game.round_state import Round
from makeaface.game.state import (
    AvatarChoiceScene,
    ChoiceScene,
    GameState,
    IdleScene,
    PlanProgress,
    SceneTransition,
    StickerScene,
)
from makeaface_firmware.controls import Button

AVATARS_OPTION = "avatars"
STICKERS_OPTION = "stickers"
HomeScene = ChoiceScene | AvatarChoiceScene | StickerScene


def count_finished_plan_steps(state: GameState) -> int:
    """Return how many activities of their plan the selected player has finished in this sitting."""
    progress = state.plan_progress
    is_current = progress and progress.pupil == state.selected_pupil
    return progress.step_count if progress and is_current else 0


def get_planned_activity(state: GameState) -> str | None:
    """Return the name of the next activity in the selected player's plan, if any remains."""
    return next(iter(state.player_settings.plan[count_finished_plan_steps(state) :]), None)


def list_options(state: GameState) -> tuple[str, ...]:
    """Return the activities that the player may choose, then a pupil's avatar and stickers."""
    allowed_names = state.player_settings.allowed_activities
    options = tuple(name for name in PUPIL_ACTIVITIES if name in allowed_names)
    return (*options, AVATARS_OPTION, STICKERS_OPTION) if state.selected_pupil else options


def open_home(state: GameState) -> SceneTransition:
    """Handle a short press of OK: start the plan's next activity, or else offer the choice."""
    if activity_name := get_planned_activity(state):
        return SceneTransition(state, activity_name=activity_name)
    options = list_options(state)
    return SceneTransition(replace(state, scene=ChoiceScene(options) if options else IdleScene()))


def handle_press(state: GameState, scene: HomeScene, button: Button) -> SceneTransition:
    """NEXT moves the selection and OK activates it."""
    match scene, button:
        case ChoiceScene(options, index), Button.NEXT:
            next_scene = ChoiceScene(options, (index + 1) % len(options))
            return SceneTransition(replace(state, scene=next_scene))
        case ChoiceScene(options, index), Button.OK:
            return _activate_option(state, options[index])
        case AvatarChoiceScene(index), Button.NEXT:
            return SceneTransition(
                replace(state, scene=AvatarChoiceScene((index + 1) % len(AVATARS)))
            )
        case AvatarChoiceScene(index), Button.OK:
            profile = replace(state.player_profile, avatar=list(AVATARS)[index])
            pupil = state.selected_pupil
            state = replace(_show_profile(state, pupil, profile), scene=IdleScene())
            return SceneTransition(
                state, (UpdateProfile(pupil.id, profile.avatar),) if pupil else ()
            )
    return SceneTransition(replace(state, scene=IdleScene()))


def record_round(state: GameState, round_: Round) -> tuple[GameState, Effects]:
    """Save the sticker and the map position of a round that has ended, and advance the plan."""
    if not round_.is_played:
        return state, ()
    player_state = replace(state, selected_pupil=round_.pupil)
    step_count = count_finished_plan_steps(player_state)
    step_count += get_planned_activity(player_state) == round_.activity.name
    progress = PlanProgress(round_.pupil, step_count) if step_count else None
    state = replace(state, plan_progress=progress)
    effects: Effects = ()
    if pupil := round_.pupil:
        effects = (AwardSticker(pupil.id, round_.id),)
        if round_.profile.map_position != player_state.player_profile.map_position:
            effects += (UpdateProfile(pupil.id, map_position=round_.profile.map_position),)
    return _show_profile(state, pupil, round_.profile), effects


def _activate_option(state: GameState, option: str) -> SceneTransition:
    if option == AVATARS_OPTION:
        index = list(AVATARS).index(state.player_avatar)
        return SceneTransition(replace(state, scene=AvatarChoiceScene(index)))
    if option == STICKERS_OPTION:
        return SceneTransition(replace(state, scene=StickerScene()))
    return SceneTransition(state, activity_name=option)


def _show_profile(state: GameState, pupil: Pupil | None, profile: PupilProfile) -> GameState:
    """Apply `profile` without waiting for the store's snapshot. The guest's is never stored."""
    if pupil is None:
        return replace(state, guest_profile=profile)
    profiles = {**state.classroom.profiles, pupil.id: profile}
    return replace(state, classroom=replace(state.classroom, profiles=profiles))
