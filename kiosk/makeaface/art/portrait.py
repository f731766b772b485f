"""Rendering of an avatar's head and shoulders for a rig."""

import cv2
import numpy as np
import pygame

from makeaface.art import face_features, face_shading
from makeaface.art.cache import StagedRenderer, Stages
from makeaface.art.face_curves import MAX_JAW_DROP_UNITS, compute_face_curves
from makeaface.art.portrait_layers import (
    FACE_ORIGIN,
    PORTRAIT_SIZE_UNITS,
    PortraitLayers,
    apply_tint,
    compute_tint,
    render_layers,
)
from makeaface.art.raster import wrap_as_surface
from makeaface.domain.avatars import AVATARS, Avatar
from makeaface.domain.face_rig import FaceRig
from makeaface_models.scoring.hints import FaceRegion
from makeaface_models.types import Image

# Positions in face units: see `face_curves`.
_JAW_HINGE_Y = 46  # The head stretches below this line as the jaw drops.
_CHIN_Y = 105
_ROLL_CENTER = 150j


def render_portrait(avatar_name: str, rig: FaceRig, size: int) -> pygame.Surface:
    """Return a square surface that the next call with this `avatar_name` and `size` overwrites."""
    return get_portrait_renderer(avatar_name, size).render_pose(rig)


def get_region_rect(region: FaceRegion, rig: FaceRig, size: int) -> pygame.Rect:
    """Return the pixel bounds of `region` in a portrait of `size`, ignoring head rotation."""
    curves = compute_face_curves(rig)
    right_half = {
        "brows": np.append(curves.brow_top, curves.brow_bottom),
        "eyes": np.append(curves.lashes, curves.lower_lid),
        "nose": np.array([4j, 18 + 48j]),
        "mouth": np.append(curves.lip_top, curves.lip_bottom),
        "face": np.array([-55j, 74 + _CHIN_Y * 1j]),
    }[region]
    points = (np.append(right_half, -right_half.conj()) + FACE_ORIGIN) * size / PORTRAIT_SIZE_UNITS
    return pygame.Rect(cv2.boundingRect(points.view(float).reshape(-1, 2).astype(np.int32)))


@StagedRenderer
def get_portrait_renderer(avatar_name: str, size: int) -> Stages["PortraitRenderer"]:
    return (yield from create_portrait_renderer(AVATARS[avatar_name], size))


@StagedRenderer
def render_still_portrait(avatar_name: str, rig: FaceRig, size: int) -> Stages[pygame.Surface]:
    """Render one pose. New layers are discarded, because they take four times its memory."""
    if get_portrait_renderer.is_cached(avatar_name, size):
        return render_portrait(avatar_name, rig, size).copy()
    renderer = yield from create_portrait_renderer(AVATARS[avatar_name], size)
    yield
    return renderer.render_pose(rig)


def create_portrait_renderer(avatar: Avatar, size: int) -> Stages["PortraitRenderer"]:
    return PortraitRenderer(avatar, (yield from render_layers(avatar, size)))


