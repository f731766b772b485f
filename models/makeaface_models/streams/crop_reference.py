"""Decides whether a face has changed enough since a network last saw it to run that again."""

import math

import cv2
import numpy as np

from makeaface_models.types import FloatArray, Image

MAX_RESULT_AGE_SECONDS = 0.2
# The limit on the change multiplied by the result's age, so that a sudden change counts at once
# and a small one a few frames later. The change is a root mean square, in standard deviations.
_MAX_CHANGE_SECONDS = 0.007
_FEATURE_WINDOW = np.s_[8:44, 8:40]  # From the brows to the chin.
_THUMBNAIL_SIZE = 16, 18


class CropReference:
    """The (48, 48) crop from which a result was computed at `time` seconds.

    Later crops are compared with this one, and not with their predecessors, so that a slow
    movement adds up.
    """

    def __init__(self, crop: Image, time: float, max_age_seconds: float) -> None:
        self._thumbnail = _create_thumbnail(crop)
        self._time = time
        self._expiry_time = time + max_age_seconds

    def expire(self) -> None:
        self._expiry_time = self._time

    def is_expired(self, time: float) -> bool:
        return not self._time < time < self._expiry_time

    def is_outdated(self, crop: Image, time: float) -> bool:
        if self.is_expired(time):
            return True
        distance = cv2.norm(_create_thumbnail(crop), self._thumbnail)
        change = distance / math.sqrt(self._thumbnail.size)
        return change * (time - self._time) >= _MAX_CHANGE_SECONDS


def _create_thumbnail(crop: Image) -> FloatArray:
    """Return the features at half size, standardized so that a change of exposure is none."""
    thumbnail = cv2.resize(crop[_FEATURE_WINDOW], _THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
    mean, deviation = (value.item() for value in cv2.meanStdDev(thumbnail))
    factor = 1 / (deviation + 1)
    return np.asarray(
        cv2.addWeighted(thumbnail, factor, thumbnail, 0, -mean * factor, dtype=cv2.CV_32F)
    )
