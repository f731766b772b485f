import numpy as np
import pytest

from makeaface_lab.errors import DatasetError
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.methods.tasks import TASKS, create_task
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from tests.support.lab import make_dataset


def test_estimate_recall_with_one_misclassified_subject_resamples_subjects():
    dataset = make_dataset(subject_count=4, repeat_count=50)
    scores = np.where((dataset.group_keys == "s0")[:, None], -dataset.votes, dataset.votes)
    recall = Predictions(TASKS["four"], dataset, scores).estimate_recall()
    assert recall.value == pytest.approx(0.75)
    assert recall.low <= 0.5
    assert recall.high == 1


def test_create_task_without_request_selects_classes_with_enough_faces():
    task = create_task([make_dataset()], None, is_regression=False)
    assert task.expressions == DEFAULT_EXPRESSIONS


def test_create_task_with_missing_labels_raises_error():
    with pytest.raises(DatasetError, match="no scared faces"):
        create_task([make_dataset()], [Expression.HAPPY, Expression.SCARED], is_regression=False)
    with pytest.raises(DatasetError, match="no quality ratings"):
        create_task([make_dataset()], None, is_regression=True)


def test_certainty_is_the_mean_normalized_score_of_the_true_class():
    task = TASKS["happy-neutral"]
    dataset = task.select_faces(make_dataset(2, 1))  # Neutral, happy, neutral, happy.
    scores = np.zeros((4, 7), np.float32)
    scores[:, :3] = [[9, 1, 0], [2, 2, 6], [7, 3, 0], [1, 3, 6]]
    result = Predictions(task, dataset, scores)
    assert result.compute_certainty(Expression.NEUTRAL) == pytest.approx(0.8)
    assert result.compute_certainty(Expression.HAPPY) == pytest.approx(0.625)
    assert result.compute_certainty() == pytest.approx(0.7125)
