"""Simulated classroom conditions: noise, camera position, light, blur, and things on the face."""

import math
from functools import cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from makeaface_models.landmarks import BROWS, LEFT_EYE, MOUTH, NOSE_TIP, RIGHT_EYE
from makeaface_models.types import Image, Points

_FLARE_LEVEL = 25  # Gray levels that a window adds to the entire frame.
_HAIR_LEVEL = 40
_THIN_GLASSES_COLOR = (30, 30, 30)
_FRAME_WIDTH = 640  # Of the frames that `add_noise` and `transform_frame` take.
_FRAME_HEIGHT = 480
_NOISE_GRAY_LEVELS = 4
_NOISE_OFFSET_COUNT = 420
_LUMINANCE_NOISE_GRAY_LEVELS = 3


@cache
def _generate_noise() -> NDArray[np.int16]:
    shape = _FRAME_HEIGHT + _NOISE_OFFSET_COUNT, _FRAME_WIDTH, 3
    return np.random.default_rng(0).normal(0, _NOISE_GRAY_LEVELS, shape).round().astype(np.int16)


def add_noise(frame: Image, seed: int) -> Image:
    """Add Gaussian sensor noise with a standard deviation of 4 gray levels."""
    top = seed * 37 % _NOISE_OFFSET_COUNT
    noise = _generate_noise()[top : top + _FRAME_HEIGHT]
    return np.asarray(cv2.add(frame, noise, dtype=cv2.CV_8U), np.uint8)


