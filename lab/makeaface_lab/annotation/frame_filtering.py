"""Guess What?: label frames by their prompt, then drop those least likely to show it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from makeaface_lab.metrics import UNCLEAR_LABEL, Labels, Mask
from makeaface_models.expressions import EXPRESSIONS, Expression

_Array = NDArray[np.float64]
FRAME_INTERVAL_SECONDS = 0.2  # The paper's 5 frames per second, and its search step for α and β.
_CONFIDENCE_STEP = 0.01
_TOLERANCE_SECONDS = 1e-6
_MAX_FOLD_COUNT = 10
# A NaN confidence comes from a scorer that was not trained on the prompt, and is skipped.
_ENSEMBLES: dict[str, Callable[[_Array], _Array]] = {
    "confidence": lambda confidences: np.take_along_axis(
        confidences, np.isfinite(confidences).argmax(1)[:, None], 1
    )[:, 0],
    "min": lambda confidences: np.fmin.reduce(confidences, 1),
    "max": lambda confidences: np.fmax.reduce(confidences, 1),
    "mean": lambda confidences: np.nansum(confidences, 1) / np.isfinite(confidences).sum(1),
}
FILTER_METHODS = ("boundary", "sub-bounds", *_ENSEMBLES)


@dataclass(frozen=True, eq=False)
class PromptedFrames:
    """The frames recorded while a prompt was displayed. Every array has one row per frame."""

    targets: Labels
    elapsed_seconds: _Array  # Since the prompt appeared.
    remaining_seconds: _Array  # Until the prompt disappeared.
    confidences: _Array  # Shape (frames, scorers), 0 to 1, for the prompt; 0 without a face.
    rated_labels: Labels  # The raters' majority label, or UNCLEAR_LABEL.
    subjects: NDArray[np.str_]

    def select_rows(self, mask: Mask) -> "PromptedFrames":
        return PromptedFrames(*(column[mask] for column in vars(self).values()))


@dataclass(frozen=True)
class Thresholds:
    alpha_seconds: float = 0.0  # α: dropped after the prompt appears.
    beta_seconds: float = 0.0  # β: dropped before the prompt disappears.
    min_confidence: float = 0.0  # λ: 0 keeps every frame.


# Used when there are no ratings to search on. α is the paper's optimum over all expressions. Its β
# of 1.2 s covers a parent tilting a phone, which the kiosk does not need; β and λ are guesses.
DEFAULT_THRESHOLDS = Thresholds(alpha_seconds=0.8, beta_seconds=0.2, min_confidence=0.05)


@dataclass(frozen=True)
class Purity:
    """Counts among the frames that a filter keeps."""

    matching_count: int  # Rated as showing the prompt.
    rated_count: int
    kept_count: int


def apply_thresholds(frames: PromptedFrames, method: str, thresholds: Thresholds) -> Mask:
    """Return the frames that `method` keeps (the paper's equations 1 to 3)."""
    if method == "boundary":
        return np.ones(len(frames.targets), bool)
    is_kept = frames.elapsed_seconds >= thresholds.alpha_seconds - _TOLERANCE_SECONDS
    is_kept &= frames.remaining_seconds >= thresholds.beta_seconds - _TOLERANCE_SECONDS
    if method in _ENSEMBLES and thresholds.min_confidence > 0:
        is_kept &= _ENSEMBLES[method](frames.confidences) > thresholds.min_confidence
    return is_kept


def compute_purity(frames: PromptedFrames, is_kept: Mask) -> Purity:
    return Purity(
        matching_count=int((is_kept & (frames.rated_labels == frames.targets)).sum()),
        rated_count=int((is_kept & (frames.rated_labels != UNCLEAR_LABEL)).sum()),
        kept_count=int(is_kept.sum()),
    )


def _compute_gain_ratio(before: Purity, after: Purity) -> float:
    """Return the paper's k: relative gain in purity over relative loss of matching frames."""
    if not after.matching_count:
        return 0.0
    purity_before = before.matching_count / before.rated_count
    gain = (after.matching_count / after.rated_count) / purity_before - 1
    loss = 1 - after.matching_count / before.matching_count
    return gain / loss if loss else np.inf


def _search_greedily(
    frames: PromptedFrames, method: str, thresholds: Thresholds, steps: Mapping[str, float]
) -> Thresholds:
    """Raise the field of `steps` with the highest gain ratio, while that ratio is 1 or more."""
    while steps:
        current = compute_purity(frames, apply_thresholds(frames, method, thresholds))
        if not current.matching_count:
            break
        candidates = []
        for field_name, step in steps.items():
            trial = thresholds
            purity = current
            while purity.rated_count == current.rated_count:  # Step until a rated frame is dropped.
                trial = replace(trial, **{field_name: round(getattr(trial, field_name) + step, 2)})
                purity = compute_purity(frames, apply_thresholds(frames, method, trial))
            candidates.append((_compute_gain_ratio(current, purity), trial))
        gain_ratio, best = max(candidates, key=lambda candidate: candidate[0])
        if gain_ratio < 1:
            break
        thresholds = best
    return thresholds


def select_thresholds(
    frames: PromptedFrames, method: str, overrides: Mapping[str, float]
) -> Thresholds:
    """Search α and β, then λ, on the frames of one expression.

    The Thresholds fields in `overrides` are fixed. If no rated frame matches the prompt, the other
    fields come from DEFAULT_THRESHOLDS.
    """
    if method == "boundary":
        return Thresholds()
    if not (frames.rated_labels == frames.targets).any():
        thresholds = replace(DEFAULT_THRESHOLDS, **overrides)
    else:
        steps = {
            field_name: FRAME_INTERVAL_SECONDS
            for field_name in ("alpha_seconds", "beta_seconds")
            if field_name not in overrides
        }
        thresholds = _search_greedily(frames, "sub-bounds", Thresholds(**overrides), steps)
        if method in _ENSEMBLES and "min_confidence" not in overrides:
            steps = {"min_confidence": _CONFIDENCE_STEP}
            thresholds = _search_greedily(frames, method, thresholds, steps)
    return thresholds if method in _ENSEMBLES else replace(thresholds, min_confidence=0.0)


def filter_frames(
    frames: PromptedFrames,
    method: str,
    overrides: Mapping[str, float],
    is_training: Mask | None = None,
) -> tuple[Mask, dict[Expression, Thresholds]]:
    """Return the frames to keep and each prompt's thresholds, searched on `is_training` or all."""
    is_kept = np.zeros(len(frames.targets), bool)
    thresholds_by_target = {}
    for class_index in np.unique(frames.targets):
        has_target = frames.targets == class_index
        search_mask = has_target if is_training is None else has_target & is_training
        thresholds = select_thresholds(frames.select_rows(search_mask), method, overrides)
        is_kept |= has_target & apply_thresholds(frames, method, thresholds)
        thresholds_by_target[EXPRESSIONS[class_index]] = thresholds
    return is_kept, thresholds_by_target


def filter_frames_out_of_fold(
    frames: PromptedFrames, method: str, overrides: Mapping[str, float]
) -> Mask | None:
    """Filter each subject's frames with thresholds searched on other subjects.

    Returns None if fewer than two subjects have rated frames.
    """
    subjects = np.unique(frames.subjects[frames.rated_labels != UNCLEAR_LABEL])
    if len(subjects) < 2:
        return None
    is_kept = np.zeros(len(frames.targets), bool)
    for fold in np.array_split(subjects, min(len(subjects), _MAX_FOLD_COUNT)):
        is_in_fold = np.isin(frames.subjects, fold)
        is_kept |= is_in_fold & filter_frames(frames, method, overrides, ~is_in_fold)[0]
    return is_kept
