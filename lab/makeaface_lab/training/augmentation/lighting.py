"""Lighting and camera defects for batches of (n, 1, size, size) gray levels in 0..1."""

import torch
from torch import Tensor
from torch.nn import functional

from makeaface_lab.training.augmentation.face_geometry import Coordinates
from makeaface_lab.training.augmentation.sampling import Sampler, get_pixel_grid

_BLUR_KERNEL_SIZE = 9


def apply_illumination(images: Tensor, grid: Coordinates, sampler: Sampler) -> Tensor:
    """Vary gamma (which also imitates skin tone), light direction, shadows and exposure."""
    log_gamma = sampler.sample_offset(0.35) + sampler.sample_condition(0.3) * sampler.sample_range(
        -0.3, 0.55
    )
    images = images.clamp(0.004, 1) ** log_gamma.exp()
    gradient = grid.x * sampler.sample_offset(0.25) + grid.y * sampler.sample_offset(0.2)
    angle = sampler.sample_offset(1) ** 3 * 1.6
    distance = grid.x * (angle.cos() * sampler.sample_sign()) + grid.y * angle.sin()
    shadow = ((distance + sampler.sample_offset(0.3)) * sampler.sample_range(2, 12)).sigmoid()
    shadow = shadow * (sampler.sample_condition(0.25) * sampler.sample_range(0.3, 0.85))
    exposure = 1 + sampler.sample_condition(0.15) * sampler.sample_range(0, 0.7)
    return (images * gradient.exp() * (1 - shadow) * exposure).clamp(max=1)


def sample_background_opacity(grid: Coordinates, sampler: Sampler) -> Tensor:
    """Return 0 inside and 1 outside a random outline of the head, in face coordinates."""
    half_width = sampler.sample_range(0.8, 1.25) - grid.y.clamp(
        0, 1.1
    ) ** 2.5 * sampler.sample_range(0.2, 0.55)
    crown = (sampler.sample_range(-0.6, -0.3) - grid.y).relu().square()
    half_width = half_width - crown * sampler.sample_range(0.4, 1.6)
    distance = (grid.x + sampler.sample_offset(0.08)).abs() - half_width
    return (distance * sampler.sample_range(10, 50)).sigmoid()


def add_backlight(images: Tensor, background_opacity: Tensor, sampler: Sampler) -> Tensor:
    """Underexpose the person, add veiling glare, and make the background bright."""
    person = images * sampler.sample_range(0.35, 0.85).square() + sampler.sample_range(0, 0.15)
    backlit = person.lerp(1 - sampler.sample_range(0, 0.7).square(), background_opacity)
    return images.lerp(backlit, sampler.sample_condition(0.2))


def add_camera_defects(images: Tensor, sampler: Sampler) -> Tensor:
    """Apply defocus or sharpening, motion blur of up to 8 pixels, low exposure and noise."""
    x, y = (
        axis * _BLUR_KERNEL_SIZE / 2 for axis in get_pixel_grid(_BLUR_KERNEL_SIZE, images.device)
    )
    angle = sampler.sample_offset(1) ** 3 * 1.57  # Heads move mostly sideways.
    half_length = sampler.sample_condition(0.25) * sampler.sample_range(0.5, 3.5)
    along = ((x * angle.cos() + y * angle.sin()).abs() - half_length).relu()
    across = y * angle.cos() - x * angle.sin()
    sigma = 0.3 + sampler.sample_condition(0.3) * sampler.sample_range(0, 0.7)
    kernels = ((along.square() + across.square()) / (-2 * sigma.square())).exp()
    kernels = kernels / kernels.sum((2, 3), keepdim=True)
    padded = functional.pad(images, (_BLUR_KERNEL_SIZE // 2,) * 4, "replicate")
    images = functional.conv2d(padded.transpose(0, 1), kernels, groups=len(images)).transpose(0, 1)
    smoothed = functional.avg_pool2d(images, 3, 1, 1, count_include_pad=False)
    images = images.lerp(smoothed, sampler.sample_range(-0.8, 0.6).clamp(max=0))
    gain = 1 - sampler.sample_condition(0.25) * sampler.sample_range(0.3, 0.9)
    noise_level = sampler.sample_condition(0.5) * sampler.sample_range(0, 1).square() * 0.025
    images = images * gain + torch.randn_like(images) * noise_level * gain.sqrt()
    return (images.clamp(0, 1) * 255).round() / 255
