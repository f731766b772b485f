"""Activity pictures, and the picture schedule of a plan."""

from itertools import cycle

from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.game.home.pupil_home import count_finished_plan_steps
from makeaface.game.state import GameState
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas

_ACTIVITY_COLORS = dict(zip(ACTIVITIES, cycle(palette.ACTIVITY_COLORS)))


def draw_activity_badge(canvas: Canvas, box: Box, activity_name: str) -> None:
    canvas.draw_badge(box, ACTIVITIES[activity_name].icon_name, _ACTIVITY_COLORS[activity_name])


def draw_tile(canvas: Canvas, box: Box, is_selected: bool, radius: float = 24) -> None:
    """Draw a card. The selected one has a thick outline."""
    if is_selected:
        canvas.draw_rounded_rect(box.add_inset(-5), palette.TEXT, radius + 5)
    canvas.draw_rounded_rect(box, palette.BUTTER if is_selected else palette.WHITE, radius)


def draw_plan(canvas: Canvas, box: Box, state: GameState) -> None:
    """Draw the activities in order: finished ones have a check mark, the next an outline."""
    plan = state.player_settings.plan
    finished_count = count_finished_plan_steps(state)
    for index, tile in enumerate(box.layout_row(len(plan), 124, 28)):
        draw_tile(canvas, tile, index == finished_count)
        draw_activity_badge(canvas, tile.get_square(92, 24), plan[index])
        label = canvas.translator(f"activity.{plan[index]}")
        canvas.draw_text(tile.get_band(130, 60, 6), label, 21)
        if index:
            chevron_box = Box(tile.x - 23, tile.y + 62, 18, 18)
            canvas.draw_icon(chevron_box, "chevron", palette.SECONDARY_TEXT)
        if index < finished_count:
            _draw_check_mark(canvas, Box(tile.x + 78, tile.y + 84, 40, 40))


def draw_plan_strip(canvas: Canvas, box: Box, state: GameState) -> None:
    """Draw the plan as a row of small pictures."""
    plan = state.player_settings.plan
    finished_count = count_finished_plan_steps(state)
    for index, tile in enumerate(box.layout_row(len(plan), box.height, 20)):
        draw_tile(canvas, tile, index == finished_count, 14)
        draw_activity_badge(canvas, tile.add_inset(5), plan[index])
        if index < finished_count:
            _draw_check_mark(canvas, Box(tile.x + box.height - 16, tile.y + 28, 24, 24))


def _draw_check_mark(canvas: Canvas, box: Box) -> None:
    canvas.draw_rounded_rect(box.add_inset(-3), palette.WHITE, box.width)
    canvas.draw_badge(box, "ok", palette.TEAL)
