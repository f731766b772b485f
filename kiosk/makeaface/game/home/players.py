"""Who plays the next round."""

from dataclasses import replace

from makeaface.domain.pupils import Pupil
from makeaface.game.pages.pupil_grid import get_grid_column_count, list_players
from makeaface.game.state import ButtonHold, GameState, IdleScene, PupilSelectionScene
from makeaface_firmware.controls import Button

ROW_REPEAT_SECONDS = 0.7  # Holding NEXT moves the pupil selection down one row per interval.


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


def show_selection(state: GameState, pupil: Pupil | None, now: float) -> GameState:
    """Select `pupil` on the grid of picture codes, in response to a press of NEXT."""
    scene = state.scene if isinstance(state.scene, PupilSelectionScene) else PupilSelectionScene()
    hold = ButtonHold(Button.NEXT, now + ROW_REPEAT_SECONDS)
    return replace(select_player(state, pupil), scene=scene, hold=hold)


def get_next_pupil(state: GameState) -> Pupil | None:
    """Return the pupil that NEXT selects. After a round, it is the successor of the last player."""
    pupils = state.classroom.pupils
    if state.selected_pupil or isinstance(state.scene, PupilSelectionScene):
        return _get_pupil_at_offset(state, 1)
    if state.previous_pupil in pupils[:-1]:
        return pupils[pupils.index(state.previous_pupil) + 1]
    return pupils[0] if pupils else None


def _get_pupil_at_offset(state: GameState, offset: int) -> Pupil | None:
    players = list_players(state)
    return players[(players.index(state.selected_pupil) + offset) % len(players)]


def select_next_row(state: GameState, hold: ButtonHold, now: float) -> GameState:
    """Move the selection down one row of the grid, while NEXT is held."""
    entry_count = len(state.classroom.pupils) + 1
    column_count = get_grid_column_count(entry_count)
    repeat_count = hold.repeat_count + 1
    if repeat_count * column_count >= entry_count:  # One cycle at most: the button may be stuck.
        return replace(state, hold=None)
    return replace(
        state,
        selected_pupil=_get_pupil_at_offset(state, column_count),
        hold=ButtonHold(hold.button, now + ROW_REPEAT_SECONDS, repeat_count),
    )
