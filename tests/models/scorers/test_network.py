import pytest

from makeaface_models.errors import ModelError
from makeaface_models.expressions import DEFAULT_EXPRESSIONS
from makeaface_models.paths import EXPRESSION_MODEL_PATH, TRACKER_MODEL_PATH
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from tests.support.scenes import render_pupil


def test_load_scorer_with_unusable_name_or_file_raises_error_naming_it(tmp_path):
    content = EXPRESSION_MODEL_PATH.read_bytes()
    truncated_path = tmp_path / "truncated.tflite"
    truncated_path.write_bytes(content[: len(content) // 2])
    for name in (truncated_path, TRACKER_MODEL_PATH, tmp_path / "absent.tflite", "netwrok"):
        with pytest.raises(ModelError, match=str(name)):
            load_scorer(str(name))


def test_score_stream_face_is_near_flip_averaged_score():
    pipeline = FacePipeline(load_scorer())
    for expression in DEFAULT_EXPRESSIONS:
        result = pipeline.process_image(render_pupil(expression))
        assert pipeline.scorer.score_stream_face(result.face) == pytest.approx(result.scores, abs=1)