class PortraitRenderer:
    """Caches an avatar's static layers and redraws only the face for each rig."""

    def __init__(self, avatar: Avatar, layers: PortraitLayers) -> None:
        body, head, fringe = layers
        self._scale = len(body) / PORTRAIT_SIZE_UNITS
        self._body = body
        # The region that is redrawn: the face, with a margin for yaw and pitch.
        head_size = (round(180 * self._scale), round(236 * self._scale))
        self._head_rect = pygame.Rect(self._to_pixels(-90 - 100j), head_size)
        left, top, width, height = self._head_rect
        self._head = head[top : top + height, left : left + width].copy()
        fringe_surface = wrap_as_surface(fringe)
        self._fringe_rect = fringe_surface.get_bounding_rect()
        self._fringe = fringe_surface.subsurface(self._fringe_rect).copy()
        self._feature_renderer = face_features.FeatureRenderer(avatar, self._scale)
        # One packed BGRA tint for each light map value. Darker skin needs more contrast.
        shade = (face_shading.NEUTRAL_LIGHT - np.arange(256)) / face_shading.NEUTRAL_LIGHT
        darkness = 1 - sum(avatar.skin_color) / (3 * 255)
        shade *= np.where(shade < 0, 0.3 + 1.3 * darkness, 0.85 + 0.6 * darkness)
        self._tint_table = compute_tint(shade).view(np.uint32).ravel()
        self._output = np.empty_like(body)
        self._output_surface = wrap_as_surface(self._output)
        self._rendered_rig: FaceRig | None = None

    @property
    def byte_count(self) -> int:
        fringe_bytes = self._fringe.get_pitch() * self._fringe.height
        layer_bytes = self._body.nbytes + self._output.nbytes + self._head.nbytes + fringe_bytes
        return layer_bytes + self._feature_renderer.byte_count

    def render_pose(self, rig: FaceRig) -> pygame.Surface:
        """Return the portrait in a surface that the next call overwrites."""
        if rig != self._rendered_rig:
            self._rendered_rig = rig
            upright = np.empty_like(self._body) if rig.roll else self._output
            upright[:] = self._body
            surface = wrap_as_surface(upright)
            surface.blit(wrap_as_surface(self._render_head(rig)), self._head_rect)
            surface.blit(self._fringe, self._fringe_rect)
            if rig.roll:
                rotation = cv2.getRotationMatrix2D(self._to_pixels(_ROLL_CENTER), -rig.roll, 1)
                cv2.warpAffine(
                    upright, rotation, surface.size, self._output, borderMode=cv2.BORDER_REPLICATE
                )
        return self._output_surface

    def _render_head(self, rig: FaceRig) -> Image:
        head = self._warp_jaw(rig)
        curves = compute_face_curves(rig)
        # Yaw and pitch are approximated by translating the features within the head.
        x, y = self._to_pixels(8 * np.tanh(rig.yaw / 25) - 6j * np.tanh(rig.pitch / 20))
        x -= self._head_rect.left
        y -= self._head_rect.top
        features = wrap_as_surface(self._feature_renderer.render_features(rig, curves))
        top_left = (x - features.width // 2, y + round(face_features.LAYER_TOP * self._scale))
        wrap_as_surface(head).blit(features, top_left, special_flags=pygame.BLEND_PREMULTIPLIED)
        self._apply_light_map(head, face_shading.render_light_map(rig, curves), x, y)
        return head

    def _warp_jaw(self, rig: FaceRig) -> Image:
        """Return a copy of the featureless head, lengthened below the hinge as the mouth opens."""
        head = self._head.copy()
        hinge_row = self._to_pixels(_JAW_HINGE_Y * 1j)[1] - self._head_rect.top
        chin_row = self._to_pixels((_CHIN_Y + 4) * 1j)[1] - self._head_rect.top
        drop = round((MAX_JAW_DROP_UNITS * rig.jaw_drop + 3 * rig.lower_lip_down) * self._scale)
        if drop and chin_row > hinge_row:
            jaw_size = (head.shape[1], chin_row - hinge_row + drop)
            head[hinge_row : chin_row + drop] = cv2.resize(self._head[hinge_row:chin_row], jaw_size)
        return head

    def _apply_light_map(self, head: Image, light_map: Image, origin_x: int, origin_y: int) -> None:
        """Tint `head` in place with `light_map` and its mirror image, about the face's origin."""
        # At small sizes, rounding can extend the map beyond the edge of a turned head.
        max_half_width = min(origin_x, head.shape[1] - origin_x)
        half_width = min(round(face_shading.MAP_HALF_WIDTH * self._scale), max_half_width)
        top = origin_y + round(face_shading.MAP_TOP * self._scale)
        bottom = origin_y + round(face_shading.MAP_BOTTOM * self._scale)
        region = head[top:bottom, origin_x - half_width : origin_x + half_width]
        light = np.asarray(cv2.resize(light_map, (half_width, len(region))), np.uint8)
        tint = self._tint_table.take(light).view(np.uint8).reshape(len(region), half_width, 4)
        apply_tint(region, cv2.hconcat([cv2.flip(tint, 1), tint]))

    def _to_pixels(self, point: complex) -> tuple[int, int]:
        """Convert a point in face units to (x, y) in the portrait."""
        position = (point + FACE_ORIGIN) * self._scale
        return round(position.real), round(position.imag)
