import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from makeaface_firmware.video_reader import VideoReader
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.scoring.baseline import estimate_baseline, subtract_baseline
from makeaface_models.tracking.landmark_network import MeanShape
from makeaface_models.types import Face, FaceStatus, FrameResult, HeadPose

FACE = Face(
    MeanShape().crop_points,
    HeadPose(0, 0, 0),
    np.zeros((48, 48), np.uint8),
    MeanShape().crop_points * 48,
)
NEUTRAL_SCORES = (9, 1, 0, 0, 0, 0, 0)
SAD_SCORES = (4, 0, 6, 0, 0, 0, 0)
HAPPY_SCORES = (1, 9, 0, 0, 0, 0, 0)
SCORES = st.lists(st.floats(0, 10), min_size=7, max_size=7).map(np.float32)


def make_results(frame_scores):
    return [
        FrameResult(FaceStatus.OK, index / 10, FACE, np.float32(scores))
        for index, scores in enumerate(frame_scores)
    ]


def test_estimate_baseline_leaves_out_giggle():
    results = make_results([HAPPY_SCORES] * 12 + [NEUTRAL_SCORES] * 6 + [HAPPY_SCORES] * 12)
    baseline = estimate_baseline(results)
    assert baseline.is_neutral and tuple(baseline.scores) == NEUTRAL_SCORES


def test_estimate_baseline_takes_median_of_speech_and_not_its_most_neutral_moment():
    speech_scores = (7.5, 2, 0, 0, 0.5, 0, 0)
    baseline = estimate_baseline(make_results([speech_scores] * 22 + [NEUTRAL_SCORES] * 8))
    assert baseline.is_neutral and tuple(baseline.scores) == speech_scores


@pytest.mark.parametrize("person", ["01", "02", "03", "05"])  # 04 hardly smiles.
def test_movement_scorer_does_not_take_real_smile_as_resting_face(public_data_directory, person):
    def estimate_from_clip(expression):
        pipeline = FacePipeline(load_scorer("movement"))
        frames = list(VideoReader(public_data_directory / f"acted/{person}_{expression}_3.mp4"))
        return estimate_baseline(
            [pipeline.process_frame(frame.image, frame.timestamp) for frame in frames[30:-15:3]]
        )

    assert estimate_from_clip("neutral").is_neutral
    assert not estimate_from_clip("happy").is_neutral


def test_is_neutral_rejects_smile_and_accepts_mildly_sad_face():
    assert not estimate_baseline(make_results([HAPPY_SCORES] * 30)).is_neutral
    assert estimate_baseline(make_results([SAD_SCORES] * 30)).is_neutral


def test_estimate_baseline_with_too_few_frames_returns_none():
    assert estimate_baseline([]) is None
    results = [*make_results([NEUTRAL_SCORES] * 2), FrameResult(FaceStatus.NO_FACE, 2.0)]
    assert estimate_baseline(results) is None


@given(SCORES, SCORES)
def test_subtract_baseline_never_increases_scores_and_keeps_neutral(scores, resting_scores):
    baseline = estimate_baseline(make_results([resting_scores] * 8))
    corrected_scores = subtract_baseline(scores, baseline.scores)
    assert corrected_scores[0] == scores[0]
    assert (corrected_scores >= 0).all() and (corrected_scores <= scores + 1e-4).all()
    assert subtract_baseline(resting_scores, baseline.scores)[1:] == pytest.approx(0, abs=1e-4)
