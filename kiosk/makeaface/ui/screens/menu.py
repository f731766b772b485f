"""The staff menu's screens."""

import math

from makeaface.domain.classroom import ClassroomSnapshot, LastRound
from makeaface.domain.pupils import Pupil
from makeaface.game.menu.activity_pages import ActivitiesPage, AssessmentWarningPage
from makeaface.game.menu.add_pupil_pages import AddPupilPage, PupilAddedPage
from makeaface.game.menu.last_round_pages import LastRoundPage
from makeaface.game.menu.main_page import MainPage
from makeaface.game.menu.navigation import get_entries, get_selected_index
from makeaface.game.menu.progress_pages import AssessmentResultsPage, ProgressPage, PupilFiguresPage
from makeaface.game.menu.pupil_pages import PupilListPage
from makeaface.game.pages.confirmation_page import HoldToConfirmPage
from makeaface.game.pages.date_page import DatePage, MonthPage
from makeaface.game.pages.pupil_grid import PupilGridPage
from makeaface.game.pages.staff_code_pages import StaffCodePage
from makeaface.game.setup.first_pages import CameraPage
from makeaface.game.setup.panel_pages import ButtonTestPage
from makeaface.game.staff_access import STAFF_CODE_LENGTH
from makeaface.game.state import GameState, MenuScene
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.menu_text import format_text
from makeaface.ui.screens.calendar import draw_calendar
from makeaface.ui.screens.menu_progress import draw_assessments, draw_progress
from makeaface.ui.screens.setup import draw_camera_page
from makeaface.ui.widgets import pupil_picker
from makeaface.ui.widgets.menu_entries import draw_entries, draw_entry_grid
from makeaface_models.types import Image

_TITLE_BOX = Box(24, 10, 450, 64)
_WIDE_TITLE_BOX = Box(24, 10, 752, 64)
_CONTENT_BOX = Box(20, 84, 760, 326)
_MESSAGE_CHARACTER_WIDTH = 13.5  # An estimate that allows for line breaks.
_MESSAGE_LINE_HEIGHT = 30
_MAX_MESSAGE_LINE_COUNT = 5
_LEFT_BOX = Box(20, 84, 300, 326)
_RIGHT_BOX = Box(340, 84, 440, 326)


def draw_menu_screen(
    canvas: Canvas, state: GameState, scene: MenuScene, camera_image: Image | None
) -> None:
    entries = get_entries(state, scene)
    selected_index = get_selected_index(state, scene)
    classroom = state.classroom
    message = scene.get_message(state)
    box = _CONTENT_BOX
    _draw_header(canvas, state, scene)
    match scene:
        case CameraPage():
            draw_camera_page(canvas, state, scene, camera_image)
            return
        case DatePage() if not message:
            draw_calendar(canvas, state, scene)
            return
        case ButtonTestPage() if message:
            _draw_message(canvas, box.get_band(90, 200), format_text(canvas.translator, message))
            return
        case PupilGridPage() if not message:
            pupils = [entry.pupil for entry in entries]
            cells = pupil_picker.draw_pupil_grid(canvas, pupils, selected_index)
            if isinstance(scene, PupilListPage):
                _draw_played_marks(canvas, classroom, cells)
            return
        case ProgressPage(progress=progress) if not message:
            if progress:
                draw_progress(canvas, progress, selected_index, scene.get_other_results())
            return
        case AssessmentResultsPage(progress=progress) if not message:
            if progress:
                draw_assessments(canvas, progress.assessments)
            return
        case PupilFiguresPage(progress=None):
            return
        case AddPupilPage() if picture_code := scene.get_picture_code(state):
            pupil_picker.draw_code_card(canvas, _LEFT_BOX, picture_code)
            box = _RIGHT_BOX
        case PupilAddedPage():
            pupil_picker.draw_code_card(canvas, _LEFT_BOX, scene.picture_code)
            box = _RIGHT_BOX
        case LastRoundPage() if classroom.last_round:
            _draw_last_round(canvas, classroom.last_round, classroom.pupils)
            box = _RIGHT_BOX.get_band(110, 216)
    if message:
        box = _draw_message(canvas, box, format_text(canvas.translator, message))
    if isinstance(scene, HoldToConfirmPage):
        _draw_hold_progress(canvas, box, scene)
    elif isinstance(scene, StaffCodePage):
        _draw_code_dots(canvas, box, len(scene.buttons))
    elif isinstance(scene, MainPage | MonthPage):
        draw_entry_grid(canvas, box, entries, selected_index)
    else:
        draw_entries(canvas, box, entries, selected_index)


