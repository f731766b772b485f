"""Changes that are no expression: closed eyes, speech, and a hand that supports the head."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from makeaface_lab.training.augmentation.face_geometry import (
    Coordinates,
    create_similarity,
    fit_face_roi,
    split_points,
)
from makeaface_lab.training.augmentation.occlusion import generate_occluder
from makeaface_lab.training.augmentation.sampling import Sampler, sample_pixels
from makeaface_models.landmarks import (
    LEFT_EYE,
    LOWER_LIP_INNER,
    MOUTH,
    RIGHT_EYE,
    UPPER_LIP_INNER,
)

_BLINK_PROBABILITY = 0.3
_SPEECH_PROBABILITY = 0.25
_HAND_PROBABILITY = 0.2
_MAX_CLOSED_LIP_GAP = 0.05  # In face coordinates.


@cache
def generate_occluders(count: int, device: torch.device) -> Tensor:
    """Return (count, 3, 96, 96) sprites of shading, opacity and shadow."""
    rng = np.random.default_rng(0)
    sprites = np.array([generate_occluder(rng) for _ in range(count)])
    return torch.from_numpy(sprites).permute(0, 3, 1, 2).contiguous().to(device)


class ClosedEyes(NamedTuple):
    """Real faces whose eyes are closed."""

    images: Tensor  # (n, 1, 48, 48) uint8
    points: Tensor  # (n, 68, 2) in -1..1


@dataclass(frozen=True)
class FaceChanges:
    """Which faces of a batch may change, and the sprites with which they do."""

    may_change: Tensor  # (n, 1, 1, 1) flags
    closed_eyes: ClosedEyes
    occluders: Tensor

    def open_mouths(
        self, grid: Coordinates, landmarks: Coordinates, sampler: Sampler
    ) -> tuple[Coordinates, Tensor]:
        """Return source coordinates and a shading factor that part closed lips, as in speech."""
        upper_lip = landmarks.get_landmark(UPPER_LIP_INNER)
        lower_lip = landmarks.get_landmark(LOWER_LIP_INNER)
        may_open = self.may_change * (lower_lip.y - upper_lip.y < _MAX_CLOSED_LIP_GAP)
        opening = sampler.sample_flag(_SPEECH_PROBABILITY * may_open)
        opening = opening * sampler.sample_range(0.03, 0.15)
        dy = grid.y - (upper_lip.y + lower_lip.y) / 2
        half_width = sampler.sample_range(0.2, 0.32) + dy.relu()
        gap = opening * (-((grid.x - upper_lip.x) / half_width).square()).exp()
        cavity = (dy * 70).sigmoid() * ((gap - dy) * 70).sigmoid() * (opening > 0)
        cavity = cavity * (gap * 40).clamp(max=1)
        has_teeth = (dy < sampler.sample_offset(0.06)).float()
        shading = (-sampler.sample_range(0.2, 0.8)).lerp(sampler.sample_range(0, 0.9), has_teeth)
        return Coordinates(grid.x, grid.y - dy.relu().minimum(gap)), 1 + cavity * shading

    def close_eyes(
        self, images: Tensor, grid: Coordinates, landmarks: Coordinates, sampler: Sampler
    ) -> Tensor:
        """Replace both eyes by another face's closed ones, or by plain lids and lashes."""
        rows = torch.randint(len(self.closed_eyes.images), (len(images),), device=images.device)
        donors = self.closed_eyes.images[rows] / 255
        donor_landmarks = split_points(self.closed_eyes.points[rows])
        donor_roi = fit_face_roi(donor_landmarks)
        donor_landmarks = donor_roi.apply_inverse(donor_landmarks)
        is_closed = sampler.sample_flag(_BLINK_PROBABILITY * self.may_change)
        is_drawn = sampler.sample_flag(0.4)
        half_width, half_height = sampler.sample_range(0.19, 0.26), sampler.sample_range(0.09, 0.14)
        lash_y, lash_curve = sampler.sample_range(0.01, 0.06), sampler.sample_range(0, 1.8)
        lash_darkness, lid_level = sampler.sample_range(0.1, 0.7), sampler.sample_range(0.8, 1.1)
        for eye in (LEFT_EYE, RIGHT_EYE):
            center = landmarks.compute_center(eye)
            dx, dy = grid.x - center.x, grid.y - center.y
            radius = (dx / half_width).hypot(dy / half_height)
            donor_center = donor_landmarks.compute_center(eye)
            source = Coordinates(donor_center.x + dx, donor_center.y + dy + 0.04 - lash_y)
            donor = sample_pixels(donors, *donor_roi.apply_forward(source), "bicubic")
            lashes = (-((dy - lash_y + lash_curve * dx.square()) / 0.025).square()).exp()
            lids = donor.lerp(lid_level - lash_darkness * lashes * (dx.abs() < 0.16), is_drawn)
            # The lids take the brightness of the skin around the eye.
            ring = (-((radius - 1.1) / 0.25).square()).exp()
            skin, donor_skin = (
                (layer * ring).sum((2, 3), keepdim=True) for layer in (images, lids)
            )
            lids = lids * skin / (donor_skin + 1e-3)
            images = images.lerp(lids, ((1 - radius) * 8).sigmoid() * is_closed)
        return images

    def draw_hands(
        self, images: Tensor, grid: Coordinates, landmarks: Coordinates, sampler: Sampler
    ) -> Tensor:
        """Draw a hand or a fist on the chin or a cheek. The middle of the lips stays visible."""
        angle = sampler.sample_offset(1.7)
        distance = sampler.sample_range(0.8, 1.35)
        transform = create_similarity(
            distance * angle.sin(),
            0.2 + distance * angle.cos(),
            sampler.sample_range(-0.4, 0.3),
            sampler.sample_offset(1.0) - angle / 2,
        )
        sprite_grid = transform.apply_inverse(grid)
        sprites = sampler.sample_rows(self.occluders)
        shading, opacity, shadow = sample_pixels(sprites, *sprite_grid, padding_mode="zeros").chunk(
            3, dim=1
        )
        lips = transform.apply_inverse(landmarks.compute_center(MOUTH))
        is_visible = sample_pixels(sprites[:, 1:2], *lips, padding_mode="zeros") < 0.5
        has_hand = sampler.sample_flag(_HAND_PROBABILITY * self.may_change * is_visible)
        skin = images[..., 20:32, 12:36].mean((2, 3), keepdim=True)
        hand = shading * skin * sampler.sample_range(0.7, 1.35)
        return (images * (1 - shadow * has_hand)).lerp(hand, opacity * has_hand)
