"""Pages whose entries are a grid of picture codes."""

from dataclasses import dataclass

from makeaface.domain.pupils import Pupil
from makeaface.game.state import GameState, MenuScene

_GRID_SIZES = ((5, 2), (7, 3), (9, 4))  # (column_count, row_count), by ascending capacity.
_MAX_COLUMN_COUNT = 13


@dataclass(frozen=True, kw_only=True)
class PupilGridPage(MenuScene):
    """Base class: each entry is displayed as the picture code of its `pupil`."""


def get_grid_column_count(entry_count: int) -> int:
    """Return the width of the smallest picture code grid that holds `entry_count` entries."""
    for column_count, row_count in _GRID_SIZES:
        if entry_count <= column_count * row_count:
            return column_count
    return _MAX_COLUMN_COUNT


def list_players(state: GameState) -> tuple[Pupil | None, ...]:
    return (None, *state.classroom.pupils)
