"""Glasses, hair, eye patches, beards and face masks, drawn on batches of faces.

Every function takes (n, 1, size, size) gray levels in 0..1, the face coordinates of their pixels
(`grid`), and the landmarks in face coordinates.
"""

import torch
from torch import Tensor

from makeaface_lab.training.augmentation.face_geometry import Coordinates
from makeaface_lab.training.augmentation.sampling import Sampler
from makeaface_models.landmarks import BROWS, LEFT_EYE, NOSE_BASE, OUTER_LIPS, RIGHT_EYE

_EDGE_SHARPNESS = 70  # Of sigmoid edges, in inverse face coordinates: about one pixel.


def _create_edge(signed_distance: Tensor) -> Tensor:
    return (signed_distance * _EDGE_SHARPNESS).sigmoid()


def draw_glasses(
    images: Tensor, grid: Coordinates, landmarks: Coordinates, sampler: Sampler
) -> Tensor:
    """Draw round to rectangular rims and a bridge; half of the lenses also reflect a window."""
    left = landmarks.compute_center(LEFT_EYE)
    right = landmarks.compute_center(RIGHT_EYE)
    span = (right.x - left.x).clamp(min=0.3)
    x = (grid.x - (left.x + right.x) / 2) / span + sampler.sample_offset(0.03)
    y = (grid.y - (left.y + right.y) / 2) / span - sampler.sample_range(-0.02, 0.1)
    lens_x = x - 0.5 * x.sign()
    half_height = sampler.sample_range(0.2, 0.38)
    exponent = 2 + 3 * sampler.sample_range(0, 1) ** 3
    radius = (lens_x.abs() / sampler.sample_range(0.36, 0.46)) ** exponent
    radius = (radius + (y.abs() / half_height) ** exponent) ** (1 / exponent)
    half_thickness = sampler.sample_range(0.01, 0.06)
    rims = _create_edge(half_thickness - (radius - 1).abs() * 0.35)
    bridge_y = y + sampler.sample_range(0, 0.12)
    bridge = _create_edge(half_thickness - bridge_y.abs()) * (radius > 1) * (x.abs() < 1.1)
    glare_x = (lens_x - sampler.sample_offset(0.15)).abs() - sampler.sample_range(0.05, 0.28)
    glare_y = (y - sampler.sample_offset(0.14)).abs() - sampler.sample_range(0.05, 0.18)
    glare = (glare_x.maximum(glare_y) * sampler.sample_range(-60, -12)).sigmoid() * (radius < 1)
    has_glasses = sampler.sample_condition(0.3)
    images = images + (1 - images) * glare * (sampler.sample_offset(0.8).relu() * has_glasses)
    return images.lerp(sampler.sample_range(0, 0.95) ** 4, rims.maximum(bridge) * has_glasses)


