"""Picture code widgets. A picture code or pupil of None denotes the guest."""

import math
from collections.abc import Sequence

from makeaface.art.illustrations import render_picture_code
from makeaface.domain.pupils import Pupil
from makeaface.game.pages.pupil_grid import get_grid_column_count
from makeaface.locales.picture_codes import format_picture_code
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas

_GRID_BOX = Box(20, 84, 760, 326)


def get_picture_code(pupil: Pupil | None) -> str | None:
    return pupil.code if pupil else None


def format_display_name(canvas: Canvas, picture_code: str | None) -> str:
    if picture_code is None:
        return canvas.translator("screen.guest")
    return format_picture_code(picture_code, canvas.translator.language)


def draw_picture_code(canvas: Canvas, box: Box, picture_code: str | None) -> None:
    if picture_code:
        canvas.draw_image(box, render_picture_code, picture_code)
    else:
        canvas.draw_rounded_rect(box.add_inset(box.width * 0.04), palette.BORDER, box.width)
        canvas.draw_icon(box.add_inset(box.width * 0.22), "person", palette.SECONDARY_TEXT)


def draw_code_card(canvas: Canvas, box: Box, picture_code: str | None) -> None:
    """Draw a white card with the picture code above its name."""
    canvas.draw_rounded_rect(box, palette.WHITE)
    image_size = min(box.width - 40, box.height - 84)
    draw_picture_code(canvas, box.get_square(image_size, 18), picture_code)
    name = format_display_name(canvas, picture_code)
    canvas.draw_text(box.get_band(box.height - 62, 50, 10), name, 32)


def draw_pupil_header(canvas: Canvas, pupil: Pupil | None) -> None:
    """Draw the pupil's picture code and name in the top right corner."""
    picture_code = get_picture_code(pupil)
    draw_picture_code(canvas, Box(716, 10, 64, 64), picture_code)
    name = format_display_name(canvas, picture_code)
    canvas.draw_text(Box(476, 10, 230, 64), name, 26, alignment=1)


def draw_pupil_grid(
    canvas: Canvas, pupils: Sequence[Pupil | None], selected_index: int
) -> list[Box]:
    """Draw a grid of picture codes. The selected one is outlined and repeated in the header.

    Returns the cell of each pupil.
    """
    draw_pupil_header(canvas, pupils[selected_index])
    column_count = get_grid_column_count(len(pupils))
    row_count = math.ceil(len(pupils) / column_count)
    cell_size = min(_GRID_BOX.width / column_count, _GRID_BOX.height / row_count)
    top = (_GRID_BOX.height - row_count * cell_size) / 2
    cells = []
    for index, pupil in enumerate(pupils):
        row, column = divmod(index, column_count)
        row_box = _GRID_BOX.get_band(top + row * cell_size, cell_size)
        cell = row_box.layout_row(min(column_count, len(pupils)), cell_size, 0)[column]
        cells.append(cell)
        if index == selected_index:
            canvas.draw_rounded_rect(cell, palette.TEXT, cell_size * 0.22)
        fill_color = palette.BUTTER if index == selected_index else palette.WHITE
        canvas.draw_rounded_rect(cell.add_inset(cell_size * 0.05), fill_color, cell_size * 0.17)
        draw_picture_code(canvas, cell.add_inset(cell_size * 0.12), get_picture_code(pupil))
    return cells
