"""Distinguishes a person from a picture of one by motion. No face is compared with another."""

import math
from statistics import median
from typing import cast

import cv2
import numpy as np

from makeaface_models.geometry import is_same_position
from makeaface_models.landmarks import INNER_FEATURES, measure_face
from makeaface_models.preprocessing import FramePyramids
from makeaface_models.tracking.landmark_network import TrackerOutput
from makeaface_models.types import Image

# After moving once, a face counts as a person until it has been motionless for this long.
_MAX_MOTIONLESS_SECONDS = 30.0
_RECHECK_SECONDS = 2.0  # Between checks of a face that has moved recently.
_PATCH_SIZE = 96
_FLOW_WINDOW = (15, 15)
_POINT_STRIDE = 3
_MIN_TRANSLATION_PIXELS = 0.15  # In the patch: about 0.4 mm of head movement.
_MIN_FLOW_PIXELS = 0.4  # In any direction, as when the head rolls.
_MAX_FLOW_OFFSET = 0.05  # In ROI sizes. A larger displacement needs no optical flow.
# Changes in eye spans that only a blink or a mouth movement produces.
_MIN_LID_CHANGE = 0.03
_MIN_MOUTH_CHANGE = 0.05


class MotionProbe:
    """Watches one face for head movement, blinks and mouth movement.

    Until its first motion, the face counts as a person for `grace_seconds` only.
    """

    def __init__(
        self, frame: FramePyramids, output: TrackerOutput, time: float, grace_seconds: float
    ) -> None:
        self.has_moved = False
        self._expiry_time = time + grace_seconds
        self._next_check_time = time
        self._set_reference(frame, output)

    def is_person(self, time: float) -> bool:
        return time < self._expiry_time

    def update_motion(self, frame: FramePyramids, output: TrackerOutput, time: float) -> None:
        if time <= self._next_check_time:
            return
        if self._detect_motion(frame, output):
            self.has_moved = True
            self._expiry_time = time + _MAX_MOTIONLESS_SECONDS
            self._set_reference(frame, output)
        if self._expiry_time - time > _MAX_MOTIONLESS_SECONDS / 2:
            self._next_check_time = time + _RECHECK_SECONDS

    def _set_reference(self, frame: FramePyramids, output: TrackerOutput) -> None:
        self.roi = output.roi
        self._measurements = measure_face(output.landmarks)
        self._patch = self._extract_patch(frame)
        points = output.landmarks[INNER_FEATURES][::_POINT_STRIDE]
        self._points = self.roi.from_image(points, _PATCH_SIZE)

    def _detect_motion(self, frame: FramePyramids, output: TrackerOutput) -> bool:
        if not is_same_position(output.roi, self.roi, _MAX_FLOW_OFFSET):
            return True
        measurements = measure_face(output.landmarks)
        reference = self._measurements
        mouth_change = math.hypot(
            measurements.mouth_opening - reference.mouth_opening,
            measurements.mouth_width - reference.mouth_width,
        )
        lid_change = abs(measurements.eyelid_gap - reference.eyelid_gap)
        if lid_change > _MIN_LID_CHANGE or mouth_change > _MIN_MOUTH_CHANGE:
            return True
        patch = self._extract_patch(frame)
        points, _, _ = cv2.calcOpticalFlowPyrLK(
            self._patch, patch, self._points, self._points.copy(), winSize=_FLOW_WINDOW, maxLevel=0
        )
        flow = points - self._points
        # Medians ignore a shadow or a passer-by that crosses part of a picture. Noise cancels
        # in the median translation, so that can have the lower threshold.
        translation = math.hypot(*map(median, flow.T.tolist()))
        distance: float = median(np.hypot(*flow.T).tolist())
        return translation > _MIN_TRANSLATION_PIXELS or distance > _MIN_FLOW_PIXELS

    def _extract_patch(self, frame: FramePyramids) -> Image:
        """Return the reference ROI divided by its local mean, which cancels changes of light."""
        patch = frame.gray.extract_crop(self.roi, _PATCH_SIZE).astype(np.float32) + 1
        detail = cv2.blur(patch, (3, 3))
        return cast(Image, cv2.divide(detail, cv2.blur(patch, (11, 11)), None, 128, cv2.CV_8U))
