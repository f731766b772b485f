"""Antialiased drawing primitives. Each takes a surface and a rectangle, and works in pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import pygame

from makeaface.art.cache import cache_result
from makeaface.art.portrait import render_portrait, render_still_portrait
from makeaface.art.raster import rasterize_svg, wrap_as_surface
from makeaface.domain.face_rig import FaceRig
from makeaface.game.signals.viewport import PreviewViewport
from makeaface.ui.icons import render_icon
from makeaface_models.types import Image

_PREVIEW_HEIGHT_EYE_SPANS = 5.5
_PREVIEW_CENTER_OFFSET_EYE_SPANS = 0.4  # Below the eye line.
_MIN_PREVIEW_CROP_FRACTION = 0.4
_CORNER_ATTRIBUTES = ("topleft", "topright", "bottomleft", "bottomright")


@dataclass(frozen=True, eq=False)
class PreviewFrame:
    """An RGB camera image that compares by identity, so that its draw command is always dirty."""

    image: Image


def _rasterize_elements(width: int, height: int, elements: str) -> pygame.Surface:
    attributes = f'xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
    return rasterize_svg(f"<svg {attributes}>{elements}</svg>", height)


@cache_result
def _render_disc(radius: int, color: str, is_inverted: bool = False) -> pygame.Surface:
    """Render a disc or, if `is_inverted`, the rest of its bounding square."""
    size = 2 * radius
    path = f"M0 {radius}a{radius} {radius} 0 1 0 {size} 0a{radius} {radius} 0 1 0 -{size} 0z"
    if is_inverted:
        path += f"M0 0h{size}v{size}h-{size}z"
    return _rasterize_elements(size, size, f'<path d="{path}" fill="{color}" fill-rule="evenodd"/>')


def _blit_corners(surface: pygame.Surface, rect: pygame.Rect, disc: pygame.Surface) -> None:
    """Blit each quadrant of `disc` into the corresponding corner of `rect`."""
    quadrant = pygame.Rect(0, 0, disc.width // 2, disc.height // 2)
    disc_rect = disc.get_rect()
    for corner in _CORNER_ATTRIBUTES:
        destination = quadrant.move_to(**{corner: getattr(rect, corner)})
        surface.blit(disc, destination, quadrant.move_to(**{corner: getattr(disc_rect, corner)}))


def draw_rounded_rect(surface: pygame.Surface, rect: pygame.Rect, color: str, radius: int) -> None:
    radius = min(radius, rect.width // 2, rect.height // 2)
    surface.fill(color, rect.inflate(0, -2 * radius))
    if radius:
        for top in (rect.top, rect.bottom - radius):
            surface.fill(color, (rect.left + radius, top, rect.width - 2 * radius, radius))
        _blit_corners(surface, rect, _render_disc(radius, color))


def mask_corners(
    surface: pygame.Surface, rect: pygame.Rect, background_color: str, radius: int
) -> None:
    """Round the corners of the content of `rect` by covering them with `background_color`."""
    _blit_corners(surface, rect, _render_disc(radius, background_color, is_inverted=True))


@cache_result
def _render_ring(width: int, height: int, thickness: int, color: str) -> pygame.Surface:
    geometry = f'x="{thickness}" y="{thickness}" width="{width - 2 * thickness}"'
    geometry += f' height="{height - 2 * thickness}" rx="{min(width, height) / 2 - thickness}"'
    elements = (
        f'<rect {geometry} fill="none" stroke="{stroke_color}" stroke-width="{stroke_width}"/>'
        for stroke_color, stroke_width in (("#fff", 1.9 * thickness), (color, thickness))
    )
    return _rasterize_elements(width, height, "".join(elements))


def draw_ring(surface: pygame.Surface, rect: pygame.Rect, thickness: int, color: str) -> None:
    """Draw a pill-shaped outline with a white border."""
    surface.blit(_render_ring(rect.width, rect.height, thickness, color), rect)


def draw_icon(surface: pygame.Surface, rect: pygame.Rect, name: str, color: str) -> None:
    surface.blit(render_icon(name, color, rect.height), rect)


def draw_image(
    surface: pygame.Surface,
    rect: pygame.Rect,
    render_image: Callable[[str, int], pygame.Surface],
    key: str,
) -> None:
    surface.blit(render_image(key, rect.height), rect)


def draw_avatar(surface: pygame.Surface, rect: pygame.Rect, avatar_name: str, rig: FaceRig) -> None:
    """Draw a square portrait at the height of `rect`, centered and cropped to its width."""
    portrait = render_portrait(avatar_name, rig, rect.height)
    surface.blit(portrait, rect, rect.move_to(center=portrait.get_rect().center))


def draw_still_avatar(
    surface: pygame.Surface, rect: pygame.Rect, avatar_name: str, rig: FaceRig
) -> None:
    """Like `draw_avatar`, for a pose that is not animated."""
    portrait = render_still_portrait(avatar_name, rig, rect.height)
    surface.blit(portrait, rect, rect.move_to(center=portrait.get_rect().center))


def compute_preview_crop(
    preview_size: tuple[float, float], frame: PreviewFrame, viewport: PreviewViewport | None
) -> pygame.Rect:
    """Return the region of `frame` that a preview with the aspect ratio of `preview_size` shows."""
    frame_rect = pygame.Rect((0, 0), frame.image.shape[1::-1])
    crop_rect = pygame.Rect((0, 0), preview_size).fit(frame_rect)
    if viewport:
        crop_fraction = _PREVIEW_HEIGHT_EYE_SPANS * viewport.eye_span / crop_rect.height
        crop_rect.scale_by_ip(min(max(crop_fraction, _MIN_PREVIEW_CROP_FRACTION), 1))
        center_y = viewport.center_y + _PREVIEW_CENTER_OFFSET_EYE_SPANS * viewport.eye_span
        crop_rect.center = (round(viewport.center_x), round(center_y))
        crop_rect.clamp_ip(frame_rect)
    return crop_rect


def draw_camera_preview(
    surface: pygame.Surface,
    rect: pygame.Rect,
    frame: PreviewFrame,
    viewport: PreviewViewport | None,
) -> None:
    """Draw the mirrored frame, cropped to `viewport` or else only to the aspect ratio of `rect`."""
    crop_rect = compute_preview_crop(rect.size, frame, viewport)
    crop = frame.image[crop_rect.top : crop_rect.bottom, crop_rect.left : crop_rect.right]
    mirrored_crop = cv2.flip(cv2.cvtColor(crop, cv2.COLOR_RGB2BGRA), 1)
    preview = wrap_as_surface(np.asarray(cv2.resize(mirrored_crop, rect.size), np.uint8))
    preview.set_alpha(None)
    surface.blit(preview, rect)
