"""The FER+ and muxspace faces of one split, with votes and Face Mesh labels, as tensors."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import torch
from torch import Tensor

from makeaface_lab.datasets.ferplus import load_ferplus
from makeaface_lab.datasets.muxspace import load_muxspace
from makeaface_lab.datasets.sample import Split
from makeaface_lab.metrics import ScoreMatrix
from makeaface_lab.paths import get_data_root
from makeaface_lab.training.augmentation.face_changes import ClosedEyes
from makeaface_lab.training.augmentation.face_crops import get_mean_points
from makeaface_lab.training.augmentation.face_geometry import (
    Coordinates,
    fit_face_roi,
    split_points,
)
from makeaface_lab.training.augmentation.sampling import sample_pixels
from makeaface_lab.training.core.precision import get_training_device
from makeaface_lab.training.data.face_mesh import compute_head_angles
from makeaface_lab.training.data.mesh_labels import (
    load_ferplus_mesh_labels,
    load_muxspace_mesh_labels,
)
from makeaface_models.expressions import CLASS_COUNT, Expression
from makeaface_models.landmarks import FLIPPED_LANDMARK_INDICES, LEFT_EYE, RIGHT_EYE
from makeaface_models.preprocessing import CROP_SIZE

MAX_USABLE_FLIP_ERROR = 0.15
_CLOSED_EYES_FRACTION = 0.006  # Of the pool.
_MAX_FRONTAL_YAW_DEGREES = 20
_CALM_CLASS_INDICES = [Expression.NEUTRAL.class_index, Expression.SAD.class_index]


@dataclass(frozen=True)
class FacePool:
    """Every face twice: the second half of each tensor holds the horizontal flips."""

    images: Tensor  # (n, 1, 48, 48) uint8. muxspace is framed like FER2013.
    points: Tensor  # (n, 68, 2) in -1..1; the mean shape above MAX_USABLE_FLIP_ERROR.
    angles: Tensor  # (n, 2) yaw and pitch in degrees.
    flip_errors: Tensor  # (n,)
    votes: Tensor  # (n, 8) fractions; one-hot for muxspace.
    is_ferplus: Tensor  # (n,)


def append_other_class(votes: ScoreMatrix) -> Tensor:
    """Extend (n, 7) vote fractions with an eighth column so that every row sums to one."""
    fractions = torch.from_numpy(votes)
    return torch.cat([fractions, (1 - fractions.sum(1, keepdim=True)).clamp(min=0)], dim=1)


@cache
def load_face_pool(split: Split) -> FacePool:
    """Load `split` onto the training device."""
    sources = load_ferplus_mesh_labels(split), load_muxspace_mesh_labels(split)
    crops = [
        cv2.resize(image, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)
        for source in sources
        for image in source.images
    ]
    images = torch.from_numpy(np.array(crops))[:, None]
    mesh = np.concatenate([source.points * 2 / source.images.shape[-1] - 1 for source in sources])
    flip_errors = torch.from_numpy(np.concatenate([source.flip_errors for source in sources]))
    points = torch.from_numpy(mesh[:, :, :2]).float()
    points[flip_errors > MAX_USABLE_FLIP_ERROR] = get_mean_points(points.device)
    angles = torch.from_numpy(compute_head_angles(mesh))
    ferplus_votes = append_other_class(load_ferplus(get_data_root() / "ferplus", split).votes)
    photos = load_muxspace(get_data_root() / "muxspace", split)
    muxspace_votes = torch.eye(CLASS_COUNT)[[photo.expression.class_index for photo in photos]]
    negate_first = torch.tensor([-1.0, 1.0])
    tensors = (
        torch.cat([images, images.flip(3)]),
        torch.cat([points, points[:, FLIPPED_LANDMARK_INDICES] * negate_first]),
        torch.cat([angles, angles * negate_first]),
        flip_errors.repeat(2),
        torch.cat([ferplus_votes, muxspace_votes]).repeat(2, 1),
        (torch.arange(len(images)) < len(ferplus_votes)).repeat(2),
    )
    return FacePool(*(tensor.to(get_training_device()) for tensor in tensors))


def find_closed_eyes(pool: FacePool) -> ClosedEyes:
    """Return the frontal faces in which both eyes are brighter than the line of the lower lids.

    Face Mesh leaves closed lids apart, so its landmarks only locate the eyes.
    """
    points = split_points(pool.points)
    roi = fit_face_roi(points)
    landmarks = roi.apply_inverse(points)
    dx = torch.linspace(-0.08, 0.08, 5, device=pool.images.device)
    images = pool.images.float()

    def measure_closure(eye: slice) -> Tensor:
        x, y = landmarks.compute_center(eye)
        lid, lashes = (
            sample_pixels(images, *roi.apply_forward(Coordinates(x + dx, y + dy + 0 * dx)))
            for dy in (-0.025, 0.055)
        )
        return ((lid.amin(3) + 10) / (lashes.mean(3) + 10)).flatten()

    closures = measure_closure(LEFT_EYE).minimum(measure_closure(RIGHT_EYE))
    is_candidate = (pool.flip_errors < 0.04) & (pool.angles[:, 0].abs() < _MAX_FRONTAL_YAW_DEGREES)
    is_candidate &= pool.votes[:, _CALM_CLASS_INDICES].sum(1) > 0.7
    rows = (closures * is_candidate).topk(math.ceil(len(closures) * _CLOSED_EYES_FRACTION)).indices
    return ClosedEyes(pool.images[rows], pool.points[rows])


def compute_rarity_weights(pool: FacePool) -> Tensor:
    """Return sampling weights that favor rare expressions by the fourth root of their rarity."""
    frequencies = pool.votes[pool.is_ferplus].mean(0).clamp(min=1e-3)
    class_weights = frequencies**-0.25
    class_weights[-1] = 1  # The "other" class is never a target.
    return pool.votes @ class_weights
