import pytest
import torch

from makeaface_lab.evaluation.mirroring import mirror_face
from makeaface_lab.methods.tasks import TASKS
from makeaface_lab.methods.transfer import FloatScorer, build_targets
from makeaface_lab.training.pretrained import load_pretrained_network
from makeaface_models.expressions import Expression
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from tests.support.lab import make_dataset, render_frame


def test_build_targets_for_classes_outside_the_task_keeps_shipped_output():
    task = TASKS["happy-neutral"]
    dataset = task.select_faces(make_dataset(1, 1))
    shipped = torch.tensor([[0.1, 0.5, 0.3, 0.1, 0, 0, 0, 0]] * 2)
    targets = build_targets(dataset, task, shipped.log())
    assert torch.allclose(targets[:, 2:], shipped[:, 2:], atol=1e-6)
    assert targets[0, 0] > 0.5
    assert targets[1, 1] > 0.5
    assert torch.allclose(targets.sum(1), torch.ones(2))


def test_float_scorer_before_adaptation_matches_the_shipped_scorer():
    pipeline = FacePipeline(load_scorer("network"))
    frame = render_frame(Expression.SAD)
    frame[:, : frame.shape[1] // 2] //= 2  # Lit from one side, so that mirroring matters.
    result = pipeline.process_image(frame)
    scorer = FloatScorer(load_pretrained_network())
    scores = scorer.score_face(result.face)
    assert scores == pytest.approx(result.scores, abs=0.5)
    assert scores == pytest.approx(scorer.score_face(mirror_face(result.face)), abs=1e-3)
