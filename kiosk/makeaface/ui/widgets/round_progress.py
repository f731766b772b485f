"""Widgets for a round's schedule and progress. They never show more help than is due."""

import math

from makeaface.art.illustrations import render_symbol
from makeaface.domain.activities.cues import Cue
from makeaface.domain.records import PromptLevel
from makeaface.game.round_state import Round
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.widgets.scores import MAX_TILE_COUNT, draw_points


def has_tiles(round_: Round) -> bool:
    """Return whether the round is short enough for a tile per cue."""
    return 0 < len(round_.cues) <= MAX_TILE_COUNT


def draw_schedule_tiles(canvas: Canvas, box: Box, round_: Round) -> None:
    """Draw all cues from left to right."""
    tiles = box.layout_row(len(round_.cues), 138, 32)
    for index, (tile, cue) in enumerate(zip(tiles, round_.cues, strict=True)):
        is_question = bool(cue.options)
        if _is_symbol_visible(round_, cue):
            canvas.draw_rounded_rect(tile, palette.EXPRESSION_BACKGROUNDS[cue.target])
            canvas.draw_image(tile.get_square(112, 16), render_symbol, cue.target)
        else:
            canvas.draw_rounded_rect(tile, palette.WHITE)
            icon_name = "search" if is_question else "speech"
            canvas.draw_icon(tile.get_square(88, 30), icon_name, palette.BLUE)
        label = str(index + 1) if is_question else canvas.translator(f"word.{cue.target}")
        canvas.draw_text(tile.get_band(134, 44, 6), label, 26)
        if index:
            chevron_box = Box(tile.x - 27, tile.y + 80, 22, 22)
            canvas.draw_icon(chevron_box, "chevron", palette.SECONDARY_TEXT)


def draw_progress_sidebar(canvas: Canvas, box: Box, round_: Round, now: float) -> None:
    """Draw the round's progress. A check mark denotes a finished cue, whatever its result."""
    if time_limit_seconds := round_.activity.time_limit_seconds:
        remaining_seconds = time_limit_seconds if round_.end_time is None else round_.end_time - now
        _draw_time_bar(canvas, box.get_band(4, 144), remaining_seconds / time_limit_seconds)
        draw_points(canvas, box.get_band(152, 96), round_)
    elif has_tiles(round_):
        for index, cue in enumerate(round_.cues):
            tile = box.get_square(60, index * 62)
            if index == round_.cue_index:
                canvas.draw_rounded_rect(tile, palette.TEXT, 18)
            canvas.draw_rounded_rect(tile.add_inset(3), palette.WHITE, 15)
            if _is_symbol_visible(round_, cue):
                canvas.draw_image(tile.add_inset(7), render_symbol, cue.target)
            else:
                canvas.draw_text(tile.add_inset(18, 10), str(index + 1), 28)
            if index < round_.cue_index:
                canvas.draw_badge(Box(tile.x + 42, tile.y + 32, 26, 26), "ok", palette.TEAL)
    else:
        draw_progress_dots(canvas, box.get_band(30, 200), round_, column_count=4, cell_size=28)


def draw_progress_dots(
    canvas: Canvas, box: Box, round_: Round, column_count: int, cell_size: float
) -> None:
    """Draw a grid with one dot per cue."""
    for index in range(len(round_.cues)):
        row, column = divmod(index, column_count)
        cells = box.get_band(row * cell_size, cell_size).layout_row(column_count, cell_size, 0)
        dot = cells[column].add_inset(cell_size * 0.08)
        if index < round_.cue_index:
            canvas.draw_badge(dot, "ok", palette.TEAL)
        else:
            outline_color = palette.TEXT if index == round_.cue_index else palette.BORDER
            canvas.draw_rounded_rect(dot, outline_color, cell_size)
            canvas.draw_rounded_rect(dot.add_inset(cell_size * 0.12), palette.WHITE, cell_size)


def _is_symbol_visible(round_: Round, cue: Cue) -> bool:
    """Return whether every attempt at `cue` has the symbol or more, so that it reveals nothing."""
    if cue.story or cue.options:
        return False
    return cue.avatar is not None or round_.settings.prompt_level != PromptLevel.INDEPENDENT


def _draw_time_bar(canvas: Canvas, box: Box, remaining_fraction: float) -> None:
    """Draw a bar that sinks smoothly, with no numbers and no change of color."""
    canvas.draw_icon(box.get_square(28, 0), "hourglass", palette.SECONDARY_TEXT)
    track = box.get_band(32, box.height - 32).get_column(36)
    canvas.draw_rounded_rect(track, palette.WHITE, 12)
    inner = track.add_inset(4)
    height = math.ceil(inner.height * min(max(remaining_fraction, 0), 1))
    canvas.draw_rounded_rect(inner.get_band(inner.height - height, height), palette.BLUE, 8)
