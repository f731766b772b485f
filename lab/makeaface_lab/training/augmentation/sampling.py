"""Random parameters and coordinate grids for batched augmentation on any device."""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Sampler:
    """Samples one parameter for each image of a batch, with shape (image_count, 1, 1, 1)."""

    image_count: int
    device: torch.device
    strength: float | Tensor = 1.0  # Multiplies the probability of `sample_condition`.

    def sample_range(self, minimum: float, maximum: float) -> Tensor:
        return torch.empty(self.image_count, 1, 1, 1, device=self.device).uniform_(minimum, maximum)

    def sample_offset(self, limit: float) -> Tensor:
        return self.sample_range(-limit, limit)

    def sample_flag(self, probability: float | Tensor) -> Tensor:
        return (self.sample_range(0, 1) < probability).float()

    def sample_condition(self, probability: float) -> Tensor:
        return self.sample_flag(probability * self.strength)

    def sample_sign(self) -> Tensor:
        return self.sample_flag(0.5) * 2 - 1

    def sample_rows(self, table: Tensor) -> Tensor:
        return table[torch.randint(len(table), (self.image_count,), device=self.device)]

    def sample_smooth_noise(self, size: int, row_count: int, column_count: int) -> Tensor:
        """Return (image_count, 1, size, size) noise, interpolated from a coarse normal grid."""
        coarse = torch.randn(self.image_count, 1, row_count, column_count, device=self.device)
        return functional.interpolate(coarse, (size, size), mode="bilinear")


class WeightedIndexSampler:
    def __init__(self, weights: Tensor) -> None:
        self._boundaries = (weights.double().cumsum(0) / weights.sum()).float()[:-1].contiguous()

    def sample_indices(self, count: int) -> Tensor:
        quantiles = torch.rand(count, device=self._boundaries.device)
        return torch.searchsorted(self._boundaries, quantiles, right=True)


@cache
def get_pixel_grid(size: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return the x and y of every pixel center in -1..1, each with shape (1, 1, size, size)."""
    axis = (torch.arange(size, device=device) + 0.5) * 2 / size - 1
    y, x = torch.meshgrid(axis, axis, indexing="ij")
    return x[None, None].contiguous(), y[None, None].contiguous()


def sample_pixels(
    images: Tensor, x: Tensor, y: Tensor, mode: str = "bilinear", padding_mode: str = "border"
) -> Tensor:
    """Interpolate (n, c, h, w) `images` at (n, 1, rows, columns) coordinates in -1..1."""
    grid = torch.stack([x[:, 0], y[:, 0]], dim=-1)
    return functional.grid_sample(images, grid, mode, padding_mode, align_corners=False)