def _sample_hair_texture(sampler: Sampler, size: int) -> Tensor:
    strands = (
        sampler.sample_smooth_noise(size, 4, size // 2) * sampler.sample_range(-0.1, 0.3).relu()
    )
    return (0.03 + sampler.sample_range(0, 0.9) ** 2.5) * (1 + strands)


def draw_hair_and_patch(
    images: Tensor, grid: Coordinates, landmarks: Coordinates, sampler: Sampler
) -> Tensor:
    """Draw a fringe down to the brows, and hair or a patch over one eye."""
    size = images.shape[-1]
    ragged_edge = sampler.sample_smooth_noise(size, 3, size // 2) * sampler.sample_range(0, 0.04)
    hairline = landmarks.compute_center(BROWS).y + sampler.sample_range(-0.2, 0.08)
    hairline = hairline + grid.x * sampler.sample_offset(0.08) + ragged_edge
    fringe = _create_edge(hairline - grid.y) * sampler.sample_condition(0.16)

    side = sampler.sample_sign()
    is_right = (side + 1) / 2
    left = landmarks.compute_center(LEFT_EYE)
    right = landmarks.compute_center(RIGHT_EYE)
    x = (grid.x - left.x.lerp(right.x, is_right)) * side
    y = grid.y - left.y.lerp(right.y, is_right)
    is_eye_covered = sampler.sample_condition(0.18)
    is_hair = sampler.sample_flag(0.4)
    distance = x + sampler.sample_range(0.15, 0.38) - y * sampler.sample_range(0, 0.9)
    distance = distance.minimum(sampler.sample_range(0.2, 1.0) - y) + ragged_edge
    lock = _create_edge(distance) * (is_eye_covered * is_hair)
    images = images.lerp(_sample_hair_texture(sampler, size), fringe.maximum(lock))

    patch_x = (x + sampler.sample_offset(0.05)) / sampler.sample_range(0.24, 0.4)
    patch_y = (y + x * sampler.sample_offset(0.3)) / sampler.sample_range(0.18, 0.32)
    patch = _create_edge((1 - patch_x.hypot(patch_y)) * 0.3)
    strap = _create_edge(0.025 - (y + 0.15 - x * 0.45).abs()) * sampler.sample_flag(0.25)
    pattern = sampler.sample_smooth_noise(size, 16, 16) * sampler.sample_range(-0.2, 0.2).relu()
    opacity = patch.maximum(strap) * (is_eye_covered * (1 - is_hair))
    return images.lerp(sampler.sample_range(0, 1) + pattern, opacity)


def draw_beard(
    images: Tensor, grid: Coordinates, landmarks: Coordinates, sampler: Sampler, has_beard: Tensor
) -> Tensor:
    """Draw a full beard and moustache that leave the lips visible."""
    size = images.shape[-1]
    lips = landmarks.compute_center(OUTER_LIPS)
    x = grid.x - lips.x
    half_width = (landmarks.x[..., OUTER_LIPS] - lips.x).amax(-1, keepdim=True) + 0.02
    half_height = (landmarks.y[..., OUTER_LIPS] - lips.y).amax(-1, keepdim=True) + 0.02
    lips_y = (grid.y - lips.y - sampler.sample_range(0, 0.04)) / half_height
    lips_radius = (x / half_width).hypot(lips_y)
    upper_edge = landmarks.get_landmark(NOSE_BASE).y + sampler.sample_range(0.03, 0.1)
    upper_edge = upper_edge - (x.abs() - 0.45).relu() * sampler.sample_range(0, 1.3)
    opacity = ((grid.y - upper_edge) * sampler.sample_range(12, 40)).sigmoid()
    opacity = opacity * ((lips_radius - 1) * 8).sigmoid() * ((0.85 - grid.x.abs()) * 20).sigmoid()
    texture = _sample_hair_texture(sampler, size) * (1 + 0.15 * torch.randn_like(images))
    return images.lerp(texture, opacity * (has_beard * sampler.sample_range(0.6, 1)))


def draw_face_mask(
    images: Tensor, grid: Coordinates, landmarks: Coordinates, sampler: Sampler, has_mask: Tensor
) -> tuple[Tensor, Tensor]:
    """Draw a plain, pleated or patterned mask or scarf over the mouth. Also return its opacity."""
    size = images.shape[-1]
    nose = landmarks.get_landmark(NOSE_BASE)
    x = grid.x - nose.x
    y = grid.y - nose.y - x.square() * sampler.sample_range(-0.1, 0.45)
    half_width = sampler.sample_range(0.6, 1.1) - y.relu().square() * sampler.sample_range(0, 0.6)
    distance = (y + sampler.sample_range(-0.05, 0.42)).minimum(half_width - grid.x.abs())
    opacity = _create_edge(distance) * has_mask
    pleats = (y * sampler.sample_range(15, 45)).sin() * sampler.sample_offset(0.1).relu()
    pattern = sampler.sample_smooth_noise(size, 20, 20) * sampler.sample_range(-0.5, 0.25).relu()
    shading = sampler.sample_smooth_noise(size, 5, 5) * sampler.sample_range(-0.04, 0.15).relu()
    fabric = sampler.sample_range(0.03, 1) * (1 + pleats + shading) + pattern
    return images.lerp(fabric, opacity), opacity
