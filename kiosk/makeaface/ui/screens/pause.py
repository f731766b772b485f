"""The screen of a break."""

from makeaface.domain.settings import Theme
from makeaface.game.state import PausedScene
from makeaface.ui import palette
from makeaface.ui.canvas import STAGE_WIDTH, Box, Canvas

_CONTENT_BOX = Box(0, 0, STAGE_WIDTH, 420)


def draw_paused_screen(canvas: Canvas, scene: PausedScene) -> None:
    if canvas.theme == Theme.PLAYFUL:
        for x, y, size in ((30, 10, 170), (590, 60, 190), (150, 150, 84), (520, 10, 70)):
            canvas.draw_icon(Box(x, y, size, size), "cloud", palette.WHITE)
    badge_box = _CONTENT_BOX.get_square(140, 64)
    heading_box = _CONTENT_BOX.get_band(222, 76, 20)
    caption_box = _CONTENT_BOX.get_band(298, 40, 30)
    if scene.is_closing:
        canvas.draw_badge(badge_box, "hourglass", palette.BLUE)
        canvas.draw_text(heading_box, canvas.translator("pause.heading"), 46)
        canvas.draw_caption(caption_box, canvas.translator("pause.text"), 28)
    elif scene.is_ready:
        canvas.draw_badge(badge_box, "play", palette.TEAL)
        canvas.draw_text(heading_box, canvas.translator("pause.ready"), 54)
    else:
        canvas.draw_badge(badge_box, "break", palette.BLUE)
        canvas.draw_text(heading_box, canvas.translator("screen.break"), 54)
        caption = canvas.translator("screen.camera_off")
        canvas.draw_caption(caption_box, caption, 25)
    canvas.draw_icon(_CONTENT_BOX.get_square(40, 352), "camera_off", palette.SECONDARY_TEXT)
