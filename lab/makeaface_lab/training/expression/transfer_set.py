"""The distillation images: the training faces, and morphs of pairs of them.

Morphs supply new identities and faint expressions. The teacher labels each image once.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from makeaface_lab.training.augmentation.face_crops import standardize_images
from makeaface_lab.training.augmentation.face_geometry import (
    Coordinates,
    fit_face_roi,
    split_points,
)
from makeaface_lab.training.augmentation.sampling import (
    WeightedIndexSampler,
    get_pixel_grid,
    sample_pixels,
)
from makeaface_lab.training.core.trainer import predict_outputs
from makeaface_lab.training.data.face_pool import FacePool, compute_rarity_weights, load_face_pool
from makeaface_models.preprocessing import CROP_SIZE

_MAX_MORPH_FLIP_ERROR = 0.06
_MORPH_BATCH_SIZE = 1000
_REAL_FACE_FRACTION = 0.5  # Of the student's samples.


@dataclass(frozen=True)
class TransferSet:
    images: Tensor  # (n, 1, 48, 48) uint8
    points: Tensor  # (n, 68, 2) in -1..1
    logits: Tensor  # (n, 8), from the teacher.
    index_sampler: WeightedIndexSampler


def build_transfer_set(teacher: nn.Module, morph_count: int) -> TransferSet:
    pool = load_face_pool("train")
    morph_images, morph_points = _generate_morphs(pool, morph_count)
    images = torch.cat([pool.images, morph_images])
    real_weights = compute_rarity_weights(pool)
    real_weights *= _REAL_FACE_FRACTION / real_weights.sum()
    morph_weights = real_weights.new_full([morph_count], (1 - _REAL_FACE_FRACTION) / morph_count)
    batches = map(standardize_images, torch.split(images, _MORPH_BATCH_SIZE))
    logits = [predict_outputs(teacher, inputs) for inputs in batches]
    return TransferSet(
        images,
        torch.cat([pool.points, morph_points]),
        torch.cat(logits),
        WeightedIndexSampler(torch.cat([real_weights, morph_weights])),
    )


def _generate_morphs(pool: FacePool, morph_count: int) -> tuple[Tensor, Tensor]:
    generator = torch.Generator().manual_seed(0)  # On the CPU, so that every device agrees.
    weights = (compute_rarity_weights(pool) * (pool.flip_errors < _MAX_MORPH_FLIP_ERROR)).cpu()
    weights = weights.round(decimals=1)
    indices = torch.multinomial(weights, 2 * morph_count, replacement=True, generator=generator)
    parameters = torch.rand(morph_count, 5, generator=generator).to(pool.images.device)
    yaws = pool.angles[:, 0].cpu().round()
    images = []
    points = []
    for batch_indices, batch_parameters in zip(
        torch.split(indices, 2 * _MORPH_BATCH_SIZE),
        torch.split(parameters, _MORPH_BATCH_SIZE),
        strict=True,
    ):
        # Sorting both halves by yaw pairs faces of similar pose.
        first, second = (half[yaws[half].argsort(stable=True)] for half in batch_indices.chunk(2))
        batch_images, batch_points = _blend_faces(pool, first, second, batch_parameters)
        images.append(batch_images)
        points.append(batch_points)
    return torch.cat(images), torch.cat(points)


def _blend_faces(
    pool: FacePool, first: Tensor, second: Tensor, parameters: Tensor
) -> tuple[Tensor, Tensor]:
    """Blend the shapes and textures of pairs of faces, by (n, 5) uniform `parameters`.

    30% only warp the first face towards the second's shape, 40% blend both, and 30% join the first
    face's upper half to the second's lower half. Every morph also gets new facial proportions.
    """
    mode, shape_alpha, texture_alpha, boundary, bend = parameters.T[..., None, None, None]
    sources = [split_points(pool.points[indices]) for indices in (first, second)]
    rois = [fit_face_roi(landmarks) for landmarks in sources]
    shapes = [roi.apply_inverse(landmarks) for roi, landmarks in zip(rois, sources, strict=True)]
    shape = Coordinates(*(a.lerp(b, shape_alpha) for a, b in zip(*shapes, strict=True)))
    shape = Coordinates(shape.x, shape.y + (0.16 * bend - 0.05) * (1 - shape.y.square()).relu())
    pixels = Coordinates(*get_pixel_grid(CROP_SIZE, parameters.device))
    grid = rois[0].apply_inverse(pixels)
    # Inverse distance weighting spreads the landmarks' displacements over the pixels.
    squared_distances = (grid.x.flatten(1)[..., None] - shape.x[:, 0]).square()
    squared_distances += (grid.y.flatten(1)[..., None] - shape.y[:, 0]).square()
    weights = (squared_distances + 0.015) ** -2
    weights /= weights.sum(-1, keepdim=True)
    textures = []
    for indices, roi, source_shape in zip((first, second), rois, shapes, strict=True):
        displacements = weights @ (source_shape.to_points() - shape.to_points())
        dx, dy = (axis.reshape(grid.x.shape) for axis in displacements.unbind(-1))
        source = roi.apply_forward(Coordinates(grid.x + dx, grid.y + dy))
        textures.append(sample_pixels(pool.images[indices].float(), *source, "bicubic"))
    # The second texture takes the brightness and contrast of the first, so that no seam shows.
    (first_std, first_mean), (second_std, second_mean) = (
        torch.std_mean(texture[..., 12:42, 12:36], (2, 3), keepdim=True) for texture in textures
    )
    matched = (textures[1] - second_mean) * first_std / (second_std + 1) + first_mean
    lower_half = ((grid.y - 0.3 * boundary) * 12).sigmoid()
    alpha = torch.where(mode < 0.7, texture_alpha * (mode > 0.3) * 0.7, lower_half)
    images = textures[0].lerp(matched, alpha).round().clamp(0, 255).byte()
    return images, rois[0].apply_forward(shape).to_points()
