"""The facial movements that make up each expression. Hints and the movement scorer share them."""

from enum import StrEnum
from typing import Literal, NamedTuple

import numpy as np

from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.landmarks import DEFAULT_BASELINE_MEASUREMENTS, FaceMeasurements
from makeaface_models.types import MAX_SCORE, Scores

__all__ = [
    "DEFAULT_BASELINE_MEASUREMENTS",
    "MOVEMENTS",
    "FaceRegion",
    "Hint",
    "Movement",
    "compute_movement_scores",
]

FaceRegion = Literal["brows", "eyes", "nose", "mouth", "face"]

_NOISE_FLOOR = 0.15  # The fraction of a full movement that breathing and tracker noise produce.


class Hint(StrEnum):
    """An instruction to the player. The values are translation and recording keys."""

    RELAX = "relax"
    CORNERS_UP = "corners_up"
    CORNERS_DOWN = "corners_down"
    OPEN_MOUTH = "open_mouth"
    CLOSE_MOUTH = "close_mouth"
    STRETCH_MOUTH = "stretch_mouth"
    WRINKLE_NOSE = "wrinkle_nose"
    WIDEN_EYES = "widen_eyes"
    NARROW_EYES = "narrow_eyes"
    BROWS_UP = "brows_up"
    BROWS_DOWN = "brows_down"
    INNER_BROWS_UP = "inner_brows_up"

    @property
    def region(self) -> FaceRegion:
        """The face region that the screen highlights."""
        return _HINT_REGIONS.get(self, "mouth")


_HINT_REGIONS: dict[Hint, FaceRegion] = {
    Hint.RELAX: "face",
    Hint.WRINKLE_NOSE: "nose",
    Hint.WIDEN_EYES: "eyes",
    Hint.NARROW_EYES: "eyes",
    Hint.BROWS_UP: "brows",
    Hint.BROWS_DOWN: "brows",
    Hint.INNER_BROWS_UP: "brows",
}


class Movement(NamedTuple):
    """A change in one measurement, and its contribution to an expression's score."""

    measurement_name: str  # A field of FaceMeasurements.
    full_change: float  # The signed change from the baseline, in eye spans, that earns `weight`.
    weight: float  # A fraction of the score; a negative weight is a penalty.
    hint: Hint

    def compute_completion(
        self, measurements: FaceMeasurements, baseline_measurements: FaceMeasurements
    ) -> float:
        """Return the fraction of this movement that has been made, from 0 to 1."""
        name = self.measurement_name
        change: float = getattr(measurements, name) - getattr(baseline_measurements, name)
        return min(1.0, max(0.0, (change / self.full_change - _NOISE_FLOOR) / (1 - _NOISE_FLOOR)))


# The movements are those of Ekman and Friesen's prototypes. `full_change` follows the differences
# between FER+'s clear training faces and its neutral ones; `weight` is a guess.
MOVEMENTS = {
    Expression.HAPPY: (
        Movement("lip_corner_height", 0.045, 0.55, Hint.CORNERS_UP),
        Movement("mouth_width", 0.11, 0.45, Hint.CORNERS_UP),
        Movement("brow_height", -0.08, -0.3, Hint.RELAX),
    ),
    Expression.SAD: (
        Movement("lip_corner_height", -0.025, 0.55, Hint.CORNERS_DOWN),
        Movement("inner_brow_height", 0.02, 0.35, Hint.INNER_BROWS_UP),
        Movement("eyelid_gap", -0.02, 0.25, Hint.NARROW_EYES),
        Movement("mouth_opening", 0.15, -0.7, Hint.CLOSE_MOUTH),
        Movement("mouth_width", 0.15, -0.4, Hint.CORNERS_DOWN),
    ),
    Expression.ANGRY: (
        Movement("brow_height", -0.035, 0.55, Hint.BROWS_DOWN),
        Movement("inner_brow_height", -0.02, 0.35, Hint.BROWS_DOWN),
        Movement("eyelid_gap", -0.02, 0.2, Hint.NARROW_EYES),
        Movement("lip_corner_height", 0.07, -0.7, Hint.CORNERS_DOWN),
    ),
    Expression.SURPRISED: (
        Movement("brow_height", 0.05, 0.45, Hint.BROWS_UP),
        Movement("mouth_opening", 0.1, 0.4, Hint.OPEN_MOUTH),
        Movement("eyelid_gap", 0.015, 0.25, Hint.WIDEN_EYES),
        Movement("mouth_width", 0.12, -0.7, Hint.OPEN_MOUTH),
    ),
    Expression.SCARED: (
        Movement("eyelid_gap", 0.015, 0.4, Hint.WIDEN_EYES),
        Movement("inner_brow_height", 0.02, 0.3, Hint.INNER_BROWS_UP),
        Movement("mouth_width", 0.05, 0.25, Hint.STRETCH_MOUTH),
        Movement("mouth_opening", 0.05, 0.15, Hint.OPEN_MOUTH),
        Movement("lip_corner_height", 0.06, -0.6, Hint.CORNERS_DOWN),
    ),
    Expression.DISGUSTED: (
        Movement("upper_lip_height", 0.055, 0.5, Hint.WRINKLE_NOSE),
        Movement("eyelid_gap", -0.035, 0.3, Hint.NARROW_EYES),
        Movement("brow_height", -0.05, 0.3, Hint.BROWS_DOWN),
        Movement("mouth_width", 0.15, -0.7, Hint.CORNERS_DOWN),
    ),
}


def compute_movement_scores(
    measurements: FaceMeasurements, baseline_measurements: FaceMeasurements
) -> Scores:
    """Score each expression by its weighted movements. Neutral is 10 minus the highest other."""
    weighted_sums = [
        sum(
            movement.weight * movement.compute_completion(measurements, baseline_measurements)
            for movement in MOVEMENTS[expression]
        )
        for expression in EXPRESSIONS[1:]
    ]
    fractions = np.clip(weighted_sums, 0, 1)
    return MAX_SCORE * np.array([1 - fractions.max(), *fractions], np.float32)
