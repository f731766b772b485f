"""The idle, fault and pupil selection screens."""

from makeaface.domain.avatars import AVATARS
from makeaface.domain.face_rig import get_expression_rig
from makeaface.domain.settings import Theme
from makeaface.game.pages.pupil_grid import list_players
from makeaface.game.state import GameState
from makeaface.ui import palette
from makeaface.ui.canvas import STAGE_WIDTH, Box, Canvas
from makeaface.ui.widgets.plan import draw_plan
from makeaface.ui.widgets.pupil_picker import (
    draw_code_card,
    draw_picture_code,
    draw_pupil_grid,
    get_picture_code,
)
from makeaface.ui.widgets.stickers import draw_sticker_card
from makeaface_models.expressions import Expression

_CONTENT_BOX = Box(0, 0, STAGE_WIDTH, 420)
_SUBTITLE_BOX = _CONTENT_BOX.get_band(102, 36, 20)
_NOTICE_BOX = _CONTENT_BOX.get_band(392, 24, 20)
_IDLE_EXPRESSIONS = (Expression.HAPPY, Expression.SURPRISED, Expression.HAPPY, Expression.SAD)


def draw_idle_screen(canvas: Canvas, state: GameState) -> None:
    canvas.draw_text(_CONTENT_BOX.get_band(12, 92), canvas.translator("screen.title"), 68)
    if canvas.theme == Theme.PLAYFUL:
        for x, y, size in ((132, 44, 40), (104, 26, 22), (628, 28, 40), (674, 62, 22)):
            canvas.draw_icon(Box(x, y, size, size), "gold_star")
    _draw_idle_content(canvas, state)
    if state.should_ask_staff and state.primary_fault:  # The fault notice occupies the bottom line.
        _draw_question_banner(canvas, state, _SUBTITLE_BOX.y + 4)
    else:
        canvas.draw_caption(_SUBTITLE_BOX, canvas.translator("screen.welcome"), 23)
    if state.primary_fault:
        canvas.draw_caption(_NOTICE_BOX, canvas.translator(f"fault.{state.primary_fault}"), 16)
    elif state.should_ask_staff:
        _draw_question_banner(canvas, state, _NOTICE_BOX.y - 6)
    elif state.classroom.is_store_recovered:
        canvas.draw_caption(_NOTICE_BOX, canvas.translator("recovery.notice"), 16)
    elif state.classroom.pupils and not state.classroom.preferences.staff_code_hash:
        canvas.draw_caption(_NOTICE_BOX, canvas.translator("staff_code.notice"), 16)
    elif state.classroom.expiring_assessments:
        canvas.draw_caption(_NOTICE_BOX, canvas.translator("expiry.notice"), 16)


def _draw_question_banner(canvas: Canvas, state: GameState, top: float) -> None:
    banner = _CONTENT_BOX.get_band(top, 32, 130)
    canvas.draw_rounded_rect(banner, palette.WHITE)
    key, icon_name = "screen.ask_date", "calendar"
    if state.classroom.has_card_moved:
        key, icon_name = "moved.notice", "person"
    elif state.classroom.is_date_overdue:
        key = "screen.date_overdue"
    canvas.draw_badge(Box(banner.x + 3, banner.y + 3, 26, 26), icon_name, palette.TEAL)
    canvas.draw_text(banner.add_inset(36, 2), canvas.translator(key), 20)


def _draw_idle_content(canvas: Canvas, state: GameState) -> None:
    """Draw the player's plan, or the selected pupil with their belongings, or all avatars."""
    pupil = state.selected_pupil
    if state.player_settings.plan:
        draw_code_card(canvas, Box(16, 160, 170, 204), get_picture_code(pupil))
        draw_plan(canvas, Box(200, 160, 590, 204), state)
    elif pupil:
        draw_code_card(canvas, Box(280, 146, 240, 244), pupil.code)
        rig = get_expression_rig(Expression.HAPPY)
        canvas.draw_still_avatar(Box(78, 166, 178, 204), state.player_avatar, rig)
        draw_sticker_card(canvas, Box(544, 166, 178, 204), state.player_profile.sticker_count)
    else:
        boxes = _CONTENT_BOX.get_band(160, 204).layout_row(len(AVATARS), 178, 14)
        for index, (box, avatar_name) in enumerate(zip(boxes, AVATARS, strict=True)):
            tile = box._replace(y=box.y + index % 2 * 14)
            canvas.draw_still_avatar(
                tile, avatar_name, get_expression_rig(_IDLE_EXPRESSIONS[index])
            )


def draw_fault_screen(canvas: Canvas, state: GameState) -> None:
    component = state.primary_fault
    assert component
    card = Box(60, 30, 680, 364)
    canvas.draw_rounded_rect(card, palette.WHITE)
    canvas.draw_badge(card.get_square(84, 22), "wrench", palette.BLUE)
    canvas.draw_text(card.get_band(112, 56, 24), canvas.translator("fault.title"), 36)
    advice = canvas.translator(f"fault.{component}")
    canvas.draw_text(card.get_band(170, 104, 36), advice, 24, is_bold=False)
    cause = canvas.translator(f"fault_cause.{state.faults[component].cause}")
    canvas.draw_caption(card.get_band(284, 66, 30), cause, 18)
    if state.selected_pupil:
        draw_picture_code(canvas, Box(76, 46, 84, 84), state.selected_pupil.code)


def draw_pupil_selection_screen(canvas: Canvas, state: GameState) -> None:
    players = list_players(state)
    canvas.draw_text(Box(24, 10, 450, 64), canvas.translator("screen.who"), 36, alignment=0)
    draw_pupil_grid(canvas, players, players.index(state.selected_pupil))
    if not state.classroom.pupils:
        caption = canvas.translator("screen.no_pupils")
        canvas.draw_caption(_CONTENT_BOX.get_band(346, 50, 20), caption)
