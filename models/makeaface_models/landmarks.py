"""Indices of the 68 iBUG landmarks, and lip, eyelid and brow measurements derived from them.

Left and right are as seen in the image.
"""

from typing import NamedTuple

import numpy as np

from makeaface_models.types import FloatArray, HeadPose, Points

LANDMARK_COUNT = 68

JAW = slice(0, 17)
INNER_FEATURES = slice(17, 68)
BROWS = slice(17, 27)
LEFT_BROW = slice(17, 22)
RIGHT_BROW = slice(22, 27)
NOSE = slice(27, 36)
EYES = slice(36, 48)
LEFT_EYE = slice(36, 42)
RIGHT_EYE = slice(42, 48)
MOUTH = slice(48, 68)
OUTER_LIPS = slice(48, 60)
INNER_LIPS = slice(60, 68)

LEFT_BROW_INNER = 21
RIGHT_BROW_INNER = 22
NOSE_BRIDGE = 27
NOSE_TIP = 30
NOSE_BASE = 33
LEFT_EYE_OUTER = 36
LEFT_EYE_INNER = 39
RIGHT_EYE_INNER = 42
RIGHT_EYE_OUTER = 45
LEFT_MOUTH_CORNER = 48
UPPER_LIP_TOP = 51
RIGHT_MOUTH_CORNER = 54
UPPER_LIP_INNER = 62
LOWER_LIP_INNER = 66
FLIPPED_LANDMARK_INDICES = [  # The index of each iBUG landmark after a horizontal flip.
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, 35, 34, 33, 32, 31,
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65,
]  # fmt: skip

_EYE_CORNERS = (LEFT_EYE_OUTER, LEFT_EYE_INNER, RIGHT_EYE_INNER, RIGHT_EYE_OUTER)
_UPPER_EYELIDS = (37, 38, 43, 44)
_LOWER_EYELIDS = (40, 41, 46, 47)
_BROW_CENTERS = (19, 20, 21, 22, 23, 24)
_OUTER_BROW_ENDS = (17, 18, 25, 26)
_INNER_BROW_ENDS = (20, 21, 22, 23)
_MOUTH_CORNERS = (LEFT_MOUTH_CORNER, RIGHT_MOUTH_CORNER)
_LIP_CENTER = (UPPER_LIP_TOP, UPPER_LIP_INNER, UPPER_LIP_INNER, LOWER_LIP_INNER)
_UPPER_LIP_OUTER_EDGE = (50, 51, 52)
_UPPER_LIP_INNER_EDGE = (61, 62, 63)
_LOWER_LIP_INNER_EDGE = (65, 66, 67)
_X_AXIS = 0
_Y_AXIS = 1


class FaceMeasurements(NamedTuple):
    """Distances in eye spans: fractions of the distance between the outer eye corners."""

    lip_corner_height: float  # Above the lip center.
    mouth_width: float
    mouth_opening: float
    upper_lip_height: float  # Above the eye line, and so negative.
    eyelid_gap: float
    brow_height: float  # Above the eye line.
    inner_brow_height: float  # Above the outer ends of the brows.
    brow_gap: float


# The mean of FER+'s neutral training faces.
DEFAULT_BASELINE_MEASUREMENTS = FaceMeasurements(
    -0.016, 0.524, 0.017, -0.671, 0.09, 0.248, 0.038, 0.33
)
# FER2013's median head is lowered, compared with those of the `acted` clips, which face the camera.
MEDIAN_PITCH_DEGREES = -10.4
DEFAULT_BASELINE_POSE = HeadPose(0, MEDIAN_PITCH_DEGREES, 0)


def _build_measurement_weights() -> FloatArray:
    """Return the (8, 136) matrix that maps flattened upright landmarks to measurements."""
    # Each measurement is mean(minuend points) - mean(subtrahend points) along one axis.
    differences = (
        (_Y_AXIS, _LIP_CENTER, _MOUTH_CORNERS),
        (_X_AXIS, (RIGHT_MOUTH_CORNER,), (LEFT_MOUTH_CORNER,)),
        (_Y_AXIS, _LOWER_LIP_INNER_EDGE, _UPPER_LIP_INNER_EDGE),
        (_Y_AXIS, _EYE_CORNERS, _UPPER_LIP_OUTER_EDGE),
        (_Y_AXIS, _LOWER_EYELIDS, _UPPER_EYELIDS),
        (_Y_AXIS, _EYE_CORNERS, _BROW_CENTERS),
        (_Y_AXIS, _OUTER_BROW_ENDS, _INNER_BROW_ENDS),
        (_X_AXIS, (RIGHT_BROW_INNER,), (LEFT_BROW_INNER,)),
    )
    weights = np.zeros((len(differences), LANDMARK_COUNT, 2), np.float32)
    for row, (axis, minuend, subtrahend) in zip(weights, differences, strict=True):
        np.add.at(row[:, axis], list(minuend), 1 / len(minuend))
        np.add.at(row[:, axis], list(subtrahend), -1 / len(subtrahend))
    return weights.reshape(len(differences), -1)


MEASUREMENT_WEIGHTS = _build_measurement_weights()


def measure_face(landmarks: Points) -> FaceMeasurements:
    """Measure (68, 2) `landmarks`. The result is invariant to translation, scale and roll."""
    dx, dy = landmarks[RIGHT_EYE_OUTER] - landmarks[LEFT_EYE_OUTER]
    upright_points = landmarks @ np.array([[dx, -dy], [dy, dx]]) / (dx * dx + dy * dy)
    return FaceMeasurements(*(MEASUREMENT_WEIGHTS @ upright_points.ravel()).tolist())
