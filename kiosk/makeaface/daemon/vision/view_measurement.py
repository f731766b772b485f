"""Measures the light and the face's position, for the set-up's advice on the camera."""

from makeaface.domain.checks import CameraObservation
from makeaface.game.setup import messages
from makeaface_firmware.camera.base import Frame, Region
from makeaface_firmware.camera.lighting import FRAME_REGION, assess_lighting, sample_luma
from makeaface_models.landmarks import INNER_FEATURES
from makeaface_models.types import FrameResult


def measure_view(frame: Frame, result: FrameResult, fps: float) -> messages.CameraViewMeasured:
    height, width = frame.image.shape[:2]
    mean_level = float(sample_luma(frame.image, FRAME_REGION).mean())
    face_size = face_center_y = pitch_degrees = face_region = None
    if location := result.location:
        _, top, _, box_height = location.box
        face_size = box_height / height
        face_center_y = (top + box_height / 2) / height
        pitch_degrees = location.pose.pitch if location.pose else None
        if location.landmarks is not None:
            face_region = Region.from_points(location.landmarks[INNER_FEATURES], frame.image.shape)
    return messages.CameraViewMeasured(
        CameraObservation(width, height, fps, mean_level),
        assess_lighting(frame, face_region).value,
        face_size,
        face_center_y,
        pitch_degrees,
    )
