"""Who plays the next round."""

from dataclasses import replace

from makeaface.domain.pupils import Pupil
from makeaface.game.state import GameState, IdleScene, PupilSelectionScene


def select_player(state: GameState, pupil: Pupil | None) -> GameState:
    """Select `pupil`, or the guest if it is None."""
    return replace(state, selected_pupil=pupil, unconfirmed_pupil=None)


def release_player(state: GameState) -> GameState:
    """Go to the idle screen, unsure whether the selected pupil is still at the kiosk."""
    pupil = state.selected_pupil or state.unconfirmed_pupil
    return replace(state, scene=IdleScene(), selected_pupil=None, unconfirmed_pupil=pupil)


def is_player_unknown(state: GameState) -> bool:
    """Return whether to ask who is playing. Until staff answer, only the guest can be."""
    return state.unconfirmed_pupil in state.classroom.pupils and not state.classroom.needs_staff


def ask_for_player(state: GameState, activity_name: str | None = None) -> GameState:
    """Open the pupil selection at the unconfirmed pupil. OK then starts `activity_name`."""
    state = select_player(state, state.unconfirmed_pupil)
    return replace(state, scene=PupilSelectionScene(activity_name))


def get_next_pupil(state: GameState) -> Pupil | None:
    """Return the pupil that NEXT selects. After a round, it is the successor of the last player."""
    pupils = state.classroom.pupils
    if state.selected_pupil or isinstance(state.scene, PupilSelectionScene):
        return get_pupil_at_offset(state, 1)
    if state.previous_pupil in pupils[:-1]:
        return pupils[pupils.index(state.previous_pupil) + 1]
    return pupils[0] if pupils else None


def get_pupil_at_offset(state: GameState, offset: int) -> Pupil | None:
    players = (None, *state.classroom.pupils)
    return players[(players.index(state.selected_pupil) + offset) % len(players)]
