"""The map of chapters, with the pupil's position."""

from itertools import pairwise

from makeaface.art.illustrations import render_chapter_icon
from makeaface.domain.activities.story_map import CUSTOM_CHAPTER_ID
from makeaface.game.round_state import Round
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas

_ICON_SIZE = 92
_ROW_OFFSET = 128  # Of every second chapter.
_PATH_DOT_FRACTIONS = (0.4, 0.5, 0.6)
_MAX_SCENE_DOT_COUNT = 6


def draw_story_map(canvas: Canvas, box: Box, round_: Round) -> None:
    """Draw the chapters on a winding path. Below each, a dot for every scene shows the progress."""
    position = round_.cue.map_position or 0
    positions_by_chapter: dict[str, list[int]] = {}
    for stop in round_.map_stops:
        positions_by_chapter.setdefault(stop.chapter_id, []).append(stop.position)
    canvas.draw_rounded_rect(box, palette.MINT)
    chapter_count = len(positions_by_chapter)
    stride = min(150, (box.width - 160) / max(chapter_count - 1, 1))
    cells = box.get_band(28, _ICON_SIZE).layout_row(chapter_count, _ICON_SIZE, stride - _ICON_SIZE)
    cells = [cell._replace(y=cell.y + index % 2 * _ROW_OFFSET) for index, cell in enumerate(cells)]
    for start_cell, end_cell in pairwise(cells):
        _draw_path(canvas, start_cell, end_cell)
    for cell, (chapter_id, positions) in zip(cells, positions_by_chapter.items(), strict=True):
        _draw_chapter(canvas, cell, chapter_id, positions, position)


def _draw_path(canvas: Canvas, start_cell: Box, end_cell: Box) -> None:
    dot = start_cell.get_square(8)
    for fraction in _PATH_DOT_FRACTIONS:
        x = dot.x + (end_cell.x - start_cell.x) * fraction
        y = dot.y + (end_cell.y - start_cell.y) * fraction
        canvas.draw_rounded_rect(dot._replace(x=x, y=y), palette.TEAL)


def _draw_chapter(
    canvas: Canvas, cell: Box, chapter_id: str, positions: list[int], current_position: int
) -> None:
    is_custom = chapter_id == CUSTOM_CHAPTER_ID
    if current_position in positions:
        canvas.draw_rounded_rect(cell.add_inset(-10), palette.TEXT, 30)
        canvas.draw_rounded_rect(cell.add_inset(-3), palette.WHITE, 23)
    if is_custom:
        canvas.draw_rounded_rect(cell, palette.BUTTER, 20)
        canvas.draw_icon(cell.add_inset(18), "book", palette.TEAL)
    else:
        canvas.draw_image(cell, render_chapter_icon, chapter_id)
    if positions[-1] < current_position:
        canvas.draw_badge(Box(cell.x + 64, cell.y + 62, 32, 32), "ok", palette.TEAL)
    if current_position in positions:
        label = canvas.translator("screen.own_stories" if is_custom else f"chapter.{chapter_id}")
        label_box = cell.get_band(_ICON_SIZE + 13, 26, -18)
        canvas.draw_rounded_rect(label_box, palette.WHITE)
        canvas.draw_text(label_box.add_inset(6, 0), label, 19)
        scene_positions = positions if len(positions) <= _MAX_SCENE_DOT_COUNT else []
        dots = cell.get_band(_ICON_SIZE + 44, 14).layout_row(len(scene_positions), 14, 4)
        for dot, position in zip(dots, scene_positions, strict=True):
            canvas.draw_rounded_rect(dot, palette.TEAL)
            if position >= current_position:
                canvas.draw_rounded_rect(dot.add_inset(3), palette.WHITE)
