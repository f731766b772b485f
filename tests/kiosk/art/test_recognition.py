"""The avatars as input to the real face pipeline."""

from dataclasses import replace

import cv2
import numpy as np
import pygame
import pytest

from makeaface.art.portrait import get_region_rect, render_portrait
from makeaface.art.raster import copy_to_array
from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.domain.avatars import AVATARS
from makeaface.domain.face_rig import NEUTRAL_RIG, FaceRig, get_expression_rig, retarget_face
from makeaface.ui import palette
from makeaface_models import landmarks
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS, Expression
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer

PORTRAIT_SIZE = 400
LOWER_LIP_BOTTOM = 57
BROW_MIDPOINTS = [landmarks.LEFT_BROW_INNER - 2, landmarks.RIGHT_BROW_INNER + 2]


@pytest.fixture(scope="module")
def pipeline():
    return FacePipeline(load_scorer())


def process_portrait(pipeline, avatar_name, rig):
    surface = pygame.Surface((PORTRAIT_SIZE, PORTRAIT_SIZE), pygame.SRCALPHA)
    surface.fill(palette.BACKGROUND)
    surface.blit(render_portrait(avatar_name, rig, PORTRAIT_SIZE))
    return pipeline.process_image(cv2.cvtColor(copy_to_array(surface), cv2.COLOR_BGRA2RGB))


@pytest.mark.parametrize("avatar_name", AVATARS)
@pytest.mark.parametrize("expression", DEFAULT_EXPRESSIONS)
def test_avatar_default_expression_scores_at_least_seven(pipeline, avatar_name, expression):
    result = process_portrait(pipeline, avatar_name, get_expression_rig(expression))
    assert result.scores[expression.class_index] >= 7


def test_synthetic_pupil_each_expression_is_tracked_and_classified(pipeline):
    pipeline.reset_tracking()
    pupil = SyntheticPupil()
    for start_time, expression in enumerate(EXPRESSIONS):
        results = [
            pipeline.process_frame(pupil.render_frame(expression, time), time)
            for time in start_time + np.arange(10) / 10
        ]
        assert all(result.face for result in results)
        assert results[-1].scores.argmax() == expression.class_index


@pytest.mark.parametrize(
    ("region", "indices"),
    [
        ("brows", BROW_MIDPOINTS),
        ("eyes", [landmarks.LEFT_EYE_INNER, landmarks.RIGHT_EYE_INNER]),
        ("nose", [landmarks.NOSE_TIP]),
        ("mouth", [landmarks.UPPER_LIP_TOP, LOWER_LIP_BOTTOM]),
        ("face", [landmarks.NOSE_BRIDGE]),
    ],
)
def test_get_region_rect_each_region_contains_tracked_landmarks(pipeline, region, indices):
    points = process_portrait(pipeline, "kai", NEUTRAL_RIG).face.landmarks
    rect = get_region_rect(region, NEUTRAL_RIG, PORTRAIT_SIZE).inflate(16, 16)
    assert all(rect.collidepoint(points[index].tolist()) for index in indices)


@pytest.mark.parametrize(
    ("rig", "movement"),
    [(get_expression_rig(Expression.HAPPY), "smile"), (FaceRig(jaw_drop=1), "jaw_drop")],
)
def test_retarget_face_without_scores_copies_movement(pipeline, rig, movement):
    neutral_face = process_portrait(pipeline, "mia", NEUTRAL_RIG).face
    posed_face = process_portrait(pipeline, "mia", rig).face
    baseline = landmarks.measure_face(neutral_face.landmarks)
    assert getattr(retarget_face(neutral_face, baseline), movement) == 0
    assert getattr(retarget_face(posed_face, baseline), movement) > 0.4


def test_retarget_face_with_roll_mirrors_angle(pipeline):
    face = process_portrait(pipeline, "leo", FaceRig(roll=9)).face
    assert retarget_face(face).roll == pytest.approx(-9, abs=3)


def test_retarget_face_with_closed_eye_baseline_changes_only_eyes(pipeline):
    face = process_portrait(pipeline, "zara", NEUTRAL_RIG).face
    rig = retarget_face(face, landmarks.measure_face(face.landmarks)._replace(eyelid_gap=0.0))
    assert replace(rig, eyes_wide=0, yaw=0, pitch=0, roll=0) == NEUTRAL_RIG
