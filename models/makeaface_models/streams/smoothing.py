"""Temporal smoothing that removes sensor noise without lagging behind real movement."""

import math
from typing import cast

import cv2

from makeaface_models.types import FloatArray


class BoundedSmoother:
    """An exponential moving average that never lags its input by more than a limit.

    Its output depends little on how often the input changes, so a stream whose networks skip
    frames gives the results of one that skips none.
    """

    def __init__(self, time_constant_seconds: float) -> None:
        self._time_constant_seconds = time_constant_seconds
        self._previous: tuple[FloatArray, float] | None = None

    def smooth_values(self, values: FloatArray, time: float, max_lag: float) -> FloatArray:
        """Return the smoothed `values` at `time` seconds, each within `max_lag` of its input."""
        if self._previous:
            previous_values, previous_time = self._previous
            weight = math.exp(-abs(time - previous_time) / self._time_constant_seconds)
            weight = min(weight, max_lag / (cv2.norm(values, previous_values, cv2.NORM_INF) + 1e-9))
            average = cv2.addWeighted(values, 1 - weight, previous_values, weight, 0)
            values = cast(FloatArray, average.reshape(values.shape))
        self._previous = values, time
        return values
