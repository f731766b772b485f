"""The screen that ends a round: its results, its sticker, and what comes next in the plan."""

from makeaface.domain.face_rig import get_expression_rig
from makeaface.game.round_state import Round
from makeaface.game.state import GameState
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.widgets import scores
from makeaface.ui.widgets.plan import draw_plan_strip
from makeaface.ui.widgets.pupil_picker import draw_picture_code, format_display_name
from makeaface.ui.widgets.stickers import draw_latest_sticker
from makeaface_models.expressions import Expression

_TEXT_BOX = Box(356, 82, 424, 316)


def draw_summary_screen(canvas: Canvas, state: GameState, round_: Round) -> None:
    rig = get_expression_rig(Expression.HAPPY)
    canvas.draw_avatar(Box(28, 82, 280, 316), round_.companion_avatar, rig)
    if round_.is_played:
        draw_latest_sticker(canvas, Box(222, 290, 120, 120), round_.profile.sticker_count)
    picture_code = state.selected_pupil.code if state.selected_pupil else None
    draw_picture_code(canvas, Box(28, 10, 64, 64), picture_code)
    name = format_display_name(canvas, picture_code)
    canvas.draw_text(Box(102, 10, 230, 64), name, 26, alignment=0)
    draw_plan_strip(canvas, _TEXT_BOX._replace(y=18, height=52), state)
    has_results = bool(round_.attempts) and round_.activity.has_feedback
    text_box = _TEXT_BOX.get_band(0 if has_results else 66, 180)
    canvas.draw_text(text_box.get_band(0, 80), canvas.translator("finished.heading"), 58)
    text = canvas.translator("finished.text")
    canvas.draw_text(text_box.get_band(82, 92, 10), text, 26, is_bold=False)
    if round_.is_timed:
        scores.draw_points(canvas, _TEXT_BOX.get_band(190, 110), round_)
    elif has_results:
        scores.draw_best_attempts(canvas, _TEXT_BOX.get_band(190, 126), round_)
