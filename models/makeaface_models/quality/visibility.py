"""Alignment of a tracked face, and the reason why a face cannot be scored."""

from dataclasses import replace

import cv2
import numpy as np

from makeaface_models.geometry import Roi
from makeaface_models.landmarks import INNER_FEATURES
from makeaface_models.preprocessing import CROP_SIZE, DARK_FRAME_MEAN, FramePyramids
from makeaface_models.quality.image_quality import is_blurred, measure_contrast
from makeaface_models.scoring.photometry import measure_eye_contrast
from makeaface_models.tracking.face_finder import FaceCandidate
from makeaface_models.tracking.landmark_network import TRACKER_MARGIN, TrackerOutput
from makeaface_models.types import Face, FaceLocation, FaceStatus, Image

_MIN_CROP_PIXELS = 52
# A crop is also too small if it is below both of these: pixels, and a fraction of the frame.
_FAR_CROP_PIXELS = 94
_FAR_CROP_FRACTION = 0.18
# FER2013 has few training faces beyond these angles.
_MAX_YAW_DEGREES = 40
_MIN_PITCH_DEGREES = -48
_MAX_PITCH_DEGREES = 30
# Standard deviations of the face's gray levels. Its mean would depend on skin tone.
_MIN_CONTRAST = 2.5  # At this, sensor noise moves a validation face's score by 0.7 on average.
_MIN_COVERED_CONTRAST = 8.0  # Below this, a face looks covered because it is dark.
_MAX_DARK_LEVEL = 80  # A brighter face without contrast is not dark.
_THUMBNAIL_SIZE = 16
_CENTRAL_CELLS = np.s_[4:12, 4:12]
_HEAD_CELLS = np.s_[6:10, 7:9]
_MAX_SILHOUETTE_LEVEL = 45
_WINDOW_LEVEL = 200
_MIN_WINDOW_FRACTION = 0.15  # Of the frame.
_CERTAIN_OCCLUSION_LOGIT = 4.0  # A mask or hand has so little detail that it can look blurred.


def locate_face(candidate: FaceCandidate) -> FaceLocation:
    roi = candidate.roi
    size = roi.size / TRACKER_MARGIN
    box = roi.x - size / 2, roi.y - size / 2, size, size
    output = candidate.tracker_output
    return FaceLocation(box, output.landmarks, output.pose) if output else FaceLocation(box)


def diagnose_missing_face(frame: FramePyramids) -> FaceStatus:
    """Return the status of a frame in which no face was found."""
    thumbnail = frame.gray.extract_crop(frame.get_full_roi(), _THUMBNAIL_SIZE)
    if _has_window(thumbnail):
        is_silhouette = thumbnail[_HEAD_CELLS].mean() < _MAX_SILHOUETTE_LEVEL
        return FaceStatus.BACKLIT if is_silhouette else FaceStatus.NO_FACE
    is_dark = thumbnail[_CENTRAL_CELLS].mean() < DARK_FRAME_MEAN
    return FaceStatus.TOO_DARK if is_dark else FaceStatus.NO_FACE


def diagnose_unconfirmed_face(frame: FramePyramids, candidate: FaceCandidate) -> FaceStatus:
    """Return the status of a face that the detector found and the tracker rejected."""
    crop_roi = replace(candidate.roi, size=candidate.roi.size / TRACKER_MARGIN)
    crop = frame.gray.extract_crop(crop_roi, CROP_SIZE)
    if status := _diagnose_light(frame, crop, _MIN_COVERED_CONTRAST):
        return status
    if candidate.is_profile:
        return FaceStatus.TURNED_AWAY
    return FaceStatus.BLURRED if is_blurred(crop) else FaceStatus.COVERED


def align_face(
    frame: FramePyramids, output: TrackerOutput, crop_roi: Roi, occlusion_margin: float
) -> Face | FaceStatus:
    """Return the face in `crop_roi`, or the reason why it cannot be scored.

    `occlusion_margin` is added to the occlusion logit before it is compared with any limit.
    """
    far_size = min(_FAR_CROP_PIXELS, max(frame.width, frame.height) * _FAR_CROP_FRACTION)
    if crop_roi.size < max(_MIN_CROP_PIXELS, far_size):
        return FaceStatus.TOO_FAR
    left, top, width, height = cv2.boundingRect(output.landmarks[INNER_FEATURES])
    if min(left, top) < 0 or left + width > frame.width or top + height > frame.height:
        return FaceStatus.OFF_CENTER
    crop = frame.gray.extract_crop(crop_roi, CROP_SIZE)
    occlusion_logit = output.occlusion_logit + occlusion_margin
    is_covered = occlusion_logit > 0
    if status := _diagnose_light(
        frame, crop, _MIN_COVERED_CONTRAST if is_covered else _MIN_CONTRAST
    ):
        return status
    yaw, pitch = output.pose.yaw, output.pose.pitch
    if abs(yaw) > _MAX_YAW_DEGREES or not _MIN_PITCH_DEGREES < pitch < _MAX_PITCH_DEGREES:
        return FaceStatus.TURNED_AWAY
    if occlusion_logit <= _CERTAIN_OCCLUSION_LOGIT and is_blurred(crop):
        return FaceStatus.BLURRED
    if is_covered:
        return FaceStatus.COVERED
    crop_landmarks = crop_roi.from_image(output.landmarks, CROP_SIZE)
    eye_contrast = measure_eye_contrast(crop, crop_landmarks)
    return Face(
        output.landmarks, output.pose, crop, crop_landmarks, output.occlusion_logit, eye_contrast
    )


def _diagnose_light(frame: FramePyramids, crop: Image, min_contrast: float) -> FaceStatus | None:
    """Return BACKLIT or TOO_DARK if the face in `crop` has too little light, otherwise None."""
    mean, contrast = measure_contrast(crop)
    if mean > _MAX_DARK_LEVEL or contrast >= min_contrast:
        return None
    thumbnail = frame.gray.extract_crop(frame.get_full_roi(), _THUMBNAIL_SIZE)
    return FaceStatus.BACKLIT if _has_window(thumbnail) else FaceStatus.TOO_DARK


def _has_window(thumbnail: Image) -> bool:
    return bool((thumbnail > _WINDOW_LEVEL).mean() > _MIN_WINDOW_FRACTION)
