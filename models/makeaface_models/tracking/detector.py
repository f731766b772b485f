"""Face detection with BlazeFace."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from makeaface_models.geometry import Roi
from makeaface_models.paths import DETECTOR_MODEL_PATH
from makeaface_models.preprocessing import ImagePyramid
from makeaface_models.tflite_model import TfliteModel
from makeaface_models.types import FloatArray, Points

DETECTOR_INPUT_SIZE = 128
# Slightly below MediaPipe's threshold, because the tracker confirms each detection.
_MIN_CONFIDENCE_LOGIT = -0.5
_ANCHOR_GRIDS = ((16, 2), (8, 6))  # (cells per side, anchors per cell)

# Each anchor regresses eight (x, y) pairs: the box center, the box size and six keypoints.
_PAIR_COUNT = 8
_CENTER_PAIR = 0
_SIZE_PAIR = 1
_KEYPOINT_PAIRS = slice(2, None)
_LEFT_EYE, _RIGHT_EYE, _NOSE, _MOUTH, _LEFT_EAR, _RIGHT_EAR = range(6)
_MIN_PROFILE_NOSE_OFFSET = 0.25  # From the midpoint of the ears, in box sizes.


def _generate_anchors() -> Points:
    grids = []
    for cell_count, anchors_per_cell in _ANCHOR_GRIDS:
        centers = (np.arange(cell_count) + 0.5) / cell_count
        grid = np.stack(np.meshgrid(centers, centers), -1).reshape(-1, 2)
        grids.append(grid.repeat(anchors_per_cell, 0))
    return np.concatenate(grids).astype(np.float32)


_ANCHORS = _generate_anchors()


@dataclass(frozen=True, eq=False)
class Detection:
    box: Roi  # From the brows to the chin.
    keypoints: Points  # Both eyes, nose, mouth, both ears.
    confidence_logit: float

    @property
    def is_profile(self) -> bool:
        keypoint_xs = self.box.from_image(self.keypoints)[:, 0]
        ear_midpoint_x = (keypoint_xs[_LEFT_EAR] + keypoint_xs[_RIGHT_EAR]) / 2
        return bool(abs(keypoint_xs[_NOSE] - ear_midpoint_x) > _MIN_PROFILE_NOSE_OFFSET)


def prepare_detector_input(pyramid: ImagePyramid, roi: Roi) -> FloatArray:
    """Return `roi` as a (128, 128, 3) RGB array from -1 to 1, padded with black."""
    crop = pyramid.extract_crop(roi, DETECTOR_INPUT_SIZE, cv2.BORDER_CONSTANT)
    rgb_crop = cv2.cvtColor(crop, cv2.COLOR_GRAY2RGB) if crop.ndim == 2 else crop
    return rgb_crop.astype(np.float32) / np.float32(127.5) - 1


class FaceDetector:
    def __init__(self, path: Path = DETECTOR_MODEL_PATH) -> None:
        self.model = TfliteModel(path)

    def detect_faces(self, pyramid: ImagePyramid, roi: Roi) -> list[Detection]:
        """Return the faces in `roi`, in image coordinates, by descending confidence."""
        outputs = self.model.run_inference(prepare_detector_input(pyramid, roi))
        logits, regressions = sorted(outputs, key=len)
        (anchor_indices,) = np.nonzero(logits > _MIN_CONFIDENCE_LOGIT)
        offsets = regressions.reshape(-1, _PAIR_COUNT, 2)[anchor_indices] / DETECTOR_INPUT_SIZE
        points = offsets + _ANCHORS[anchor_indices, None]
        sizes = offsets[:, _SIZE_PAIR, 0]
        logits = logits[anchor_indices]
        detections = []
        while len(logits):  # Non-maximum suppression that averages the anchors of one face.
            best_index = logits.argmax()
            center_offsets = points[:, _CENTER_PAIR] - points[best_index, _CENTER_PAIR]
            is_same_face = np.abs(center_offsets).max(1) <= abs(sizes[best_index]) / 2
            image_points = roi.to_image(points[is_same_face].mean(0))
            keypoints = image_points[_KEYPOINT_PAIRS]
            dx, dy = keypoints[_RIGHT_EYE] - keypoints[_LEFT_EYE]
            size = float(sizes[is_same_face].mean()) * roi.size
            if size > 0:
                x, y = image_points[_CENTER_PAIR].tolist()
                box = Roi(x, y, size, float(np.arctan2(dy, dx)))
                detections.append(Detection(box, keypoints, float(logits[best_index])))
            points = points[~is_same_face]
            sizes = sizes[~is_same_face]
            logits = logits[~is_same_face]
        return detections