def transform_frame(
    frame: Image, *, angle_degrees: float = 0, zoom: float = 1, shift_x: float = 0
) -> Image:
    """Rotate counterclockwise and scale about the center, then shift right by `shift_x` pixels."""
    if zoom < 0.7:  # Prevent aliasing.
        frame = np.asarray(cv2.GaussianBlur(frame, (0, 0), 0.35 / zoom), np.uint8)
    matrix = cv2.getRotationMatrix2D((_FRAME_WIDTH / 2, _FRAME_HEIGHT / 2), angle_degrees, zoom)
    matrix[0, 2] += shift_x
    size = _FRAME_WIDTH, _FRAME_HEIGHT
    return np.asarray(
        cv2.warpAffine(frame, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.uint8
    )


def generate_luminance_noise(frame: Image, rng: np.random.Generator) -> NDArray[np.float64]:
    """Return noise to add to a `frame` of any size. It is the same in every channel."""
    return rng.normal(0, _LUMINANCE_NOISE_GRAY_LEVELS, (*frame.shape[:2], 1))


class FacePainter:
    """Draws on copies of `frame`, in coordinates that follow the face with these `landmarks`.

    The origin is between the eyes, x points to the image's right and y down, and the unit is the
    distance between the eye centers.
    """

    def __init__(self, frame: Image, landmarks: Points) -> None:
        self._frame = frame
        self._eye_centers = landmarks[LEFT_EYE].mean(0), landmarks[RIGHT_EYE].mean(0)
        points = landmarks @ (1, 1j)
        left_eye = points[LEFT_EYE].mean()
        right_eye = points[RIGHT_EYE].mean()
        origin = (left_eye + right_eye) / 2
        self._eye_distance = float(abs(right_eye - left_eye))
        self._landmarks = (points - origin) / (right_eye - left_eye)
        rows, columns = np.indices(frame.shape[:2], np.float32)
        pixels = ((columns + 1j * rows - origin) / (right_eye - left_eye)).astype(np.complex64)
        self._x = pixels.real
        self._y = pixels.imag

    def add_backlight(self, exposure: float) -> Image:
        """Put a white window behind the head, and multiply the head's brightness by `exposure`."""
        is_window = self._compute_radius(0, 0.15, 1.12, 1.85) > 1
        return self._blend_mask(is_window, 255, self._frame * np.float32(exposure) + _FLARE_LEVEL)

    def add_directional_light(self, angle_degrees: float, shadow_fraction: float) -> Image:
        """Shade one half of the face to `shadow_fraction`. Angle 0 is from the right."""
        angle = math.radians(angle_degrees)
        distances = self._x * math.cos(angle) - (self._y - 0.5) * math.sin(angle)
        factors = shadow_fraction + (1 - shadow_fraction) * (0.5 + np.tanh(distances * 2) / 2)
        return cast(Image, cv2.convertScaleAbs(self._frame * factors[..., None]))

    def add_thin_glasses(self) -> Image:
        frame = self._frame.copy()
        left_eye, right_eye = self._eye_centers
        eye_offset = right_eye - left_eye
        lens_radii = int(eye_offset[0] * 0.42), int(eye_offset[0] * 0.3)
        thickness = max(2, int(eye_offset[0] / 22))
        for eye in self._eye_centers:
            center = eye.astype(int).tolist()
            cv2.ellipse(frame, center, lens_radii, 0, 0, 360, _THIN_GLASSES_COLOR, thickness)
        bridge = [(left_eye + eye_offset * alpha).astype(int).tolist() for alpha in (0.42, 0.58)]
        cv2.line(frame, bridge[0], bridge[1], _THIN_GLASSES_COLOR, thickness)
        return frame

    def add_thick_glasses(self) -> Image:
        radii = np.minimum(*(self._compute_radius(x, 0.04, 0.42, 0.3) for x in (-0.5, 0.5)))
        is_bridge = (abs(self._x) < 0.1) & (abs(self._y) < 0.035)
        return self._blend_mask((abs(radii - 1) < 0.1) | is_bridge, 22)

    def add_fringe(self) -> Image:
        """Draw dark hair down to the top of the brows."""
        edge = self._landmarks[BROWS].imag.mean() - 0.05 + 0.025 * np.sin(self._x * 40)
        return self._blend_mask(
            (self._y < edge) & (self._y > -1.3) & (abs(self._x) < 1.1), _HAIR_LEVEL
        )

    def add_eye_patch(self) -> Image:
        return self._blend_mask(self._compute_radius(0.5, 0, 0.42, 0.33) < 1, 185)

    def add_hair_over_eye(self) -> Image:
        is_hair = (
            (self._x < -0.2 - 0.35 * self._y) & (self._x > -1.2) & (abs(self._y + 0.45) < 0.85)
        )
        return self._blend_mask(is_hair, _HAIR_LEVEL)

    def add_mask(self) -> Image:
        """Draw a pale blue face mask from the nose to the chin."""
        mouth = self._landmarks[MOUTH].mean()
        is_mask = self._compute_radius(mouth.real, mouth.imag - 0.1, 0.95, 0.8) < 1
        is_below_nose = self._y > self._landmarks[NOSE_TIP].imag - 0.15
        return self._blend_mask(is_mask & is_below_nose, (160, 195, 220))

    def add_fist(self, x: float, y: float) -> Image:
        """Draw a fist in the skin's color, centered `x` and `y` from the middle of the mouth."""
        mouth = self._landmarks[MOUTH].mean()
        x, y = mouth.real + x, mouth.imag + y
        radii = self._compute_radius(x, y, 0.6, 0.5)
        is_wrist = (abs(self._x - x) < 0.38) & (self._y > y)
        skin = np.median(self._frame[self._compute_radius(0, 0.55, 0.6, 0.15) < 1], axis=0)
        knuckles = np.cos((self._x - x) * np.pi / 0.28) ** 16 * (self._y < y + 0.1)
        shading = 1.05 - 0.25 * np.minimum(radii, 1) ** 4 - 0.3 * knuckles
        return self._blend_mask((radii < 1) | is_wrist, shading[..., None] * skin)

    def add_motion_blur(self, length: float, angle_degrees: float = 0) -> Image:
        """Blur along a line whose `length` is in eye distances."""
        radius = length * self._eye_distance / 2
        size = math.ceil(radius) + 1
        rows, columns = np.mgrid[-size : size + 1, -size : size + 1]
        offsets = (columns + 1j * rows) * np.exp(1j * math.radians(angle_degrees))
        kernel = (radius + 0.5 - abs(offsets.real)).clip(0, 1) * (1 - abs(offsets.imag)).clip(0)
        return cast(Image, cv2.filter2D(self._frame, -1, kernel / kernel.sum()))

    def add_defocus(self, sigma: float) -> Image:
        """Blur with a Gaussian whose `sigma` is in eye distances."""
        return cast(Image, cv2.GaussianBlur(self._frame, (0, 0), sigma * self._eye_distance))

    def _compute_radius(
        self, x: float, y: float, x_radius: float, y_radius: float
    ) -> NDArray[np.float32]:
        """Return each pixel's distance from (`x`, `y`), scaled to be 1 on the given ellipse."""
        return np.asarray(np.hypot((self._x - x) / x_radius, (self._y - y) / y_radius), np.float32)

    def _blend_mask(
        self, mask: NDArray[np.bool_], color: ArrayLike, frame: ArrayLike | None = None
    ) -> Image:
        alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1)[..., None]
        background = np.asarray(self._frame if frame is None else frame, np.float32)
        blended = background + (np.asarray(color, np.float32) - background) * alpha
        return cast(Image, cv2.convertScaleAbs(blended))
