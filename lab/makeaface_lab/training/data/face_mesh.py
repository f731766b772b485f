"""Face Mesh as the tracker's teacher: the 68 iBUG landmarks in three dimensions."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from makeaface_lab.training.data.mediapipe_assets import FACE_MESH_ASSET, fetch_mediapipe_asset
from makeaface_models.geometry import Roi
from makeaface_models.landmarks import (
    FLIPPED_LANDMARK_INDICES,
    INNER_FEATURES,
    LEFT_EYE_OUTER,
    RIGHT_EYE_OUTER,
)
from makeaface_models.preprocessing import ImagePyramid
from makeaface_models.tflite_model import TfliteModel
from makeaface_models.types import FloatArray, Image

_INPUT_SIZE = 192
# fmt: off
IBUG_MESH_INDICES = [
    127, 93, 132, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 361, 323, 356,  # jaw
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,  # brows
    168, 197, 5, 4, 98, 97, 2, 326, 327,  # nose
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,  # eyes
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87,  # lips
]
# fmt: on
# iBUG landmarks that define the axes of the head.
_LEFT_AXIS_LANDMARKS = [36, 39, 0, 1]  # Eye corners and upper jaw line.
_RIGHT_AXIS_LANDMARKS = [45, 42, 16, 15]
_UPPER_AXIS_LANDMARKS = [36, 39, 42, 45]  # Eye corners.
_LOWER_AXIS_LANDMARKS = [31, 35, 48, 54, 7, 9]  # Nostrils, mouth corners and chin.


@dataclass(frozen=True, eq=False)
class MeshLabel:
    points: FloatArray  # (68, 3) in pixels; depth increases away from the camera.
    flip_error: float  # Disagreement with the flipped image, in eye spans; 1 if there is no face.


class FaceMesh:
    def __init__(self) -> None:
        self._model = TfliteModel(fetch_mediapipe_asset(FACE_MESH_ASSET))

    def predict_mesh(
        self, pyramid: ImagePyramid, roi: Roi, *, is_flipped: bool = False
    ) -> tuple[FloatArray, float]:
        """Return the (468, 3) mesh in pixels and the face presence logit."""
        crop = pyramid.extract_crop(roi, _INPUT_SIZE)
        crop = crop[:, ::-1] if is_flipped else crop
        rgb_crop = cv2.cvtColor(crop, cv2.COLOR_GRAY2RGB) if crop.ndim == 2 else crop
        outputs = self._model.run_inference(np.divide(rgb_crop, 255, dtype=np.float32))
        presence_logits, coordinates = sorted(outputs, key=len)
        roi_points = coordinates.reshape(-1, 3) / np.float32(_INPUT_SIZE)
        if is_flipped:
            roi_points[:, 0] = 1 - roi_points[:, 0]
        image_points = roi_points * np.float32(roi.size)
        image_points[:, :2] = roi.to_image(roi_points[:, :2])
        return image_points, float(presence_logits[0])

    def label_face(self, image: Image, initial_roi: Roi) -> MeshLabel:
        """Refine `initial_roi`, then average the predictions for the image and its flip."""
        pyramid = ImagePyramid(image)
        roi = compute_next_roi(self.predict_mesh(pyramid, initial_roi)[0])
        mesh, presence_logit = self.predict_mesh(pyramid, roi)
        flipped_mesh, _ = self.predict_mesh(pyramid, compute_next_roi(mesh), is_flipped=True)
        points = mesh[IBUG_MESH_INDICES]
        flipped_points = flipped_mesh[IBUG_MESH_INDICES][FLIPPED_LANDMARK_INDICES]
        eye_span = np.linalg.norm(points[RIGHT_EYE_OUTER] - points[LEFT_EYE_OUTER])
        distances = np.linalg.norm((points - flipped_points)[INNER_FEATURES, :2], axis=1)
        flip_error = float(distances.mean() / eye_span) if presence_logit > 0 else 1.0
        return MeshLabel((points + flipped_points) / 2, flip_error)


def compute_next_roi(mesh: FloatArray) -> Roi:
    """Apply MediaPipe's tracking rule: aligned with the eyes and 1.5 times the size of `mesh`."""
    eye_corners = mesh[[IBUG_MESH_INDICES[LEFT_EYE_OUTER], IBUG_MESH_INDICES[RIGHT_EYE_OUTER]]]
    dx, dy = eye_corners[1, :2] - eye_corners[0, :2]
    rotation = Roi(0, 0, 1, math.atan2(dy, dx))
    upright_points = rotation.from_image(mesh[:, :2])
    x, y = rotation.to_image((upright_points.min(0) + upright_points.max(0))[None] / 2)[0]
    size = 1.5 * float(np.ptp(upright_points, axis=0).max())
    return Roi(float(x), float(y), size, rotation.angle)


def compute_head_angles(points: FloatArray) -> FloatArray:
    """Return (n, 2) yaw and pitch in degrees for (n, 68, 3) points. The median pitch is zero."""
    x_axes = (points[:, _RIGHT_AXIS_LANDMARKS] - points[:, _LEFT_AXIS_LANDMARKS]).sum(1)
    y_axes = points[:, _LOWER_AXIS_LANDMARKS].mean(1) - points[:, _UPPER_AXIS_LANDMARKS].mean(1)
    yaw = np.degrees(np.arcsin(x_axes[:, 2] / np.linalg.norm(x_axes, axis=1)))
    pitch = -np.degrees(np.arcsin(y_axes[:, 2] / np.linalg.norm(y_axes, axis=1)))
    return np.column_stack([yaw, pitch - np.median(pitch)]).astype(np.float32)
