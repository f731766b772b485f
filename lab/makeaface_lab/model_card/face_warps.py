"""Simulated head turns, blinks and mouth movements, made by warping a photograph on its 3D mesh."""

from typing import cast

import cv2
import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial.transform import Rotation

from makeaface_lab.training.data.face_mesh import IBUG_MESH_INDICES, FaceMesh, compute_next_roi
from makeaface_models.geometry import Roi
from makeaface_models.landmarks import LEFT_EYE_OUTER, RIGHT_EYE_OUTER
from makeaface_models.preprocessing import ImagePyramid
from makeaface_models.types import FloatArray, Image

_GRID_STEP = 2  # The warp is interpolated at every second pixel.
_ANCHOR_COUNT = 24
_ANCHOR_RADIUS = 1.5  # In eye spans. The image outside this circle does not move.
_SHADOW_COLOR = (45, 25, 25)
# Face Mesh indices, each list from the image's left to its right.
_UPPER_EYELIDS = [246, 161, 160, 159, 158, 157, 173, 398, 384, 385, 386, 387, 388, 466]
_LOWER_EYELIDS = [7, 163, 144, 145, 153, 154, 155, 382, 381, 380, 374, 373, 390, 249]
_UPPER_LIP_EDGE = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
_LOWER_LIP_EDGE = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
_LOWER_LIP = [
    *_LOWER_LIP_EDGE[1:-1], 96, 89, 179, 86, 15, 316, 403, 319, 325,
    77, 90, 180, 85, 16, 315, 404, 320, 307, 146, 91, 181, 84, 17, 314, 405, 321, 375,
]  # fmt: skip


class FaceWarper:
    """Warps one roughly upright face. `roi` is the tracker's ROI for it."""

    def __init__(self, face_mesh: FaceMesh, frame: Image, roi: Roi) -> None:
        pyramid = ImagePyramid(frame)
        mesh, _ = face_mesh.predict_mesh(pyramid, roi)
        self._mesh, _ = face_mesh.predict_mesh(pyramid, compute_next_roi(mesh))
        self._frame = frame
        points = self._mesh[IBUG_MESH_INDICES]
        self._eye_span = float(np.linalg.norm(points[RIGHT_EYE_OUTER] - points[LEFT_EYE_OUTER]))

    def rotate_head(self, yaw_degrees: float = 0, pitch_degrees: float = 0) -> Image:
        """Turn the nose to the image's right by `yaw_degrees`, and up by `pitch_degrees`."""
        pivot = self._mesh.mean(0) + np.array([0, 0, self._eye_span * 0.3])
        rotation = Rotation.from_euler("yx", (-yaw_degrees, -pitch_degrees), degrees=True)
        return self._warp_frame(rotation.apply(self._mesh - pivot) + pivot)

    def close_eyes(self) -> Image:
        """Cover each eye with the skin color above it, and draw the lashes on the lower lid."""
        frame = self._frame.copy()
        for upper_lid, lower_lid in zip(
            np.split(self._mesh[_UPPER_EYELIDS, :2], 2),
            np.split(self._mesh[_LOWER_EYELIDS, :2], 2),
            strict=True,
        ):
            mask = np.zeros(frame.shape[:2], np.uint8)
            outline = np.vstack([upper_lid, lower_lid[::-1]]).round().astype(np.int32)
            cv2.fillPoly(mask, [outline], 1)
            cv2.polylines(mask, [outline], True, 1, max(1, round(self._eye_span * 0.05)))
            frame = cast(Image, cv2.inpaint(frame, mask, 3, cv2.INPAINT_TELEA))
            lashes = lower_lid.round().astype(np.int32)
            thickness = max(1, round(self._eye_span * 0.015))
            cv2.polylines(frame, [lashes], False, _SHADOW_COLOR, thickness, cv2.LINE_AA)
        return frame

    def open_mouth(self, opening: float) -> Image:
        """Lower the jaw by `opening` eye spans, as in speech."""
        mesh = self._mesh.copy()
        lip_edge = mesh[_LOWER_LIP_EDGE]
        is_jaw = mesh[:, 1] > lip_edge[:, 1].max() + self._eye_span * 0.03
        is_jaw[_LOWER_LIP] = True
        offsets = (mesh[:, 0] - lip_edge[:, 0].mean()) / np.ptp(lip_edge[:, 0])
        mesh[:, 1] += is_jaw * opening * self._eye_span * np.exp(-3 * offsets**2)
        outline = mesh[_UPPER_LIP_EDGE + _LOWER_LIP_EDGE[::-1], :2].round().astype(np.int32)
        frame = self._warp_frame(mesh)
        return cast(Image, cv2.fillPoly(frame, [outline], _SHADOW_COLOR, cv2.LINE_AA))

    def _warp_frame(self, moved_mesh: FloatArray) -> Image:
        height, width = self._frame.shape[:2]
        angles = np.linspace(0, 2 * np.pi, _ANCHOR_COUNT, endpoint=False)
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        anchors = self._mesh[:, :2].mean(0) + directions * self._eye_span * _ANCHOR_RADIUS
        displacements = np.vstack([(self._mesh - moved_mesh)[:, :2], np.zeros_like(anchors)])
        interpolate = LinearNDInterpolator(
            np.vstack([moved_mesh[:, :2], anchors]), displacements, 0
        )
        rows, columns = np.mgrid[:height:_GRID_STEP, :width:_GRID_STEP] + _GRID_STEP / 2
        flow = cv2.resize(interpolate(columns, rows).astype(np.float32), (width, height))
        flags = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP
        return cast(Image, cv2.remap(self._frame, flow, None, flags, None, cv2.BORDER_REPLICATE))  # type: ignore[call-overload]
