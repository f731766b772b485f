"""Synthetic backgrounds and occluders (hands and objects) for the tracker's training images."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from makeaface_models.types import FloatArray, Image

SPRITE_SIZE = 96
_FINGER_LENGTHS = (26, 44, 52, 55, 46)  # In sprite pixels, thumb first.


def _generate_smooth_noise(rng: Generator, size: int, cell_count: int) -> FloatArray:
    coarse = rng.normal(size=(cell_count, cell_count)).astype(np.float32)
    return np.asarray(cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC), np.float32)


def generate_background(rng: Generator, size: int) -> FloatArray:
    """Return (size, size) gray levels in 0..1 that contain shapes, lines and text."""
    canvas = np.full((size * 2, size * 2), rng.integers(256), np.uint8)
    for _ in range(int(rng.exponential(14))):
        x, y, x2, y2 = rng.integers(-size // 2, size * 5 // 2, 4).tolist()
        level, shape_type, width = rng.integers((256, 4, 12)).tolist()
        if shape_type == 0:
            cv2.rectangle(canvas, (x, y), (x2, y2), level, -1)
        elif shape_type == 1:
            axes = (rng.exponential(size / 3, 2) + 2).astype(int).tolist()
            center = (x // 2 + size // 2, y // 2 + size // 2)
            cv2.ellipse(canvas, center, axes, x2, 0, 360, level, -1)
        elif shape_type == 2:
            cv2.line(canvas, (x, y), (x2, y2), level, width + 1)
        else:
            text = "".join(rng.choice(list(string.ascii_letters), 6))
            origin = (x // 3 - 20, y)
            for color, thickness in ((255 - level, width * 2 + 2), (level, width + 1))[x2 % 2 :]:
                cv2.putText(canvas, text, origin, width % 8, width / 4 + 0.7, color, thickness)
    matrix = cv2.getRotationMatrix2D((size, size), rng.normal(0, 40), rng.uniform(1, 1.5))
    canvas = np.asarray(cv2.warpAffine(canvas, matrix, canvas.shape, borderMode=cv2.BORDER_REFLECT))
    image = cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    for cell_count in (3, 8, 24):
        noise = _generate_smooth_noise(rng, size, cell_count)
        image += noise * rng.exponential(0.15 / cell_count**0.6)
    return np.clip(image, 0, 1)


def generate_occluder(rng: Generator) -> FloatArray:
    """Return a (96, 96, 3) sprite of shading (about 1), opacity and shadow. 85% are hands."""
    shading = np.ones((SPRITE_SIZE, SPRITE_SIZE), np.float32)
    opacity = np.zeros_like(shading)
    edge_darkness = rng.uniform(0.1, 0.9)
    light_direction = rng.normal(0, 0.14, 2)
    is_hand = rng.random() < 0.85
    for mask in _draw_hand_masks(rng) if is_hand else [_draw_object_mask(rng)]:
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        slope = np.tensordot(light_direction, np.gradient(np.minimum(depth, 6)), 1)
        mask_shading = 1 + slope - edge_darkness * np.exp(-depth / rng.uniform(0.7, 3))
        shading = np.where(mask, mask_shading * rng.uniform(0.9, 1.1), shading).astype(np.float32)
        opacity = np.maximum(opacity, mask)
    for x, y, length in rng.integers((20, 10, 2), (75, 70, 6), (14 * is_hand, 3)):
        shading[y, x : x + length] *= rng.uniform(0.6, 1.3)  # Knuckles.
    for cell_count in (4, 12, 30):
        noise = _generate_smooth_noise(rng, SPRITE_SIZE, cell_count)
        shading *= 1 + noise * rng.uniform(0, 0.25 / cell_count**0.6)
    shadow = cv2.GaussianBlur(opacity, (0, 0), 3) * rng.uniform(0, 0.7)
    sprite = np.dstack([shading, opacity, shadow])
    return np.asarray(cv2.GaussianBlur(sprite, (0, 0), rng.uniform(0.4, 1.5)), np.float32)


def _create_empty_mask() -> Image:
    return np.zeros((SPRITE_SIZE, SPRITE_SIZE), np.uint8)


def _draw_hand_masks(rng: Generator) -> list[Image]:
    """Return one mask for the palm and forearm, and one for each bent, tapering finger."""
    finger_spread = rng.exponential(0.07)
    finger_width = int(rng.integers(7, 12))
    masks = [_create_empty_mask()]
    cv2.ellipse(masks[0], (48, 70), (finger_width * 2 + 2, 20), 0, 0, 360, 1, -1)
    cv2.line(masks[0], (48, 75), (48, 110), 1, finger_width * 3)
    extension = rng.uniform(0.2, 1) ** 0.4
    curl_angle = rng.normal(0, 0.14)
    for finger_index, length in enumerate(_FINGER_LENGTHS):
        angle = (finger_index - 2.5) * finger_spread - (finger_index == 0) * rng.uniform(0, 0.7)
        joint = np.array([48 + (finger_index - 2.4) * (finger_width - 0.5), 64])
        masks.append(_create_empty_mask())
        for bone_index in range(3):
            angle += rng.normal(curl_angle, 0.06)
            next_joint = joint + length * extension / 3 * np.array([np.sin(angle), -np.cos(angle)])
            endpoints = np.array([joint, next_joint]).astype(int).tolist()
            cv2.line(masks[-1], endpoints[0], endpoints[1], 1, finger_width - bone_index)
            joint = next_joint
    return masks if rng.random() < 0.6 else masks[::-1]


def _draw_object_mask(rng: Generator) -> Image:
    """Return a convex shape that represents a face mask, cup, sleeve or book."""
    mask = _create_empty_mask()
    corners = rng.integers(8, 88, (int(rng.integers(6, 30)), 2), np.int32)
    cv2.fillConvexPoly(mask, cv2.convexHull(corners), 1)
    return mask
