"""The list of entries on a staff menu page."""

import math
from collections.abc import Sequence

from makeaface.art.illustrations import render_picture_code, render_symbol
from makeaface.game.state import MenuEntry
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.menu_text import format_text
from makeaface_models.expressions import EXPRESSIONS

_MIN_ROW_HEIGHT = 54
_MAX_ROW_HEIGHT = 76
_ROW_GAP = 7
_MAX_LIST_WIDTH = 680
_DESCRIPTION_HEIGHT = 50
_FONT_SIZE = 23
_SWITCH_ON_COLOR = "#2fae9b"
_SWITCH_OFF_COLOR = "#9496ad"


def draw_entry_grid(
    canvas: Canvas, box: Box, entries: Sequence[MenuEntry], selected_index: int
) -> None:
    """Draw all `entries` in two columns, in column-major order."""
    row_count = math.ceil(len(entries) / 2)
    row_height = min(box.height / row_count, 100)
    for index, entry in enumerate(entries):
        column, row = divmod(index, row_count)
        row_box = box.get_band(row * row_height, row_height - 9)
        cell = row_box.layout_row(2, (box.width - 12) / 2, 12)[column]
        _draw_entry(canvas, cell, entry, is_selected=index == selected_index)


def draw_entries(
    canvas: Canvas, box: Box, entries: Sequence[MenuEntry], selected_index: int
) -> None:
    """Draw one column that scrolls with the selection, above the selected entry's description."""
    if any(entry.description for entry in entries):
        box = box._replace(height=box.height - _DESCRIPTION_HEIGHT)
        if description := entries[selected_index].description:
            description_box = box.get_band(box.height - 2, _DESCRIPTION_HEIGHT + 6, 4)
            canvas.draw_caption(description_box, format_text(canvas.translator, description), 20)
    row_count = min(len(entries), max(int(box.height // _MIN_ROW_HEIGHT), 1))
    row_height = min(box.height / row_count, _MAX_ROW_HEIGHT)
    first_index = min(max(selected_index - row_count // 2, 0), len(entries) - row_count)
    box = box.get_column(min(box.width, _MAX_LIST_WIDTH))
    if row_count < len(entries):
        track = Box(box.x + box.width - 10, box.y, 10, row_count * row_height - _ROW_GAP)
        _draw_scroll_bar(canvas, track, first_index / len(entries), row_count / len(entries))
        box = box._replace(width=box.width - 18)
    for row, index in enumerate(range(first_index, first_index + row_count)):
        cell = box.get_band(row * row_height, row_height - _ROW_GAP)
        _draw_entry(canvas, cell, entries[index], is_selected=index == selected_index)


def _draw_scroll_bar(canvas: Canvas, track: Box, start: float, length: float) -> None:
    """`start` and `length` are fractions of the track."""
    canvas.draw_rounded_rect(track, palette.BORDER)
    thumb = track.get_band(track.height * start, track.height * length)
    canvas.draw_rounded_rect(thumb, palette.SECONDARY_TEXT)


def _draw_entry(canvas: Canvas, box: Box, entry: MenuEntry, is_selected: bool) -> None:
    text_color = palette.WHITE if is_selected else palette.TEXT
    canvas.draw_rounded_rect(box, palette.TEXT if is_selected else palette.WHITE, 16)
    label = format_text(canvas.translator, entry.label)
    icon_size = min(box.height - 8, 48)
    icon_box = Box(box.x + 12, box.y + (box.height - icon_size) / 2, icon_size, icon_size)
    if entry.pupil:
        canvas.draw_image(icon_box, render_picture_code, entry.pupil.code)
    elif entry.icon_name in EXPRESSIONS:
        canvas.draw_image(icon_box, render_symbol, entry.icon_name)
    elif entry.icon_name:
        canvas.draw_badge(icon_box, entry.icon_name, palette.TEAL)
    left = box.x + (icon_size + 24 if entry.pupil or entry.icon_name else 18)
    right = box.x + box.width - 16
    if isinstance(entry.value, bool):
        right -= 70
        _draw_switch(canvas, Box(right + 6, box.y + box.height / 2 - 17, 64, 34), entry.value)
    elif entry.value is not None:
        value_width = (right - left) * 0.48
        right -= value_width
        value = format_text(canvas.translator, entry.value)
        value_box = box._replace(x=right, width=value_width)
        canvas.draw_text(value_box, value, _FONT_SIZE, text_color, alignment=1)
    label_box = Box(left, box.y + 2, right - left, box.height - 4)
    is_bold = entry.value is None
    canvas.draw_text(label_box, label, _FONT_SIZE, text_color, is_bold=is_bold, alignment=0)


def _draw_switch(canvas: Canvas, box: Box, is_on: bool) -> None:
    canvas.draw_rounded_rect(box, _SWITCH_ON_COLOR if is_on else _SWITCH_OFF_COLOR)
    knob_left = box.x + (box.width - box.height) * is_on
    knob = Box(knob_left, box.y, box.height, box.height).add_inset(4)
    canvas.draw_rounded_rect(knob, palette.WHITE)
    if is_on:
        canvas.draw_icon(knob.add_inset(4), "ok", palette.TEAL)
