import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from makeaface_lab.annotation.frame_filtering import (
    DEFAULT_THRESHOLDS,
    FILTER_METHODS,
    PromptedFrames,
    Thresholds,
    apply_thresholds,
    compute_purity,
    filter_frames,
    filter_frames_out_of_fold,
    select_thresholds,
)
from makeaface_lab.metrics import UNCLEAR_LABEL
from makeaface_models.expressions import Expression


def make_frames(pattern, confidences=None, subject="S1", target=Expression.HAPPY):
    """Five frames per second: `x` shows the prompt, `.` is neutral and `?` is not rated."""
    frame_count = len(pattern)
    elapsed_seconds = np.arange(frame_count) * 0.2
    labels = {"x": target.class_index, ".": Expression.NEUTRAL.class_index, "?": UNCLEAR_LABEL}
    return PromptedFrames(
        targets=np.full(frame_count, target.class_index),
        elapsed_seconds=elapsed_seconds,
        remaining_seconds=elapsed_seconds[::-1] + 0.1,
        confidences=np.array(confidences or [[1.0]] * frame_count, float),
        rated_labels=np.array([labels[symbol] for symbol in pattern]),
        subjects=np.full(frame_count, subject),
    )


def concatenate_frames(*sequences):
    columns = zip(*(vars(frames).values() for frames in sequences), strict=True)
    return PromptedFrames(*map(np.concatenate, columns))


def test_boundary_search_with_two_prompts_trims_them_separately():
    frames = concatenate_frames(
        make_frames("....xxxxxx.."), make_frames(".xxxxxxx", target=Expression.SAD)
    )
    is_kept, thresholds = filter_frames(frames, "sub-bounds", {})
    assert thresholds == {
        Expression.HAPPY: Thresholds(0.8, 0.4),
        Expression.SAD: Thresholds(0.2, 0),
    }
    assert list(is_kept) == list(frames.rated_labels == frames.targets)


def test_boundary_search_with_unrated_frames_steps_over_them():
    thresholds = select_thresholds(make_frames("??.?.xxx"), "sub-bounds", {})
    assert thresholds == Thresholds(alpha_seconds=1.0)


def test_confidence_search_stops_before_dropping_matching_frames():
    frames = make_frames("x.x.xx", [[0.9], [0.015], [0.3], [0.095], [0.5], [0.7]])
    assert select_thresholds(frames, "confidence", {}) == Thresholds(min_confidence=0.1)


@pytest.mark.parametrize(
    ("method", "expected"),
    [("confidence", [1, 0, 1]), ("min", [0, 0, 1]), ("max", [1, 1, 1]), ("mean", [0, 1, 1])],
)
def test_apply_thresholds_with_two_scorers_combines_their_confidences(method, expected):
    frames = make_frames("xxx", [[0.5, 0], [0.1, 0.9], [0.5, 0.5]])
    assert list(apply_thresholds(frames, method, Thresholds(min_confidence=0.4))) == expected


def test_select_thresholds_without_ratings_or_with_override_does_not_search():
    assert select_thresholds(make_frames("????"), "mean", {}) == DEFAULT_THRESHOLDS
    thresholds = select_thresholds(make_frames("...xxx.."), "mean", {"alpha_seconds": 0.2})
    assert thresholds.alpha_seconds == 0.2


def test_out_of_fold_filter_uses_thresholds_of_other_subjects():
    frames = concatenate_frames(make_frames("....xxxx"), make_frames("xxxxxxxx", subject="S2"))
    assert list(filter_frames_out_of_fold(frames, "sub-bounds", {})) == [1] * 8 + [0] * 4 + [1] * 4
    assert filter_frames_out_of_fold(make_frames("..xx"), "sub-bounds", {}) is None


@given(
    st.lists(st.tuples(st.sampled_from("x.?"), st.floats(0, 1)), min_size=1, max_size=25),
    st.sampled_from(FILTER_METHODS),
)
def test_search_on_any_frames_never_lowers_purity(rows, method):
    frames = make_frames([symbol for symbol, _ in rows], [[confidence] for _, confidence in rows])
    before = compute_purity(frames, filter_frames(frames, "boundary", {})[0])
    after = compute_purity(frames, filter_frames(frames, method, {})[0])
    assert after.matching_count * before.rated_count >= before.matching_count * after.rated_count
    assert bool(after.matching_count) == bool(before.matching_count)


@pytest.mark.parametrize("method", ["confidence", "min", "max", "mean"])
def test_apply_thresholds_skips_a_scorer_that_lacks_the_prompt(method):
    frames = make_frames("xx", [[np.nan, 0.5], [np.nan, 0.3]])
    assert list(apply_thresholds(frames, method, Thresholds(min_confidence=0.4))) == [True, False]
