"""The month on which staff select today's date."""

import calendar

from makeaface.game.pages.date_page import DatePage
from makeaface.game.state import GameState
from makeaface.game.text import Text
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.menu_text import format_text

_GRID_BOX = Box(20, 78, 490, 332)
_SIDE_BOX = Box(526, 84, 254, 326)
_HEADER_HEIGHT = 28
_MAX_WEEK_COUNT = 6
_WEEKDAY_LETTER_COUNT = 3


def draw_calendar(canvas: Canvas, state: GameState, page: DatePage) -> None:
    translator = canvas.translator
    last_date = state.classroom.last_used_date
    weekdays = translator("date.weekdays").split()
    cell_width = _GRID_BOX.width / len(weekdays)
    header_boxes = _GRID_BOX.get_band(0, _HEADER_HEIGHT).layout_row(len(weekdays), cell_width, 0)
    for box, name in zip(header_boxes, weekdays, strict=True):
        canvas.draw_caption(box, name[:_WEEKDAY_LETTER_COUNT], 19)
    row_height = (_GRID_BOX.height - _HEADER_HEIGHT) / _MAX_WEEK_COUNT
    for row, week in enumerate(calendar.Calendar().monthdatescalendar(*page.month.timetuple()[:2])):
        band = _GRID_BOX.get_band(_HEADER_HEIGHT + row * row_height, row_height)
        for box, date in zip(band.layout_row(len(week), cell_width, 0), week, strict=True):
            if date.month == page.month.month:
                is_selected = date == page.selected_date
                color = palette.BORDER if date == last_date else palette.WHITE
                canvas.draw_rounded_rect(
                    box.add_inset(3), palette.TEXT if is_selected else color, 12
                )
                text_color = palette.WHITE if is_selected else palette.TEXT
                canvas.draw_text(box.add_inset(3), str(date.day), 24, text_color)
    month_text = format_text(translator, Text("date.month", date=page.month))
    canvas.draw_text(_SIDE_BOX.get_band(0, 56), month_text, 30)
    card = _SIDE_BOX.get_band(66, 150)
    canvas.draw_rounded_rect(card, palette.WHITE)
    if page.selected_date:
        date_text = format_text(translator, Text("date.full", date=page.selected_date))
        canvas.draw_text(card.add_inset(14), date_text, 28)
    else:
        canvas.draw_caption(card.add_inset(14), translator("date.instruction"), 21)
    if last_date:
        last_text = format_text(translator, Text("date.last_used", date=last_date))
        canvas.draw_caption(_SIDE_BOX.get_band(228, 70), last_text, 19)
