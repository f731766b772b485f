"""The convolutional expression scorer."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np

from makeaface_models.errors import ModelError
from makeaface_models.expressions import CLASS_COUNT
from makeaface_models.paths import EXPRESSION_MODEL_PATH
from makeaface_models.preprocessing import CROP_SIZE
from makeaface_models.scorers.base import Scorer
from makeaface_models.tflite_model import TfliteModel
from makeaface_models.types import MAX_SCORE, Face, FloatArray, Image, Scores


def convert_logits_to_scores(logits: FloatArray) -> Scores:
    """Convert (..., 8) logits to (..., 7) scores: 10 * softmax, without the "other" class."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    scores: Scores = odds[..., :-1] * (MAX_SCORE / odds.sum(-1, keepdims=True))
    return scores


class NetworkScorer(Scorer):
    """Estimates how many of ten raters would label the face with each expression."""

    name = "network"

    def __init__(self, path: Path = EXPRESSION_MODEL_PATH) -> None:
        self.model = TfliteModel(path)
        if (self.model.input_size, self.model.output_sizes) != (CROP_SIZE**2, [CLASS_COUNT]):
            raise ModelError(f"{path} is not an expression model: make one with `lab adapt`")
        self.version = self.model.digest[:12]

    def score_face(self, face: Face) -> Scores:
        return self.score_crop(face.crop)

    def score_crop(self, crop: Image) -> Scores:
        """Score a (48, 48) `crop`, averaging logits with its horizontal flip to reduce error."""
        (logits,) = self.model.run_on_image(crop)
        (flipped_logits,) = self.model.run_on_image(cast(Image, cv2.flip(crop, 1)))
        return convert_logits_to_scores((logits + flipped_logits) / 2)

    def score_stream_face(self, face: Face) -> Scores:
        (logits,) = self.model.run_on_image(face.crop)
        return convert_logits_to_scores(logits)
