from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.landmarks import BROWS, EYES, LOWER_LIP_INNER
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.scoring.baseline import create_baseline
from makeaface_models.scoring.gain import (
    compute_log_odds_gains,
    discount_open_mouth,
    discount_posture,
)
from makeaface_models.scoring.hints import compute_region_gain, get_guided_hints
from makeaface_models.scoring.levels import get_gain_threshold
from makeaface_models.scoring.photometry import measure_eye_contrast
from tests.support.scenes import render_pupil

SAD = Expression.SAD
ANGRY = Expression.ANGRY
FAINT_FROWN_GAINS = np.float32([-1, 0, 1, 1, 0, 0, 0])


@pytest.fixture(scope="module")
def resting_result():
    return FacePipeline(load_scorer()).process_image(render_pupil())


def move_landmarks(face, indices, dy):
    landmarks = face.landmarks.copy()
    landmarks[indices, 1] += dy
    return replace(face, landmarks=landmarks)


def test_compute_log_odds_gains_matches_change_in_log_odds():
    gains = compute_log_odds_gains(np.float32([5, 2, 2]), np.float32([2, 5, 2]))
    assert gains == pytest.approx([np.log(4), -np.log(4), 0], abs=0.03)


def turn_head(face, **changes):
    angles = {name: getattr(face.pose, name) + change for name, change in changes.items()}
    return replace(face, pose=replace(face.pose, **angles))


def guard_gains(gains, face, baseline):
    return discount_open_mouth(discount_posture(gains, face, baseline), face, baseline)


def touch_face(face):
    return replace(face, occlusion_logit=face.occlusion_logit + 2)


def close_eyes(face):
    crop = face.crop.copy()
    crop[15:24] = crop[26]
    return replace(face, crop=crop, eye_contrast=measure_eye_contrast(crop, face.crop_landmarks))


def raise_head(face):
    return turn_head(face, pitch=15)


@pytest.mark.parametrize("change_face", [touch_face, close_eyes, raise_head])
@pytest.mark.parametrize(("sad_gain", "expected"), [(1, 0), (3, 1.8), (-1, -1)])
def test_discount_posture_removes_only_faint_sad(resting_result, change_face, sad_gain, expected):
    gains = np.float32([-1, 2, sad_gain, 1, 0, 1, -1])
    face = change_face(resting_result.face)
    guarded_gains = discount_posture(gains, face, create_baseline(resting_result))
    assert guarded_gains == pytest.approx([-1, 2, expected, 1, 0, 1, -1])


@pytest.mark.parametrize("changes", [{}, {"pitch": -10}, {"pitch": -20}, {"yaw": 25}], ids=str)
def test_guard_gains_keeps_faint_frown_with_lowered_or_turned_head(resting_result, changes):
    face = turn_head(resting_result.face, **changes)
    gains = guard_gains(FAINT_FROWN_GAINS, face, create_baseline(resting_result))
    assert gains == pytest.approx(FAINT_FROWN_GAINS)


def test_guard_gains_keeps_surprised_only_with_raised_brows(resting_result):
    baseline = create_baseline(resting_result)
    gains = np.float32([-2, 0, 0, 0, 3, 0, 0])
    open_face = move_landmarks(resting_result.face, slice(LOWER_LIP_INNER - 1, None), 15)
    assert guard_gains(gains, open_face, baseline)[4] == 0
    assert guard_gains(gains, move_landmarks(open_face, BROWS, -3), baseline)[4] == 3


@given(st.lists(st.floats(-9, 9, width=32), min_size=7, max_size=7).map(np.float32))
def test_guard_gains_never_raises_gain_or_changes_its_sign(resting_result, gains):
    face = touch_face(resting_result.face)
    guarded_gains = guard_gains(gains, face, create_baseline(resting_result))
    assert (np.minimum(gains, 0) <= guarded_gains).all() and (guarded_gains <= gains).all()


@pytest.mark.parametrize("scorer_name", ["network", "movement"])
def test_process_image_gives_gain_for_posed_face_and_none_at_rest(scorer_name):
    pipeline = FacePipeline(load_scorer(scorer_name))
    resting_result = pipeline.process_image(render_pupil())
    baseline = create_baseline(resting_result)
    assert resting_result.gains is None
    assert pipeline.process_image(render_pupil(), baseline).gains == pytest.approx(0, abs=1e-3)
    for target in (Expression.HAPPY, SAD, ANGRY):
        result = pipeline.process_image(render_pupil(target), baseline)
        assert result.gains[target.class_index] > get_gain_threshold(target)
        assert result.gains[0] < get_gain_threshold(Expression.NEUTRAL)
        assert (result.uncorrected_scores == pipeline.scorer.score_face(result.face)).all()


def test_stream_keeps_eye_contrast_through_blink_and_not_through_closed_eyes():
    pipeline = FacePipeline(load_scorer(), requires_motion=False)
    face = pipeline.process_frame(render_pupil(), 0).face
    closed_frame = render_pupil().copy()
    for x, y in face.landmarks[EYES].reshape(2, -1, 2).mean(1).astype(int):
        closed_frame[y - 14 : y + 14, x - 22 : x + 22] = closed_frame[y + 30, x]
    faces = [pipeline.process_frame(closed_frame, index / 20).face for index in range(1, 20)]
    assert faces[1].eye_contrast > 0.8 * face.eye_contrast
    assert faces[-1].eye_contrast < 0.45 * face.eye_contrast


def test_compute_region_gain_counts_only_that_region(resting_result):
    baseline = create_baseline(resting_result)
    face = move_landmarks(resting_result.face, BROWS, 6)
    assert compute_region_gain(ANGRY, "brows", face, baseline) >= 1
    assert compute_region_gain(ANGRY, "eyes", face, baseline, FAINT_FROWN_GAINS) == 0
    assert compute_region_gain(ANGRY, "brows", resting_result.face, baseline) == 0


@pytest.mark.parametrize("target", EXPRESSIONS)
def test_guided_hints_are_all_met_by_posed_face(resting_result, target):
    baseline = create_baseline(resting_result)
    result = FacePipeline(load_scorer()).process_image(render_pupil(target), baseline)
    for hint in get_guided_hints(target):
        assert compute_region_gain(target, hint.region, result.face, baseline, result.gains) >= 1


@pytest.mark.parametrize(
    ("target", "guarded_change", "unguarded_change"),
    [
        (SAD, touch_face, lambda face: face),
        (Expression.SURPRISED, lambda face: face, lambda face: move_landmarks(face, BROWS, -3)),
    ],
    ids=["posture", "open mouth"],
)
def test_compare_with_baseline_applies_guard(
    resting_result, target, guarded_change, unguarded_change
):
    baseline = replace(create_baseline(resting_result), scores=np.ones(7, np.float32))
    scores = np.full(7, 2.5, np.float32)
    guarded_gain, unguarded_gain = (
        load_scorer().compare_with_baseline(change_face(resting_result.face), scores, baseline)[1][
            target.class_index
        ]
        for change_face in (guarded_change, unguarded_change)
    )
    assert guarded_gain == 0 and unguarded_gain > get_gain_threshold(target)
