"""Label-preserving augmentation of expression crops, and input standardization."""

from functools import cache

import torch
from torch import Tensor

from makeaface_lab.training.accessories import draw_glasses, draw_hair_and_patch
from makeaface_lab.training.face_geometry import (
    Coordinates,
    create_similarity,
    fit_face_roi,
    sample_deformation,
    split_points,
)
from makeaface_lab.training.lighting import (
    add_backlight,
    add_camera_defects,
    apply_illumination,
    sample_background_opacity,
)
from makeaface_lab.training.networks import ExpressionNet
from makeaface_lab.training.sampling import Sampler, get_pixel_grid, sample_pixels
from makeaface_models.landmarks import (
    LEFT_EYE,
    LOWER_LIP_INNER,
    RIGHT_EYE,
    UPPER_LIP_INNER,
)
from makeaface_models.preprocessing import CROP_SIZE, Window
from makeaface_models.tracker import MeanShape

MAX_STANDARD_SCORE = 4.0


def standardize_images(images: Tensor, window: Window = ExpressionNet.input_window) -> Tensor:
    """Apply the runtime's standardization by `window` to (n, 1, h, w) gray levels in 0..255."""
    top, bottom, left, right = window
    pixels = images[..., top:bottom, left:right].float()
    std, mean = torch.std_mean(pixels, (1, 2, 3), keepdim=True, correction=0)
    scores = ((images - mean) / (std + 1.0)).clamp(-MAX_STANDARD_SCORE, MAX_STANDARD_SCORE)
    return scores.contiguous(memory_format=torch.channels_last)


@cache
def get_mean_points(device: torch.device) -> Tensor:
    """Return the (68, 2) mean shape in face coordinates."""
    return torch.from_numpy(MeanShape().crop_points * 2 - 1).to(device)


def augment_faces(
    faces: Tensor,
    strength: float | Tensor = 1.0,
    points: Tensor | None = None,
    is_resting: Tensor | None = None,
    jitter: float = 1.0,
) -> Tensor:
    """Return standardized random variations of (n, 1, 48, 48) gray levels in 0..255.

    Args:
        strength: The factor, in 0..1, on the probability of each adverse condition.
        points: (n, 68, 2) landmarks in -1..1; the default is the mean shape.
        is_resting: (n, 1, 1, 1) flags of the faces that may also blink or talk.
        jitter: The factor on the random shift, scale and rotation.
    """
    sampler = Sampler(len(faces), faces.device, strength)
    if points is None:
        points = get_mean_points(faces.device).expand(len(faces), -1, -1)
    face_roi = fit_face_roi(split_points(points))
    landmarks = face_roi.apply_inverse(split_points(points))
    x, y = get_pixel_grid(CROP_SIZE, faces.device)
    spread = sampler.sample_range(0.3, 1.2) * jitter
    offsets = [sampler.sample_offset(limit) * spread for limit in (0.13, 0.13, 0.17, 0.26)]
    view = create_similarity(*offsets).apply_forward(Coordinates(x * sampler.sample_sign(), y))
    # Most crops keep the data set's framing; the others are aligned as in the kiosk.
    is_aligned = sampler.sample_flag(0.4)
    unaligned = face_roi.apply_inverse(view)
    view = Coordinates(unaligned.x.lerp(view.x, is_aligned), unaligned.y.lerp(view.y, is_aligned))
    grid = sample_deformation(sampler).map_to_source(view)
    source = grid
    shading: Tensor | float = 1.0
    if is_resting is not None:
        source, shading = _animate_resting_faces(grid, landmarks, sampler, is_resting)
    images = sample_pixels(faces / 255, *face_roi.apply_forward(source), "bicubic") * shading
    images = draw_glasses(images, grid, landmarks, sampler)
    images = draw_hair_and_patch(images, grid, landmarks, sampler)
    box_distance = (
        (x - sampler.sample_offset(1)).abs().maximum((y - sampler.sample_offset(1)).abs())
    )
    box = (box_distance < sampler.sample_range(0.1, 0.33)) * sampler.sample_condition(0.15)
    images = apply_illumination(images.lerp(sampler.sample_range(0, 1), box), grid, sampler)
    images = add_backlight(images, sample_background_opacity(grid, sampler), sampler)
    return standardize_images(add_camera_defects(images, sampler) * 255)


def _animate_resting_faces(
    grid: Coordinates, landmarks: Coordinates, sampler: Sampler, is_resting: Tensor
) -> tuple[Coordinates, Tensor]:
    """Return source coordinates and a shading factor that close the eyes or part the lips."""
    blink = sampler.sample_condition(0.25) * is_resting * sampler.sample_range(0.5, 1)
    y = grid.y
    for eye in (LEFT_EYE, RIGHT_EYE):
        center = landmarks.compute_center(eye)
        dy = grid.y - center.y
        # The skin of the upper lid is stretched down over the eye.
        stretch = (dy + 0.11).clamp(0, 0.15) * ((0.055 - dy) * 60).sigmoid()
        y = y - blink * stretch * (-(((grid.x - center.x) / 0.19) ** 4)).exp()
    upper_lip = landmarks.get_landmark(UPPER_LIP_INNER)
    lip_line = (upper_lip.y + landmarks.get_landmark(LOWER_LIP_INNER).y) / 2
    opening = sampler.sample_condition(0.25) * is_resting * sampler.sample_range(0.03, 0.13)
    dy = grid.y - lip_line
    half_width = 0.24 + dy.relu()
    gap = opening * (-((grid.x - upper_lip.x) / half_width).square()).exp()
    y = y - dy.relu().minimum(gap)
    cavity = (dy * 70).sigmoid() * ((gap - dy - 0.03) * 70).sigmoid() * (opening > 0)
    return Coordinates(grid.x, y), 1 - cavity * sampler.sample_range(-0.3, 0.7)
