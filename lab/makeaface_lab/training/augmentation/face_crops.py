"""Label-preserving augmentation of expression crops, and input standardization."""

from functools import cache

import torch
from torch import Tensor

from makeaface_lab.training.augmentation.accessories import draw_glasses, draw_hair_and_patch
from makeaface_lab.training.augmentation.face_changes import FaceChanges
from makeaface_lab.training.augmentation.face_geometry import (
    Coordinates,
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
from makeaface_lab.training.augmentation.sampling import Sampler, get_pixel_grid, sample_pixels
from makeaface_lab.training.core.networks import ExpressionNet
from makeaface_models.preprocessing import CROP_SIZE, Window
from makeaface_models.tracking.landmark_network import MeanShape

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
    changes: FaceChanges | None = None,
    jitter: float = 1.0,
) -> Tensor:
    """Return standardized random variations of (n, 1, 48, 48) gray levels in 0..255.

    Args:
        strength: The factor, in 0..1, on the probability of each adverse condition.
        points: (n, 68, 2) landmarks in -1..1; the default is the mean shape.
        changes: Which faces may also blink, talk or lean on a hand.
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
    source, shading = changes.open_mouths(grid, landmarks, sampler) if changes else (grid, 1.0)
    images = sample_pixels(faces / 255, *face_roi.apply_forward(source), "bicubic") * shading
    if changes:
        images = changes.close_eyes(images, grid, landmarks, sampler)
        images = changes.draw_hands(images, grid, landmarks, sampler)
    images = draw_glasses(images, grid, landmarks, sampler)
    images = draw_hair_and_patch(images, grid, landmarks, sampler)
    box_distance = (
        (x - sampler.sample_offset(1)).abs().maximum((y - sampler.sample_offset(1)).abs())
    )
    box = (box_distance < sampler.sample_range(0.1, 0.33)) * sampler.sample_condition(0.15)
    images = apply_illumination(images.lerp(sampler.sample_range(0, 1), box), grid, sampler)
    images = add_backlight(images, sample_background_opacity(grid, sampler), sampler)
    return standardize_images(add_camera_defects(images, sampler) * 255)
