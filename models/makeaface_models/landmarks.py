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

CHIN = 8
LEFT_BROW_OUTER = 17
LEFT_BROW_INNER = 21
RIGHT_BROW_INNER = 22
RIGHT_BROW_OUTER = 26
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
LOWER_LIP_BOTTOM = 57
UPPER_LIP_INNER = 62
LOWER_LIP_INNER = 66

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

    lip_corners: float  # Height of the mouth corners above the lip center.
    mouth_width: float
    mouth_open: float
    upper_lip: float  # Height of the upper lip relative to the eye line.
    lids: float  # Gap between the eyelids.
    brows: float  # Height of the brows above the eye line.
    inner_brows: float  # Height of the inner brow ends above the outer ends.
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
