"""The layout and the cards that the screens of a round share."""

from makeaface.art.animation import apply_blink
from makeaface.domain.face_rig import FaceRig
from makeaface.game.round_state import Round
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas

CONTENT_BOX = Box(140, 92, 648, 316)
CARD_WIDTH = 280
CARD_GAP = 24


def draw_companion(
    canvas: Canvas, box: Box, round_: Round, rig: FaceRig, elapsed_seconds: float
) -> None:
    """Draw the round's avatar, which blinks unless motion is disabled."""
    if round_.settings.is_motion_enabled:
        rig = apply_blink(rig, elapsed_seconds)
    canvas.draw_avatar(box, round_.companion_avatar, rig)


def draw_advice_card(canvas: Canvas, box: Box, icon_name: str, text_key: str) -> None:
    canvas.draw_rounded_rect(box, palette.WHITE)
    canvas.draw_badge(box.get_square(130, 36), icon_name, palette.BLUE)
    canvas.draw_text(box.get_band(182, 112, 18), canvas.translator(text_key), 26)
