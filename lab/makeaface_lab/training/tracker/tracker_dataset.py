"""Training samples for the tracker: displaced faces, occluded faces and negatives."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from makeaface_lab.datasets.sample import Split
from makeaface_lab.training.augmentation.accessories import (
    draw_beard,
    draw_face_mask,
    draw_glasses,
    draw_hair_and_patch,
)
from makeaface_lab.training.augmentation.face_changes import generate_occluders
from makeaface_lab.training.augmentation.face_crops import standardize_images
from makeaface_lab.training.augmentation.face_geometry import (
    Coordinates,
    Similarity,
    create_similarity,
    fit_face_roi,
    sample_deformation,
    split_points,
)
from makeaface_lab.training.augmentation.lighting import (
    add_backlight,
    add_camera_defects,
    apply_illumination,
    sample_background_opacity,
)
from makeaface_lab.training.augmentation.occlusion import generate_background
from makeaface_lab.training.augmentation.sampling import (
    Sampler,
    WeightedIndexSampler,
    get_pixel_grid,
    sample_pixels,
)
from makeaface_lab.training.core.networks import TrackerNet
from makeaface_lab.training.data.face_pool import MAX_USABLE_FLIP_ERROR, FacePool, load_face_pool
from makeaface_models.landmarks import LEFT_EYE, MOUTH, RIGHT_EYE
from makeaface_models.tracking.landmark_network import (
    ANGLES_SCALE,
    ROI_SCALE,
    SHAPE_SCALE,
    MeanShape,
)

_MAX_TRACKING_OFFSETS = (0.4, 0.4, 0.27, 0.45)  # x, y, log scale and angle.
_CONDITION_STRENGTH = 0.5
_CLEAN_STRENGTH = 0.1
_PROFILE_YAW_DEGREES = 35


def _compute_pose_weights(pool: FacePool) -> Tensor:
    """Return sampling weights that exclude unreliable labels and favor the rare turned faces."""
    yaws = pool.angles[:, 0].abs()
    is_turned = yaws > 28
    is_profile = yaws > _PROFILE_YAW_DEGREES
    max_errors = torch.where(is_turned, 0.06, 0.038).masked_fill(is_profile, MAX_USABLE_FLIP_ERROR)
    resolution_weights = torch.where(pool.is_ferplus, 1, 2.5)  # muxspace's labels are more precise.
    return (pool.flip_errors < max_errors) * resolution_weights * (1 + is_turned + is_profile)


@cache
def _generate_backgrounds(count: int, size: int, device: torch.device) -> Tensor:
    rng = np.random.default_rng(0)
    backgrounds = np.array([generate_background(rng, size) for _ in range(count)])
    return torch.from_numpy(backgrounds)[:, None].to(device)


def _sample_textures(sampler: Sampler, backgrounds: Tensor, pool: FacePool, size: int) -> Tensor:
    """Return images without a face: synthetic clutter, mixed with close-ups of photographs."""
    pixels = Coordinates(*get_pixel_grid(size, sampler.device))
    layers = []
    for table, log_scale, shift in ((backgrounds, 0.0, 0.5), (pool.images, -1.3, 1.0)):
        transform = create_similarity(
            sampler.sample_offset(shift),
            sampler.sample_offset(shift),
            sampler.sample_offset(0.5) + log_scale,
            sampler.sample_offset(math.pi) * sampler.sample_flag(0.6),
        )
        source = transform.apply_forward(pixels)
        images = sampler.sample_rows(table).float()
        layers.append(sample_pixels(images, *source, padding_mode="reflection"))
    return layers[0].lerp(layers[1] / 255, sampler.sample_range(-1, 1.5).clamp(0, 1))


class _Clutter(NamedTuple):
    images: Tensor
    opacity: Tensor  # Of the masks and occluders.
    has_beard: Tensor
    is_empty: Tensor


class TrackerDataset:
    def __init__(self, split: Split, sprite_count: int) -> None:
        self._pool = load_face_pool(split)
        device = self._pool.images.device
        self._index_sampler = WeightedIndexSampler(_compute_pose_weights(self._pool))
        self._backgrounds = _generate_backgrounds(sprite_count, TrackerNet.input_size, device)
        self._occluders = generate_occluders(sprite_count, device)
        self._mean_points = torch.from_numpy(MeanShape().tracker_points).to(device)
        self._tracker_roi = fit_face_roi(
            split_points(torch.from_numpy(MeanShape().crop_points * 2 - 1).to(device)[None]),
            is_tracker_roi=True,
        )

    def sample_batch(
        self, batch_size: int, *, is_clean: bool = False
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return standardized inputs, targets, and flags of the faces that may hide a real hand.

        The targets have probabilities in place of the two logits. If `is_clean`, every face is
        almost centered, as when it is tracked, and nothing is drawn on it.
        """
        pool = self._pool
        strength = _CLEAN_STRENGTH if is_clean else _CONDITION_STRENGTH
        sampler = Sampler(batch_size, pool.images.device, strength)
        size = TrackerNet.input_size
        indices = self._index_sampler.sample_indices(batch_size)
        source_landmarks = split_points(pool.points[indices])
        face_roi = fit_face_roi(source_landmarks)
        landmarks = face_roi.apply_inverse(source_landmarks)
        deformation = sample_deformation(sampler)
        is_displaced = sampler.sample_flag(0 if is_clean else 0.06)
        is_centered = sampler.sample_flag(1 if is_clean else 0.6)
        placement = _sample_placement(sampler, is_centered, is_displaced)
        pixels = Coordinates(*get_pixel_grid(size, sampler.device))
        grid = self._tracker_roi.apply_forward(placement.apply_inverse(pixels))
        grid = deformation.map_to_source(grid)
        input_landmarks = self._tracker_roi.apply_inverse(deformation.map_from_source(landmarks))
        input_landmarks = placement.apply_forward(input_landmarks)

        faces = pool.images[indices] / 255
        source = face_roi.apply_forward(grid)
        images = sample_pixels(faces, *source, "bicubic")
        if is_clean:
            images = apply_illumination(images, grid, sampler)
            zeros = torch.zeros_like(is_displaced)
            clutter = _Clutter(images, torch.zeros_like(images), has_beard=zeros, is_empty=zeros)
        else:
            clutter = self._draw_clutter(images, faces, source, grid, landmarks, sampler)
        images = add_camera_defects(clutter.images, sampler)

        angles = pool.angles[indices]
        angles = angles + torch.cat([deformation.yaw, deformation.pitch], 1).flatten(1).rad2deg()
        presence = ((1 - is_displaced) * (1 - clutter.is_empty)).flatten(1)
        occlusion = _compute_occlusion(clutter.opacity, input_landmarks)
        geometry = self._encode_geometry(input_landmarks)
        targets = torch.cat([geometry, angles / ANGLES_SCALE, presence, occlusion], dim=1)
        may_hide_hand = pool.is_ferplus[indices] & (clutter.has_beard.flatten() == 0)
        return standardize_images(images * 255, TrackerNet.input_window), targets, may_hide_hand

    def _draw_clutter(
        self,
        images: Tensor,
        faces: Tensor,
        source: Coordinates,
        grid: Coordinates,
        landmarks: Coordinates,
        sampler: Sampler,
    ) -> _Clutter:
        """Add accessories, backgrounds, occluders and light to `images`: `faces` at `source`."""
        reflected = sample_pixels(faces, *source, padding_mode="reflection")
        is_outside = source.x.abs().maximum(source.y.abs()) > 1
        images = images.lerp(reflected, is_outside * sampler.sample_flag(0.3))
        has_beard = sampler.sample_flag(0.08)
        images = draw_beard(images, grid, landmarks, sampler, has_beard)
        images = draw_glasses(images, grid, landmarks, sampler)
        images = draw_hair_and_patch(images, grid, landmarks, sampler)
        textures = _sample_textures(sampler, self._backgrounds, self._pool, images.shape[-1])
        background_opacity = sample_background_opacity(grid, sampler)
        images = images.lerp(textures, background_opacity * sampler.sample_flag(0.7))
        images, opacity = draw_face_mask(
            images, grid, landmarks, sampler, sampler.sample_flag(0.04)
        )
        has_occluder = sampler.sample_flag(0.25)
        skin_levels = faces[..., 20:32, 12:36].mean((2, 3), keepdim=True)
        for flags in (has_occluder, has_occluder * sampler.sample_flag(0.35)):
            images, sprite_opacity = self._draw_occluder(images, grid, sampler, flags, skin_levels)
            opacity = opacity.maximum(sprite_opacity)
        is_empty = sampler.sample_flag(0.09)
        images = apply_illumination(images.lerp(textures, is_empty), grid, sampler)
        images = add_backlight(images, background_opacity, sampler)
        return _Clutter(images, opacity, has_beard, is_empty)

    def _encode_geometry(self, landmarks: Coordinates) -> Tensor:
        roi = fit_face_roi(landmarks, is_tracker_roi=True)
        shape = roi.apply_inverse(landmarks).to_points() / 2 + 0.5 - self._mean_points
        log_scale = roi.axis_x.hypot(roi.axis_y).log()
        offsets = torch.cat([roi.x / 2, roi.y / 2, log_scale, roi.axis_y.atan2(roi.axis_x)], dim=1)
        return torch.cat([shape.flatten(1) / SHAPE_SCALE, offsets.flatten(1) / ROI_SCALE], dim=1)

    def _draw_occluder(
        self, images: Tensor, grid: Coordinates, sampler: Sampler, flags: Tensor, skin: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Draw a hand or an object, most often near the mouth. Also return its opacity."""
        is_at_mouth = sampler.sample_flag(0.45)
        transform = create_similarity(
            sampler.sample_offset(1.1) * (1 - 0.6 * is_at_mouth),
            sampler.sample_range(-0.6, 1.5).lerp(sampler.sample_range(0.4, 1.2), is_at_mouth),
            sampler.sample_range(-0.15, 0.6),
            sampler.sample_offset(1.2) + sampler.sample_offset(1.2),
        )
        sprites = sampler.sample_rows(self._occluders)
        layers = (
            sample_pixels(sprites, *transform.apply_inverse(grid), padding_mode="zeros") * flags
        )
        shading, opacity, shadow = layers.chunk(3, dim=1)
        level = skin * sampler.sample_range(0.75, 1.3)
        level = level.lerp(sampler.sample_range(0, 1), sampler.sample_flag(0.25))
        # A close-up of a photograph adds the statistics of real skin to the synthetic shading.
        texture = _sample_textures(sampler, self._backgrounds, self._pool, images.shape[-1])
        texture = (texture - texture.mean((2, 3), keepdim=True)) * sampler.sample_range(
            -0.5, 1
        ).relu()
        return (images * (1 - shadow)).lerp(shading * level * (1 + texture), opacity), opacity


def _sample_placement(sampler: Sampler, is_centered: Tensor, is_displaced: Tensor) -> Similarity:
    """Return the face's ROI within the input.

    A displaced face is too far aside, too rotated, too large or too small to count as present.
    """
    spread = 1 - 0.8 * is_centered
    x, y, log_scale, angle = (
        sampler.sample_offset(limit) * spread for limit in _MAX_TRACKING_OFFSETS
    )
    mode = sampler.sample_range(0, 1)
    distance = sampler.sample_range(0.85, 1.6) * is_displaced * (mode < 0.45)
    direction = sampler.sample_offset(math.pi)
    rotation = sampler.sample_range(1.5, 2 * math.pi - 1.5) * is_displaced * (mode > 0.72)
    is_rescaled = is_displaced * (mode >= 0.45) * (mode <= 0.72)
    return create_similarity(
        x + distance * direction.cos(),
        y + distance * direction.sin(),
        log_scale.lerp(sampler.sample_range(0.8, 1.3) * sampler.sample_sign(), is_rescaled),
        angle + rotation,
    )


def _compute_occlusion(opacity: Tensor, landmarks: Coordinates) -> Tensor:
    """Return the (n, 1) probability that the mouth or both eyes count as hidden."""
    hidden = sample_pixels(opacity, *landmarks).flatten(1)
    eyes = hidden[:, LEFT_EYE].mean(1).minimum(hidden[:, RIGHT_EYE].mean(1))
    return ((hidden[:, MOUTH].mean(1).maximum(eyes) - 0.12) / 0.25).clamp(0, 1)[:, None]
