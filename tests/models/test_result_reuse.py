"""A stream runs the networks only on frames in which the face has changed."""

import cv2
import numpy as np
import pytest

from makeaface_models.expressions import Expression
from makeaface_models.multi_face import MultiFacePipeline
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers.network import NetworkScorer
from makeaface_models.types import FaceStatus
from tests.support.scenes import render_covered_pupil, render_pupil, render_room

FRAME_RATE = 30
HAPPY = Expression.HAPPY


class CountingScorer(NetworkScorer):
    run_count = 0

    def score_face(self, face):
        self.run_count += 1
        return super().score_face(face)

    def score_stream_face(self, face):
        self.run_count += 1
        return super().score_stream_face(face)


def process_stream(frames, pipeline_class=FacePipeline, **options):
    """Return the results, and the indices of the frames on which the expression network ran."""
    pipeline = pipeline_class(scorer := CountingScorer(), **options)
    results, scored_indices = [], []
    for index, frame in enumerate(frames):
        scorer.run_count = 0
        results.append(pipeline.process_frame(frame, index / FRAME_RATE))
        scored_indices += [index] * scorer.run_count
    return results, scored_indices


def test_motionless_face_is_scored_at_maximum_age_and_every_frame_has_result():
    results, scored_indices = process_stream([render_pupil()] * 30)
    assert {result.status for result in results} == {FaceStatus.OK}
    assert [result.time for result in results] == [index / FRAME_RATE for index in range(30)]
    assert scored_indices[:2] == [0, 1] and set(np.diff(scored_indices[1:])) <= {6, 7}
    assert scored_indices[-1] >= 23


@pytest.mark.parametrize("options", [{"is_smoothed": False}, {"max_result_age_seconds": 0}])
def test_stream_without_reuse_scores_every_frame(options):
    assert process_stream([render_pupil()] * 5, **options)[1] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("resting_count", range(7, 14))
def test_sudden_smile_shows_at_most_one_frame_later(resting_count):
    results, _ = process_stream([render_pupil()] * resting_count + [render_pupil(HAPPY)] * 2)
    assert results[-1].scores[HAPPY.class_index] > 7


def test_slow_change_adds_up():
    frames = [
        cv2.addWeighted(render_pupil(HAPPY), alpha, render_pupil(), 1 - alpha, 0)
        for alpha in np.linspace(0, 1, 55)
    ]
    results, scored_indices = process_stream(frames, max_result_age_seconds=60)
    assert 3 < len(scored_indices) < 40
    assert results[-1].scores[HAPPY.class_index] > 7


def test_covered_face_does_not_keep_its_scores():
    results, _ = process_stream([render_pupil()] * 8 + [render_covered_pupil()] * 2)
    assert (results[-1].status, results[-1].scores) == (FaceStatus.COVERED, None)


def test_timestamp_that_does_not_advance_is_scored_again():
    pipeline = FacePipeline(scorer := CountingScorer())
    for time in (5, 5, 4):
        pipeline.process_frame(render_pupil(), time)
    assert scorer.run_count == 3


def test_each_of_two_faces_keeps_its_own_scores():
    frame = render_room((HAPPY, 250, 0.9), (Expression.SAD, 700, 0.9))
    results, scored_indices = process_stream([frame] * 12, MultiFacePipeline)
    assert len(scored_indices) == 6
    assert [result.scores.argmax() for result in results[-1].values()] == [1, 2]
