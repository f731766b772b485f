"""Measurements of an aligned face's gray levels, for comparison with its baseline."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from makeaface_models.landmarks import EYES
from makeaface_models.scoring.movements import FaceRegion
from makeaface_models.types import Image, Points

_EYE_HALF_WIDTH = 2  # In crop pixels.
_CHEEK_OFFSET = 4
_REGION_ROWS = {
    "brows": (7, 17),
    "eyes": (14, 24),
    "nose": (21, 34),
    "mouth": (31, 45),
    "face": (7, 45),
}
_REGION_COLUMNS = 11, 37


def measure_eye_contrast(crop: Image, crop_landmarks: Points) -> float:
    """Return the log ratio of the cheeks' gray level to the eyes', which closed lids reduce.

    The landmarks cannot show a blink: the tracker, like Face Mesh, leaves closed lids apart.
    """
    centers = crop_landmarks[EYES].reshape(2, -1, 2).mean(1) - 0.5
    contrast = 0.0
    for x, y in centers.clip(_EYE_HALF_WIDTH, len(crop) - _CHEEK_OFFSET - 2).tolist():
        left = round(x) - _EYE_HALF_WIDTH
        top = int(y - 0.5)
        alpha = y - 0.5 - top
        patch = crop[top : top + _CHEEK_OFFSET + 3, left : left + 2 * _EYE_HALF_WIDTH + 1]
        row_sums = patch.sum(1).tolist()
        eye_sum = row_sums[0] * (1 - alpha) + row_sums[1] * alpha
        contrast += math.log((row_sums[-1] + row_sums[-2] + 2) / (2 * eye_sum + 2)) / 2
    return contrast


def measure_region_change(crop: Image, baseline_crop: Image, region: FaceRegion) -> float:
    """Return 1 minus the correlation of `region`'s vertical gradients: 0 if it has not changed.

    The best of the alignments within one pixel counts.
    """
    top, bottom = _REGION_ROWS[region]
    left, right = _REGION_COLUMNS
    template = np.diff(baseline_crop[top:bottom, left:right].astype(np.float32), axis=0)
    area = np.diff(crop[top - 1 : bottom + 1, left - 1 : right + 1].astype(np.float32), axis=0)
    windows = sliding_window_view(area, template.shape).reshape(-1, template.size)
    norms = np.linalg.norm(windows, axis=1) * np.linalg.norm(template) + 1
    return 1 - float((windows @ template.ravel() / norms).max())
