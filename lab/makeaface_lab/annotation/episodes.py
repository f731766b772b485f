"""Detect LIRIS-CSE's episodes in a score series: a neutral face, an onset and a peak."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from makeaface_lab.metrics import Labels, Mask, ScoreMatrix
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scoring.baseline import subtract_baseline

# The paper's clips were cut manually, so all of these constants are guesses.
DEFAULT_MIN_PEAK_SCORE = 5.0
_ONSET_FRACTION = 0.3  # Of the minimum peak score: below it, no expression has started.
_BLEND_FRACTION = 0.6  # Of the minimum peak score: required of a second expression at the peak.
_PEAK_FRACTION = 0.97  # Of an episode's maximum: the first frame to reach it is the peak.
_MIN_HOLD_SECONDS = 0.2
_MAX_BLINK_SECONDS = 0.5  # A faint change this short does not end the neutral face before an onset.
_MIN_TRANSITION_HOLDS = 5  # An expression must lead for this many holds to split a run.
_LEAD_IN_SECONDS = 1.0
_LEAD_OUT_SECONDS = 0.5
_BASELINE_PERCENTILE = 10
_MAX_BASELINE_SCORE = 9


@dataclass(frozen=True)
class Episode:
    """Frame indices in the recording; `end_index` is exclusive."""

    start_index: int
    onset_index: int
    peak_index: int
    end_index: int
    expressions: tuple[Expression, ...]  # Two in a blend, the stronger first.


def find_episodes(
    scores: ScoreMatrix, fps: float, min_peak_score: float = DEFAULT_MIN_PEAK_SCORE
) -> list[Episode]:
    """Find episodes in `scores` of shape (frames, 7), which is NaN in frames without a face."""
    has_face = ~np.isnan(scores[:, 0])
    if not has_face.any():
        return []
    hold_frame_count = max(round(_MIN_HOLD_SECONDS * fps), 1)
    corrected = _smooth_and_correct(scores, has_face, hold_frame_count)
    intensity = np.sort(corrected)[:, -2:].sum(1)  # A blend divides its score between two classes.
    runs = [
        run
        for run in _find_runs(intensity > _ONSET_FRACTION * min_peak_score)
        if run.stop - run.start > _MAX_BLINK_SECONDS * fps or intensity[run].max() >= min_peak_score
    ]
    episodes = []
    for previous_run, run in pairwise([slice(0, 0), *runs]):
        lead_in_index = max(previous_run.stop, run.start - round(_LEAD_IN_SECONDS * fps))
        is_strong = intensity[run] >= min_peak_score
        for onset, stop in _split_run(run, corrected[run].argmax(1), is_strong, hold_frame_count):
            curve = intensity[onset:stop]
            peak = onset + int(np.argmax(curve >= _PEAK_FRACTION * curve.max()))
            end = min(stop, peak + round(_LEAD_OUT_SECONDS * fps) + 1)
            expressions = _get_peak_expressions(corrected[peak:end].mean(0), min_peak_score)
            start = lead_in_index if onset == run.start else onset
            episodes.append(Episode(start, onset, peak, end, expressions))
    return episodes


def _smooth_and_correct(scores: ScoreMatrix, has_face: Mask, window_size: int) -> ScoreMatrix:
    """Median-filter the scores and subtract the subject's baseline: some neutral faces look sad."""
    smoothed = ndimage.median_filter(np.nan_to_num(scores), (window_size | 1, 1), mode="nearest")
    baseline = np.percentile(smoothed[has_face], _BASELINE_PERCENTILE, axis=0)
    corrected = subtract_baseline(smoothed, baseline.clip(max=_MAX_BASELINE_SCORE))
    corrected[:, Expression.NEUTRAL.class_index] = 0
    return corrected


def _get_peak_expressions(scores: ScoreMatrix, min_peak_score: float) -> tuple[Expression, ...]:
    first, second = np.argsort(-scores)[:2]
    if scores[second] >= _BLEND_FRACTION * min_peak_score:
        return EXPRESSIONS[first], EXPRESSIONS[second]
    return (EXPRESSIONS[first],)


def _find_runs(mask: Mask) -> list[slice]:
    return [run for (run,) in ndimage.find_objects(ndimage.label(mask)[0])]


def _split_run(
    run: slice, top_classes: Labels, is_strong: Mask, hold_frame_count: int
) -> list[tuple[int, int]]:
    """Split `run` wherever one sustained expression directly follows another."""
    if is_strong.sum() < hold_frame_count:
        return []
    sustained = sorted(
        (segment.start, segment.stop, class_index)
        for class_index in np.unique(top_classes)
        for segment in _find_runs(is_strong & (top_classes == class_index))
        if segment.stop - segment.start >= _MIN_TRANSITION_HOLDS * hold_frame_count
    )
    boundaries = [
        run.start + stop
        for (_, stop, class_index), (_, _, next_class_index) in pairwise(sustained)
        if class_index != next_class_index
    ]
    return list(pairwise([run.start, *boundaries, run.stop]))
