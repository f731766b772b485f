"""Mirror averaging for any scorer, so that compared methods share one inference procedure."""

from dataclasses import replace

import numpy as np

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.metrics import ScoreMatrix
from makeaface_models.landmarks import FLIPPED_LANDMARK_INDICES
from makeaface_models.preprocessing import CROP_SIZE
from makeaface_models.types import Face, Points


def _mirror_points(points: Points, axis_x: float) -> Points:
    mirrored = points[FLIPPED_LANDMARK_INDICES]
    mirrored[:, 0] = 2 * axis_x - mirrored[:, 0]
    return mirrored


def mirror_face(face: Face) -> Face:
    return replace(
        face,
        landmarks=_mirror_points(face.landmarks, float(face.landmarks[:, 0].mean())),
        pose=replace(face.pose, yaw=-face.pose.yaw, roll=-face.pose.roll),
        crop=np.ascontiguousarray(face.crop[:, ::-1]),
        crop_landmarks=_mirror_points(face.crop_landmarks, CROP_SIZE / 2),
    )


def append_mirrored_faces(dataset: Dataset) -> Dataset:
    """Return the rows of `dataset`, followed by the same rows with mirrored faces."""
    faces = [*dataset.faces, *map(mirror_face, dataset.faces)]
    return replace(dataset, samples=[*dataset.samples] * 2, faces=faces)


def average_mirrored_scores(scores: ScoreMatrix) -> ScoreMatrix:
    """Average the two halves of the scores of `append_mirrored_faces`."""
    original, mirrored = np.split(scores, 2)
    return np.asarray((original + mirrored) / 2, np.float32)
