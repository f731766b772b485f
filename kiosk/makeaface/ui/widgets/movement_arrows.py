"""Arrows that show a movement, on an avatar or on the child's own picture."""

from makeaface.art.portrait import get_region_rect
from makeaface.domain.face_rig import FaceRig
from makeaface.game.round_state import Round
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.primitives import PreviewFrame, compute_preview_crop, draw_ring
from makeaface_models.scoring.hints import FaceRegion, Hint

_ARROW_SIZE = 34
_ARROW_GAP = 8  # From the region.
# The icons on the left and on the right of the region.
_ARROW_ICONS = {
    Hint.CORNERS_UP: ("up", "up"),
    Hint.CORNERS_DOWN: ("down", "down"),
    Hint.OPEN_MOUTH: ("down", "down"),
    Hint.STRETCH_MOUTH: ("left", "next"),
    Hint.WRINKLE_NOSE: ("up", "up"),
    Hint.WIDEN_EYES: ("up", "up"),
    Hint.NARROW_EYES: ("down", "down"),
    Hint.BROWS_UP: ("up", "up"),
    Hint.BROWS_DOWN: ("down", "down"),
    Hint.INNER_BROWS_UP: ("up", "up"),
}
_LANDMARK_SLICES: dict[FaceRegion, slice] = {
    "brows": slice(17, 27),
    "nose": slice(30, 36),
    "eyes": slice(36, 48),
    "mouth": slice(48, 60),
    "face": slice(0, 27),
}
# The horizontal distance of the arrows above the brows from the center, as a fraction of the width.
_BROW_ARROW_OFFSET = 0.3


def draw_avatar_ring(canvas: Canvas, card: Box, hint: Hint, rig: FaceRig) -> None:
    """Encircle the region of `hint` on the avatar in `card`, whose final pose is `rig`."""
    region = _get_avatar_region(card, hint, rig)
    dy = -8 if hint.region == "brows" else 0  # Keeps the ring clear of the eyes.
    ring = region._replace(y=region.y + dy).add_inset(-24, -18)
    canvas.add_command(ring, draw_ring, round(3 * canvas.scale), palette.BLUE)


def draw_avatar_arrows(canvas: Canvas, card: Box, hint: Hint, rig: FaceRig) -> None:
    _draw_arrows(canvas, card, _get_avatar_region(card, hint, rig), hint)


def draw_self_view_arrows(
    canvas: Canvas, card: Box, hint: Hint, frame: PreviewFrame, round_: Round
) -> None:
    """Draw arrows that follow the region of `hint` in the mirrored preview in `card`."""
    if round_.face is None:
        return
    crop = compute_preview_crop((card.width, card.height), frame, round_.viewport)
    points = round_.face.landmarks[_LANDMARK_SLICES[hint.region]]
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    scale = card.height / crop.height
    x = card.x + (crop.right - right) * scale
    y = card.y + (top - crop.top) * scale
    _draw_arrows(canvas, card, Box(x, y, (right - left) * scale, (bottom - top) * scale), hint)


def _get_avatar_region(card: Box, hint: Hint, rig: FaceRig) -> Box:
    portrait_box = card.get_square(card.height)
    region = get_region_rect(hint.region, rig, round(card.height))
    return Box(portrait_box.x + region.x, portrait_box.y + region.y, *region.size)


def _draw_arrows(canvas: Canvas, card: Box, region: Box, hint: Hint) -> None:
    """Draw the arrows above the brows, or on both sides of another region, never over it."""
    distance = _ARROW_SIZE / 2 + _ARROW_GAP
    center = region.get_square(_ARROW_SIZE)
    y = center.y
    dx = region.width / 2 + distance
    if hint.region == "brows":
        y -= region.height / 2 + distance
        dx = distance - 3 if hint == Hint.INNER_BROWS_UP else region.width * _BROW_ARROW_OFFSET
    bounds = card.add_inset(6)
    y = min(max(y, bounds.y), bounds.y + bounds.height - _ARROW_SIZE)
    for icon_name, side in zip(_ARROW_ICONS.get(hint, ()), (-1, 1), strict=False):
        x = min(max(center.x + side * dx, bounds.x), bounds.x + bounds.width - _ARROW_SIZE)
        arrow_box = Box(x, y, _ARROW_SIZE, _ARROW_SIZE)
        canvas.draw_rounded_rect(arrow_box.add_inset(-3), palette.WHITE, _ARROW_SIZE)
        canvas.draw_badge(arrow_box, icon_name, palette.BLUE)
