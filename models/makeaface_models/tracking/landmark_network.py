"""The landmark network: 68 landmarks, head pose, and face presence and occlusion logits."""

import cmath
import json
import math
import operator
from typing import NamedTuple

import numpy as np

from makeaface_models.geometry import Roi, RoiFitter
from makeaface_models.landmarks import BROWS, LANDMARK_COUNT, MEDIAN_PITCH_DEGREES, MOUTH
from makeaface_models.paths import MEAN_SHAPE_PATH, TRACKER_MODEL_PATH
from makeaface_models.preprocessing import ImagePyramid
from makeaface_models.tflite_model import TfliteModel
from makeaface_models.types import HeadPose, Points

TRACKER_INPUT_SIZE = 80
TRACKER_MARGIN = 1.3  # The tracker's ROI size divided by the expression crop's.
_TRACKER_CENTER_IN_CROP = (0.5, 0.55)
_MOBILE_LANDMARK_WEIGHT = 0.25  # Brows and lips move with the expression, so they align less.

# Layout of the network's single output. The scales give all fields one range, as int8 requires.
SHAPE_SLICE = slice(0, 136)  # Upright landmarks minus the mean shape.
SHAPE_SCALE = 0.03
ROI_SLICE = slice(136, 140)  # The face's ROI within the input ROI: x, y, log size, angle.
ROI_SCALE = 0.08
ANGLES_SLICE = slice(140, 142)  # Yaw, and pitch from the median, in degrees.
ANGLES_SCALE = 18.0
LOGITS_SLICE = slice(142, 144)  # Presence and occlusion.
LOGITS_SCALE = 3.0
TRACKER_OUTPUT_SIZE = 144
_SCALAR_SCALES = [ROI_SCALE] * 4 + [ANGLES_SCALE] * 2 + [LOGITS_SCALE] * 2
_OCCLUSION_THRESHOLD = -1.0  # Under 1% of muxspace's validation faces exceed this raw logit.


class MeanShape:
    """The median FER2013 landmarks, normalized to the expression crop and to the tracker's ROI."""

    def __init__(self) -> None:
        self.crop_points: Points = np.array(json.loads(MEAN_SHAPE_PATH.read_bytes()), np.float32)
        offsets = (self.crop_points - _TRACKER_CENTER_IN_CROP).astype(np.float32)
        self.tracker_points: Points = offsets / TRACKER_MARGIN + 0.5
        weights = np.ones(LANDMARK_COUNT, np.float32)
        weights[BROWS] = weights[MOUTH] = _MOBILE_LANDMARK_WEIGHT
        self.crop_fitter = RoiFitter(self.crop_points, weights)
        self.tracker_fitter = RoiFitter(self.tracker_points, weights)


class TrackerOutput(NamedTuple):
    landmarks: Points  # In image coordinates.
    pose: HeadPose
    roi: Roi  # The input ROI for the next frame.
    presence_logit: float
    occlusion_logit: float  # Positive if the face is covered.


class LandmarkTracker:
    def __init__(self) -> None:
        self.model = TfliteModel(TRACKER_MODEL_PATH)
        self.mean_shape = MeanShape()
        self._input_size = math.isqrt(self.model.input_size)
        self._centered_shape = (self.mean_shape.tracker_points - 0.5) @ np.array([1, 1j], "c8")

    def predict_landmarks(self, gray_pyramid: ImagePyramid, roi: Roi) -> TrackerOutput:
        """Run the network once on `roi`, which must roughly frame a face."""
        (output,) = self.model.run_on_image(gray_pyramid.extract_crop(roi, self._input_size))
        dx, dy, log_scale, angle, yaw, pitch, presence_logit, occlusion_logit = map(
            operator.mul, output[SHAPE_SLICE.stop :].tolist(), _SCALAR_SCALES
        )
        # Points are complex numbers here, so that a similarity transform is one multiplication.
        center = complex(roi.x, roi.y) + complex(dx, dy) * cmath.rect(roi.size, roi.angle)
        face_roi = Roi(center.real, center.imag, roi.size * math.exp(log_scale), roi.angle + angle)
        shape = output[SHAPE_SLICE].view(np.complex64) * SHAPE_SCALE + self._centered_shape
        points = shape * cmath.rect(face_roi.size, face_roi.angle) + center
        return TrackerOutput(
            points.view(np.float32).reshape(LANDMARK_COUNT, 2),
            HeadPose(yaw, pitch + MEDIAN_PITCH_DEGREES, math.degrees(face_roi.angle)),
            face_roi,
            presence_logit,
            occlusion_logit - _OCCLUSION_THRESHOLD,
        )
