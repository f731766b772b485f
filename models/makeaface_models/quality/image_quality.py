"""Contrast and blur of an aligned (48, 48) crop."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from makeaface_models.preprocessing import CROP_SIZE
from makeaface_models.types import FloatArray, Image

_FACE_WINDOW = np.s_[12:42, 12:36]  # From the brows to the lower lip, without the background.
# Sharpness in one direction is the mean power in a fine band over that in a coarse band, in cycles
# per crop pixel. Motion by an eighth of the crop's width cancels the fine band.
_FINE_BAND = 0.16, 0.21
_COARSE_BAND = 0.03, 0.1
_MAX_CROSS_FREQUENCY = 0.3
# By direction in degrees. On validation faces, each limit refuses about 3% of faces blurred by a
# sixteenth of the crop, which keep their scores, and over 90% of those blurred by an eighth.
_MIN_SHARPNESS = {0: 0.011, 45: 0.012, 90: 0.015, 135: 0.012}
_TAPER_FRACTION = 0.7


def _build_taper(start: int, stop: int) -> NDArray[np.float64]:
    """Return a Tukey window over the crop pixels from `start` to `stop`."""
    positions = (np.arange(CROP_SIZE) - start + 1) / (stop - start + 1)
    ramp = (np.minimum(positions, 1 - positions) * 2 / _TAPER_FRACTION).clip(0, 1)
    return np.asarray(np.sin(ramp * np.pi / 2) ** 2)


def _build_band_weights(low: float, high: float) -> FloatArray:
    """Return a row of weights over the half spectrum's real and imaginary parts, per direction."""
    frequencies = np.fft.fftfreq(CROP_SIZE)
    spectrum_points = frequencies + 1j * frequencies[:_ROW_COUNT, None]
    rows = []
    for degrees in _MIN_SHARPNESS:
        points = spectrum_points * np.exp(1j * math.radians(degrees))
        mask = (low <= abs(points.real)) & (abs(points.real) < high)
        weights = (mask & (abs(points.imag) < _MAX_CROSS_FREQUENCY)).astype(np.float32)
        weights[0] /= 2  # Every other row also stands for its mirror image.
        rows.append(weights.repeat(2) / weights.sum())
    return np.array(rows)


_ROW_COUNT = 19  # No band reaches a higher vertical frequency.
_TAPER = np.outer(_build_taper(8, 48), _build_taper(6, 42)).astype(np.float32)
_MEAN_WEIGHTS = (_TAPER / _TAPER.sum()).ravel()
# A row's product with the power spectrum is negative if the crop is blurred in that direction.
_BLUR_WEIGHTS = _build_band_weights(*_FINE_BAND) - _build_band_weights(*_COARSE_BAND) * np.array(
    list(_MIN_SHARPNESS.values()), np.float32
).reshape(-1, 1)


def measure_contrast(crop: Image) -> tuple[float, float]:
    """Return the mean and standard deviation of the face's gray levels, without the background."""
    mean, deviation = cv2.meanStdDev(crop[_FACE_WINDOW])
    return mean.item(), deviation.item()


def is_blurred(crop: Image) -> bool:
    """Whether motion or defocus has removed the detail that the score depends on."""
    pixels = crop.astype(np.float32)
    pixels -= _MEAN_WEIGHTS.dot(pixels.ravel())
    pixels *= _TAPER
    coefficients = cv2.dft(pixels, flags=cv2.DFT_COMPLEX_OUTPUT)[:_ROW_COUNT].ravel()
    margins: list[float] = _BLUR_WEIGHTS.dot(coefficients * coefficients).tolist()
    return min(margins) < 0
