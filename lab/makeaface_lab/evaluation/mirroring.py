"""Mirror averaging for any scorer, so that compared methods share one inference procedure."""

from dataclasses import dataclass, replace

import numpy as np

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.evaluation.method import Method
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.methods.tasks import LearningTask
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


@dataclass(frozen=True)
class MirroredMethod(Method):
    """Averages the scores of `method` for each test face and for its mirror image."""

    method: Method

    def predict_faces(
        self, train_set: Dataset, test_set: Dataset, task: LearningTask
    ) -> Predictions:
        faces = [*test_set.faces, *map(mirror_face, test_set.faces)]
        doubled_set = replace(test_set, samples=[*test_set.samples] * 2, faces=faces)
        predictions = self.method.predict_faces(train_set, doubled_set, task)
        original, mirrored = np.split(predictions.scores, 2)
        return replace(predictions, dataset=test_set, scores=(original + mirrored) / 2)
