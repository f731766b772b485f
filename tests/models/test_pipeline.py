from itertools import islice

import cv2
import numpy as np
import pytest

from makeaface_firmware.video_reader import VideoReader
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.image_io import load_image
from makeaface_models.landmarks import LEFT_EYE
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.scoring.baseline import estimate_baseline
from makeaface_models.types import FaceStatus
from tests.support.scenes import process_frames, render_covered_pupil, render_pupil, render_room

NEUTRAL = Expression.NEUTRAL
HAPPY = Expression.HAPPY


@pytest.fixture
def pipeline():
    return FacePipeline(load_scorer())


def get_statuses(results):
    return {result.status for result in results}


def render_backlit_pupil(divisor=16):
    head_mask = cv2.ellipse(
        np.zeros((480, 640), np.uint8), (320, 280), (125, 200), 0, 0, 360, 1, -1
    )
    return np.where(head_mask[..., None], render_pupil() // divisor + 25, 255).astype(np.uint8)


@pytest.mark.parametrize("expression", DEFAULT_EXPRESSIONS)
def test_process_image_and_process_frame_score_same_expression_highest(pipeline, expression):
    image_result = pipeline.process_image(render_pupil(expression))
    frame_result = pipeline.process_frame(render_pupil(expression), 0)
    assert image_result.scores.argmax() == frame_result.scores.argmax() == expression.class_index


def test_process_image_with_rolled_head_rotates_landmarks(pipeline):
    matrix = cv2.getRotationMatrix2D((320, 240), -20, 1)
    upright_face = pipeline.process_image(render_pupil()).face
    rolled_face = pipeline.process_image(cv2.warpAffine(render_pupil(), matrix, (640, 480))).face
    expected = upright_face.landmarks @ matrix[:, :2].T + matrix[:, 2]
    assert np.linalg.norm(rolled_face.landmarks - expected, axis=1).mean() < 5
    assert rolled_face.pose.roll - upright_face.pose.roll == pytest.approx(20, abs=3)


def test_pipeline_with_two_equal_faces_reports_two_faces(pipeline):
    frame = render_room((HAPPY, 300, 0.8), (HAPPY, 660, 0.8))
    assert pipeline.process_image(frame).status is FaceStatus.TWO_FACES
    assert get_statuses(process_frames(pipeline, [frame] * 10)) == {FaceStatus.TWO_FACES}


def test_process_frame_with_aide_scores_only_player(pipeline):
    player = NEUTRAL, 480, 0.8
    aide = HAPPY, 810, 0.9
    results = process_frames(pipeline, [render_room(player, aide)] * 8)
    assert all(result.scores.argmax() == NEUTRAL.class_index for result in results)
    results = process_frames(pipeline, [render_room(aide)] * 30, start_time=1)
    assert get_statuses(results) == {FaceStatus.NO_FACE}
    results = process_frames(pipeline, [render_room(player, aide)] * 5, start_time=4)
    assert results[-1].scores.argmax() == NEUTRAL.class_index


def test_process_frame_when_player_sits_before_poster_selects_player(pipeline):
    poster = HAPPY, 780, 0.7
    process_frames(pipeline, [render_room(poster)] * 5)
    frames = [render_room(poster, (NEUTRAL, 480, 0.9))] * 6
    results = process_frames(pipeline, frames, start_time=0.5)
    assert results[-1].scores.argmax() == NEUTRAL.class_index


@pytest.mark.parametrize(
    ("render_frame", "expected"),
    [
        (render_room, FaceStatus.NO_FACE),
        (lambda: render_pupil() // 30, FaceStatus.TOO_DARK),
        (lambda: render_room((HAPPY, 320, 0.36), width=640), FaceStatus.TOO_FAR),
        (render_covered_pupil, FaceStatus.COVERED),
        (lambda: cv2.blur(render_pupil(), (30, 1)), FaceStatus.BLURRED),
        (lambda: cv2.blur(render_pupil(), (1, 30)), FaceStatus.BLURRED),
        (render_backlit_pupil, FaceStatus.BACKLIT),
        (lambda: render_backlit_pupil(255), FaceStatus.BACKLIT),
    ],
)
def test_process_frame_with_unreadable_face_gives_status_only(pipeline, render_frame, expected):
    result = process_frames(pipeline, [render_frame()] * 3)[-1]
    assert (result.status, result.scores, result.face) == (expected, None, None)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 3, 3), (47, 49, 3)])
def test_pipeline_accepts_any_image_shape(pipeline, shape):
    image = np.full(shape, 128, np.uint8)
    assert pipeline.process_image(image).status is FaceStatus.NO_FACE
    assert pipeline.process_frame(image, 0).status is FaceStatus.NO_FACE
    assert np.isfinite(pipeline.process_crop(image).scores).all()


@pytest.mark.parametrize("scorer_name", ["network", "movement"])
def test_process_frame_with_baseline_scores_smile_but_not_resting_face(scorer_name):
    pipeline = FacePipeline(load_scorer(scorer_name))
    baseline = estimate_baseline(process_frames(pipeline, [render_pupil()] * 10))
    assert baseline.is_neutral
    assert pipeline.process_frame(render_pupil(), 1, baseline).scores[1:].max() < 1
    assert pipeline.process_frame(render_pupil(HAPPY), 1.1, baseline).scores[HAPPY.class_index] > 7


@pytest.mark.parametrize(
    ("file_name", "frame_range", "expected"),
    [
        ("no_face.mp4", slice(40), FaceStatus.NO_FACE),
        ("far_away.mkv", slice(40), FaceStatus.TOO_FAR),
        ("rest_smile_rest.mp4", slice(99), FaceStatus.OK),
        ("sad_hands_smile.mp4", slice(100, 140), FaceStatus.COVERED),
    ],
)
def test_process_frame_on_real_video_gives_expected_status(
    pipeline, public_data_directory, file_name, frame_range, expected
):
    frames = islice(VideoReader(public_data_directory / "videos" / file_name), frame_range.stop)
    results = [pipeline.process_frame(frame.image, frame.timestamp) for frame in frames]
    assert get_statuses(results[frame_range]) == {expected}


def test_process_image_with_covered_face_reports_its_location(pipeline):
    left, top, width, height = pipeline.process_image(render_covered_pupil()).location.box
    assert left < 320 < left + width < 500 and 100 < top < 300 < top + height


def test_process_frame_without_smoothing_scores_each_face_alone():
    pipeline = FacePipeline(load_scorer(), is_smoothed=False)
    frames = [np.roll(render_pupil(), shift, axis=1) for shift in range(4)]
    for result in process_frames(pipeline, frames):
        assert (result.scores == pipeline.scorer.score_face(result.face)).all()


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (33, FaceStatus.TURNED_AWAY),
        (71, FaceStatus.TURNED_AWAY),
        (433, FaceStatus.COVERED),
        (537, FaceStatus.OK),
    ],
)
def test_pipeline_distinguishes_profile_and_beard_from_covered_face(
    pipeline, public_data_directory, number, expected
):
    image = load_image(public_data_directory / f"fairface/images/fairface_{number:04}.jpg")
    assert pipeline.process_image(image).status is expected
    assert get_statuses(process_frames(pipeline, [image] * 5)) == {expected}


def test_process_image_with_eye_patch_scores_expression(pipeline):
    frame = render_pupil(HAPPY).copy()
    center = pipeline.process_image(frame).face.landmarks[LEFT_EYE].mean(0).astype(int).tolist()
    cv2.ellipse(frame, center, (38, 30), 10, 0, 360, (185, 185, 185), -1)
    assert pipeline.process_image(frame).scores[HAPPY.class_index] > 8
