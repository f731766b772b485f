"""The interface that every scorer implements."""

from abc import ABC, abstractmethod

from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scoring.baseline import FaceBaseline, subtract_baseline
from makeaface_models.scoring.gain import (
    compute_log_odds_gains,
    discount_open_mouth,
    discount_posture,
)
from makeaface_models.types import Face, FloatArray, Scores


class Scorer(ABC):
    """Maps an aligned face to seven scores."""

    name: str  # Stored with each try: "network", "movement" or "forest".
    version: str  # Hashed into each attempt's model version; changes whenever the weights do.
    expressions: tuple[Expression, ...] = EXPRESSIONS  # Any other expression scores 0.

    @abstractmethod
    def score_face(self, face: Face) -> Scores:
        """Score `face` without a baseline."""

    def score_stream_face(self, face: Face) -> Scores:
        """Score one of many frames, which are averaged, so that speed matters more."""
        return self.score_face(face)

    def compare_with_baseline(
        self, face: Face, scores: Scores, baseline: FaceBaseline
    ) -> tuple[Scores, FloatArray]:
        """Return `face`'s `scores` with `baseline` subtracted, and its baseline gains."""
        gains = compute_log_odds_gains(scores, baseline.scores)
        gains = discount_open_mouth(discount_posture(gains, face, baseline), face, baseline)
        return subtract_baseline(scores, baseline.scores), gains
