"""Face-metered exposure control.

libcamera meters the entire frame and has no metering region. Its ExposureValue control only scales
a frame-wide target that is clamped at 90% of full scale, and some releases ignore AeExposureMode
while exposure is automatic. So this module computes the exposure time and gain itself.

Exposure is measured in stops: log2 of exposure time in microseconds times gain.
"""

import math
from dataclasses import dataclass

import numpy as np

from makeaface_firmware.camera.base import Image, Metering
from makeaface_firmware.camera.lighting import CENTER_REGION, FRAME_REGION, sample_luma

# Levels are 8-bit luma, and all are estimates. The frame's mean is metered unless that puts the
# face outside a band, so skin keeps its own tone wherever the light allows.
_TARGET_FRAME_MEAN = 115
_MIN_FACE_MEDIAN = 85
_MAX_FACE_MEDIAN = 185
_MAX_FACE_HIGHLIGHT = 240
_HIGHLIGHT_PERCENTILE = 90  # Excludes specular reflections, such as those on glasses.
# Stops of exposure per doubling of luma. sRGB has 2.2; tone curves with more contrast have less.
_TONE_CURVE_EXPONENT = 1.6
_CLIPPED_LEVEL = 250
_CLIPPED_ERROR_STOPS = 1.5  # A clipped region does not show how overexposed it is.

_TIME_CONSTANT_SECONDS = 0.15
_MAX_STOPS_PER_SECOND = 5.0
_MAX_FRAME_INTERVAL_SECONDS = 0.1
_SETTLED_ERROR_STOPS = 0.08
_UNSETTLED_ERROR_STOPS = 0.35  # Hysteresis: a smaller error does not restart the adjustment.
_MAX_DELAY_FRAMES = 9  # A request waits behind 4 queued buffers and the sensor's own delay.

_PREFERRED_MAX_GAIN = 4.0  # Above this, noise is reduced by a longer exposure time.
_PREFERRED_MAX_MICROSECONDS = 33_334  # Limits motion blur, and sustains 30 fps.
_MAX_MICROSECONDS = 66_667  # Used only at the maximum gain.
_MIN_MICROSECONDS = 100


@dataclass(frozen=True)
class Exposure:
    time_microseconds: int
    gain: float

    @property
    def stops(self) -> float:
        return math.log2(self.time_microseconds * self.gain)


def get_flicker_period_microseconds(mains_frequency_hz: int) -> int:
    """Lamps flicker at twice the mains frequency."""
    return round(1e6 / (2 * mains_frequency_hz))


def compute_error_stops(image: Image, metering: Metering) -> float:
    """Return the change of exposure that `image` needs. Without a face, the center is metered."""
    face_luma = sample_luma(image, metering.face_region or CENTER_REGION)
    median, highlight = np.percentile(face_luma, (50, _HIGHLIGHT_PERCENTILE))
    error_stops = _convert_to_stops(_TARGET_FRAME_MEAN, sample_luma(image, FRAME_REGION).mean())
    error_stops = max(error_stops, _convert_to_stops(_MIN_FACE_MEDIAN, median))
    if median >= _CLIPPED_LEVEL:
        return -_CLIPPED_ERROR_STOPS
    error_stops = min(error_stops, _convert_to_stops(_MAX_FACE_MEDIAN, median))
    if metering.face_region:
        # Highlights limit the exposure, but never so far that the face falls below its band.
        highlight_stops = _convert_to_stops(_MAX_FACE_HIGHLIGHT, highlight)
        min_stops = _convert_to_stops(_MIN_FACE_MEDIAN, median)
        error_stops = min(error_stops, max(highlight_stops, min_stops))
    return error_stops


def _convert_to_stops(target_level: float, level: float) -> float:
    return _TONE_CURVE_EXPONENT * math.log2(target_level / max(level, 1))


class ExposureController:
    """A feedback controller for one run of the camera.

    A sensor applies new settings several frames late. Each frame's error is therefore added to the
    exposure that this frame actually had, so that the delay causes no overshoot.

    Attributes:
        is_settled: Whether the latest frame has the exposure that the controller is holding.
    """

    def __init__(self, mains_frequency_hz: int, min_gain: float, max_gain: float) -> None:
        self.is_settled = False
        self._period_microseconds = get_flicker_period_microseconds(mains_frequency_hz)
        self._min_gain = min_gain
        self._max_gain = max_gain
        self._max_period_count = _MAX_MICROSECONDS // self._period_microseconds
        self._min_stops = Exposure(_MIN_MICROSECONDS, min_gain).stops
        max_microseconds = self._max_period_count * self._period_microseconds
        self._max_stops = Exposure(max_microseconds, max_gain).stops
        self._requested_stops: float | None = None
        self._previous_timestamp = 0.0
        self._unchanged_frame_count = 0
        self._has_settled_once = False

    @property
    def is_at_maximum(self) -> bool:
        return (self._requested_stops or 0) >= self._max_stops - _UNSETTLED_ERROR_STOPS

    def update_exposure(
        self, image: Image, timestamp: float, frame_stops: float, metering: Metering
    ) -> Exposure | None:
        """Return the settings to request, or None to keep the current ones.

        Args:
            frame_stops: The exposure of `image`, from the frame's metadata.
            metering: Its lock is ignored until the exposure has settled once, because a round
                that resumes after a pause restarts the camera in the middle of an attempt.
        """
        interval_seconds = min(timestamp - self._previous_timestamp, _MAX_FRAME_INTERVAL_SECONDS)
        self._previous_timestamp = timestamp
        if self._requested_stops is None:  # Take over from libcamera's start-up exposure.
            self._requested_stops = self._clamp_stops(frame_stops)
            return self._split_exposure(self._requested_stops)
        if metering.is_locked and self._has_settled_once:
            return None
        target_stops = self._clamp_stops(frame_stops + compute_error_stops(image, metering))
        error_stops = target_stops - self._requested_stops
        tolerance_stops = _UNSETTLED_ERROR_STOPS if self.is_settled else _SETTLED_ERROR_STOPS
        if abs(error_stops) < tolerance_stops:
            self._unchanged_frame_count += 1
            self.is_settled = self._unchanged_frame_count >= _MAX_DELAY_FRAMES
            self._has_settled_once |= self.is_settled
            return None
        self.is_settled = False
        self._unchanged_frame_count = 0
        step_stops = error_stops * -math.expm1(-interval_seconds / _TIME_CONSTANT_SECONDS)
        max_step_stops = _MAX_STOPS_PER_SECOND * interval_seconds
        self._requested_stops += min(max(step_stops, -max_step_stops), max_step_stops)
        return self._split_exposure(self._requested_stops)

    def _clamp_stops(self, stops: float) -> float:
        return min(max(stops, self._min_stops), self._max_stops)

    def _split_exposure(self, stops: float) -> Exposure:
        """Choose a short time that is a multiple of the flicker period, and the matching gain."""
        product = 2**stops
        period = self._period_microseconds
        if product < period * self._min_gain:  # Only daylight is this bright; it does not flicker.
            return Exposure(round(product / self._min_gain), self._min_gain)
        period_count = min(
            math.ceil(product / (period * _PREFERRED_MAX_GAIN)),
            _PREFERRED_MAX_MICROSECONDS // period,
        )
        period_count = max(period_count, math.ceil(product / (period * self._max_gain)))
        time_microseconds = min(period_count, self._max_period_count) * period
        return Exposure(time_microseconds, min(product / time_microseconds, self._max_gain))
