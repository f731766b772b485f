"""The camera preview, and the banner that explains why the face is not visible."""

from makeaface.game.signals.viewport import PreviewViewport
from makeaface.game.signals.visibility import FaceVisibility
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.primitives import PreviewFrame, draw_camera_preview

_SILHOUETTE_SIZE = 280
_SILHOUETTE_COLOR = "#9cc4e8"


def draw_self_view(
    canvas: Canvas, box: Box, frame: PreviewFrame | None, viewport: PreviewViewport | None
) -> None:
    """Draw the mirrored camera image, or a silhouette if `frame` is None."""
    if frame:
        canvas.add_command(box, draw_camera_preview, frame, viewport)
    else:
        canvas.draw_rounded_rect(box, palette.SKY, 0)
        silhouette_box = box.get_square(_SILHOUETTE_SIZE, box.height - _SILHOUETTE_SIZE)
        canvas.draw_icon(silhouette_box, "silhouette", _SILHOUETTE_COLOR)
    canvas.mask_corners(box)


def draw_visibility_warning(canvas: Canvas, box: Box, visibility: FaceVisibility) -> None:
    """Overlay the current warning, if any, on the bottom of `box`."""
    if warning := visibility.displayed_warning:
        banner = box.get_band(box.height - 72, 64, 8)
        canvas.draw_rounded_rect(banner, palette.WHITE, 17)
        canvas.draw_badge(Box(banner.x + 8, banner.y + 8, 48, 48), warning, palette.BLUE)
        text_box = Box(banner.x + 64, banner.y + 4, banner.width - 70, 56)
        canvas.draw_text(text_box, canvas.translator(f"framing.{warning}"), 20, alignment=0)
