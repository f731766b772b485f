"""The work that a frame causes, counted in multiply-adds, which no processor's speed affects."""

import math
from collections import Counter

import numpy as np
import pytest

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface_models.expressions import DEFAULT_EXPRESSIONS
from makeaface_models.multi_face import MultiFacePipeline
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.tflite_model import Interpreter
from makeaface_models.types import FaceStatus
from tests.support.scenes import render_covered_pupil, render_pupil, render_room

FRAME_RATE = 30
MAX_MULTIPLY_ADDS_PER_FRAME = 45e6
# The axis of the weights that is the output channel.
OUTPUT_AXES = {"CONV_2D": 0, "FULLY_CONNECTED": 0, "DEPTHWISE_CONV_2D": 3}


def count_multiply_adds(interpreter):
    shapes = {tensor["index"]: tensor["shape"] for tensor in interpreter.get_tensor_details()}
    total = 0
    for operator in interpreter._get_ops_details():
        if (axis := OUTPUT_AXES.get(operator["op_name"])) is not None:
            kernel_size = math.prod(np.delete(shapes[operator["inputs"][1]], axis).tolist())
            total += math.prod(shapes[operator["outputs"][0]].tolist()) * kernel_size
    return total


@pytest.fixture
def invocation_counts(monkeypatch):
    """Count the runs of each interpreter."""
    counts = Counter()
    invoke = Interpreter.invoke

    def count_and_invoke(interpreter):
        counts[interpreter] += 1
        invoke(interpreter)

    monkeypatch.setattr(Interpreter, "invoke", count_and_invoke)
    return counts


def test_stream_with_changing_expressions_stays_within_multiply_add_budget(invocation_counts):
    pipeline = FacePipeline(load_scorer())
    pupil = SyntheticPupil()
    frame_count = 4 * FRAME_RATE
    for index in range(frame_count):
        frame = pupil.render_frame(DEFAULT_EXPRESSIONS[index // FRAME_RATE], index / FRAME_RATE)
        assert pipeline.process_frame(frame, index / FRAME_RATE).status is FaceStatus.OK
    total = sum(count_multiply_adds(model) * count for model, count in invocation_counts.items())
    assert 1e6 < total / frame_count <= MAX_MULTIPLY_ADDS_PER_FRAME


def test_stream_with_covered_face_runs_detector_at_most_twice_per_second(invocation_counts):
    pipeline = FacePipeline(load_scorer())
    frame = render_covered_pupil()
    pipeline.process_frame(render_pupil(), 0)
    invocation_counts.clear()
    seconds = 4
    for index in range(1, seconds * FRAME_RATE):
        assert pipeline.process_frame(frame, index / FRAME_RATE).status is FaceStatus.COVERED
    assert 0 < invocation_counts[pipeline.face_finder.detector.model._interpreter] <= 2 * seconds


def test_two_faces_are_searched_for_only_when_scene_changes(invocation_counts):
    pipeline = MultiFacePipeline(load_scorer())
    people = [
        (expression, 160 + 320 * index, 0.8)
        for index, expression in enumerate(DEFAULT_EXPRESSIONS[:3])
    ]
    assert len(pipeline.process_frame(frame := render_room(*people[:2]), 0)) == 2
    invocation_counts.clear()
    for index in range(1, FRAME_RATE):
        assert len(pipeline.process_frame(frame, index / FRAME_RATE)) == 2
    assert pipeline._finder.detector.model._interpreter not in invocation_counts
    assert len(pipeline.process_frame(render_room(*people), 1.3)) == 3