def _draw_message(canvas: Canvas, box: Box, message: str) -> Box:
    """Draw `message` at the top of `box`, and return the remaining space."""
    line_count = math.ceil(len(message) * _MESSAGE_CHARACTER_WIDTH / box.width)
    height = min(line_count, _MAX_MESSAGE_LINE_COUNT) * _MESSAGE_LINE_HEIGHT
    canvas.draw_text(box.get_band(0, height, 10), message, 23, is_bold=False)
    return box.get_band(height + 14, box.height - height - 14)


def _draw_played_marks(canvas: Canvas, classroom: ClassroomSnapshot, cells: list[Box]) -> None:
    canvas.draw_badge(Box(200, 30, 26, 26), "ok", palette.TEAL)
    canvas.draw_caption(Box(232, 18, 240, 50), canvas.translator("menu.played"), 19, alignment=0)
    for pupil, cell in zip(classroom.pupils, cells, strict=True):
        if pupil.id in classroom.played_this_week:
            size = max(cell.width * 0.3, 22)
            badge = Box(cell.x + cell.width - size - 1, cell.y + 1, size, size)
            canvas.draw_badge(badge, "ok", palette.TEAL)


def _draw_code_dots(canvas: Canvas, box: Box, press_count: int) -> None:
    for index, dot in enumerate(box.get_band(50, 56).layout_row(STAFF_CODE_LENGTH, 56, 24)):
        canvas.draw_rounded_rect(dot, palette.TEXT, dot.width)
        if index >= press_count:
            canvas.draw_rounded_rect(dot.add_inset(4), palette.WHITE, dot.width)


def _draw_hold_progress(canvas: Canvas, box: Box, page: HoldToConfirmPage) -> None:
    canvas.draw_text(box.get_band(20, 44), canvas.translator("menu.hold_ok"), 24)
    track = box.get_band(80, 44, 100)
    canvas.draw_rounded_rect(track, palette.BORDER)
    if page.hold_start_time is not None:
        width = track.height + (track.width - track.height) * page.hold_fraction
        canvas.draw_rounded_rect(track._replace(width=width), palette.TEAL)


def _draw_header(canvas: Canvas, state: GameState, scene: MenuScene) -> None:
    shows_player = isinstance(scene, MainPage | ActivitiesPage | AssessmentWarningPage)
    has_pupil_header = shows_player or scene.pupil or isinstance(scene, PupilGridPage)
    title = format_text(canvas.translator, scene.get_title(state))
    title_box = _TITLE_BOX if has_pupil_header else _WIDE_TITLE_BOX
    if isinstance(scene, PupilListPage):  # A legend follows the title.
        title_box = title_box._replace(width=170)
    canvas.draw_text(title_box, title, 34, alignment=0)
    if shows_player or scene.pupil:
        pupil_picker.draw_pupil_header(canvas, scene.pupil or state.selected_pupil)


def _draw_last_round(canvas: Canvas, last_round: LastRound, pupils: tuple[Pupil, ...]) -> None:
    translator = canvas.translator
    picture_code = next((pupil.code for pupil in pupils if pupil.id == last_round.pupil_id), None)
    pupil_picker.draw_code_card(canvas, _LEFT_BOX, picture_code)
    activity_label = translator.written.get(f"activity.{last_round.activity}", last_round.activity)
    description = translator(
        "menu.round", activity=activity_label, attempts=last_round.attempt_count
    )
    canvas.draw_caption(_RIGHT_BOX.get_band(0, 50, 10), description, 26)
    status_text = translator("menu.undone" if last_round.is_undone else "menu.kept")
    canvas.draw_text(_RIGHT_BOX.get_band(50, 46), status_text, 30)
