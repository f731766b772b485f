"""The pipeline's per-frame value types. The kiosk never writes them to disk."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float32]
Image = NDArray[np.uint8]  # (height, width, 3) RGB, or (height, width) grayscale.
Points = NDArray[np.float32]  # (n, 2) x, y in pixels; the origin is the first pixel's outer corner.
Scores = NDArray[np.float32]  # (7,) from 0 to MAX_SCORE, in the order of EXPRESSIONS.

MAX_SCORE = 10


class FaceStatus(StrEnum):
    """Whether a frame was scored and, if not, the reason. The values are a released format."""

    OK = "ok"
    NO_FACE = "no_face"
    TOO_FAR = "too_far"
    TOO_DARK = "too_dark"
    TURNED_AWAY = "turned_away"
    COVERED = "covered"
    OFF_CENTER = "off_centre"  # The face is partly outside the frame.
    TWO_FACES = "two_faces"
    BACKLIT = "backlit"  # The face is too dark, and the background is bright.
    BLURRED = "blurred"


@dataclass(frozen=True)
class HeadPose:
    """Angles in degrees. Positive is nose to the image's right, nose up, and clockwise."""

    yaw: float
    pitch: float
    roll: float


@dataclass(frozen=True, eq=False)
class Face:
    """An aligned face: the input of every scorer."""

    landmarks: Points  # 68 points in iBUG order, in frame coordinates.
    pose: HeadPose
    crop: Image  # (48, 48) grayscale, upright, framed like FER2013's images.
    crop_landmarks: Points  # The same landmarks in crop coordinates.
    occlusion_logit: float = 0.0  # The tracker's. It rises when a hand touches the face.
    eye_contrast: float = 0.0  # It falls when the eyes close. A stream averages out blinks.


@dataclass(frozen=True, eq=False)
class FaceLocation:
    """Where a face is. `landmarks` and `pose` are None if only the detector recognized it."""

    box: tuple[float, float, float, float]  # Left, top, width and height, from brows to chin.
    landmarks: Points | None = None
    pose: HeadPose | None = None


@dataclass(frozen=True, eq=False)
class FrameResult:
    """The pipeline's output. `face` and `scores` are set if and only if `status` is OK."""

    status: FaceStatus
    time: float = 0.0  # Seconds, on the frame source's clock.
    face: Face | None = None
    scores: Scores | None = None  # With the baseline subtracted, if there is one.
    gains: FloatArray | None = None  # (7,) baseline gains, if there is a baseline.
    uncorrected_scores: Scores | None = None  # Before the baseline is subtracted.
    location: FaceLocation | None = None  # Set whenever the face was found, even if refused.
