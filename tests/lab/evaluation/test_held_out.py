"""On random labels, accuracy above chance shows that a model was tested on its training data."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from makeaface_lab.datasets.sample import compute_vote_fractions
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.evaluation.method import NamedMethod
from makeaface_lab.evaluation.mirroring import mirror_face
from makeaface_lab.evaluation.out_of_bag import evaluate_out_of_bag
from makeaface_lab.evaluation.runner import evaluate_method
from makeaface_lab.evaluation.splitters import (
    AllRowsSplitter,
    CrossValidationSplitter,
    assign_folds,
)
from makeaface_lab.evaluation.stored_model import StoredModel
from makeaface_lab.methods.config import ForestConfig, MethodConfig
from makeaface_lab.methods.random_forest import fit_forest
from makeaface_lab.methods.tasks import TASKS
from makeaface_lab.methods.training_record import create_training_record, write_model
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.landmarks import LEFT_MOUTH_CORNER, RIGHT_MOUTH_CORNER
from makeaface_models.paths import EXPRESSION_MODEL_PATH
from tests.support.lab import make_dataset, make_face

TASK = TASKS["four"]
CONFIG = MethodConfig(forest=ForestConfig(tree_count=30))


def replace_samples(dataset, **changes):
    return replace(dataset, samples=[replace(sample, **changes) for sample in dataset.samples])


def evaluate_model(model, dataset):
    return evaluate_method(model, dataset, AllRowsSplitter(), TASK)


def cross_validate_forest(dataset, column, fold_count):
    splitter = CrossValidationSplitter(column, fold_count, 0)
    return evaluate_method(NamedMethod("forest", CONFIG), dataset, splitter, TASK)


@pytest.fixture(scope="module")
def dataset():
    """60 subjects, each with four copies of one face and one random label."""
    rng = np.random.default_rng(1)
    faces = [face for _ in range(60) for face in [make_face(Expression.NEUTRAL, rng)] * 4]
    labels = np.repeat(rng.integers(4, size=60), 4)
    source = make_dataset(60, 1)
    samples = [
        replace(
            sample,
            votes=compute_vote_fractions([DEFAULT_EXPRESSIONS[label]]),
            content_digest=f"file {index}",
            task=f"task {index % 2}",
        )
        for index, (sample, label) in enumerate(zip(source.samples, labels, strict=True))
    ]
    return replace(source, samples=samples, faces=faces)


@pytest.fixture(scope="module")
def fitted(dataset):
    return fit_forest(dataset, TASK, CONFIG.forest)


@pytest.fixture
def forest_path(dataset, fitted, tmp_path):
    record = create_training_record(dataset, fitted.in_bag_masks)
    with write_model(tmp_path / "f.npz", record) as path, path.open("wb") as file:
        fitted.forest.write_npz(file)
    return str(tmp_path / "f.npz")


@pytest.mark.parametrize(
    ("changes", "should_assume_unseen"),
    [({}, False), ({"content_digest": "other"}, False), ({"subject": ""}, False), ({}, True)],
)
def test_saved_forest_on_its_subjects_or_files_scores_out_of_bag(
    dataset, fitted, forest_path, changes, should_assume_unseen
):
    scorer = StoredModel(forest_path, 0, should_assume_unseen=should_assume_unseen)
    held_out = evaluate_model(scorer, replace_samples(dataset, **changes))
    assert np.array_equal(held_out.scores, evaluate_out_of_bag(fitted, dataset).scores)
    assert held_out.compute_recall() < 0.45


def test_saved_forest_with_assume_unseen_ignores_equal_codes(dataset, forest_path):
    scorer = StoredModel(forest_path, 0, should_assume_unseen=True)
    held_out = evaluate_model(scorer, replace_samples(dataset, content_digest="other"))
    assert not held_out.is_out_of_bag
    assert held_out.compute_recall() > 0.9


def test_forest_without_record_is_refused_unless_assumed_unseen(dataset, fitted, tmp_path):
    with (tmp_path / "f.npz").open("wb") as file:
        fitted.forest.write_npz(file)
    with pytest.raises(LabError, match="does not record"):
        StoredModel(str(tmp_path / "f.npz"), 0, should_assume_unseen=False)
    scorer = StoredModel(str(tmp_path / "f.npz"), 0, should_assume_unseen=True)
    assert len(evaluate_model(scorer, dataset).dataset) == len(dataset)


def test_network_without_record_is_scored_only_on_the_default_test_split(dataset):
    path = str(EXPRESSION_MODEL_PATH)
    held_out = evaluate_model(StoredModel(path, 0, should_assume_unseen=False), dataset)
    assert held_out.dataset.samples == dataset.select_split("test").samples
    assert {item.reason for item in held_out.dataset.skipped} == {"outside the test split"}
    with pytest.raises(LabError, match="does not record"):
        StoredModel(path, 1, should_assume_unseen=False)


def test_cross_validation_on_random_labels_stays_near_chance(dataset):
    predictions = cross_validate_forest(dataset, None, 3)
    assert predictions.dataset.samples == dataset.samples
    assert predictions.compute_recall() < 0.45


def test_cross_validation_by_column_that_divides_every_subject_raises_error(dataset):
    with pytest.raises(DatasetError, match="every subject also has a test row"):
        cross_validate_forest(dataset, "task", None)


@settings(max_examples=25)
@given(st.integers(2, 60), st.integers(0, 1000))
def test_assign_folds_keeps_subjects_together_in_balanced_folds(dataset, fold_count, seed):
    pairs = set(zip(dataset.group_keys, assign_folds(dataset, None, fold_count, seed), strict=True))
    _, subject_counts = np.unique([fold for _, fold in pairs], return_counts=True)
    assert (len(pairs), len(subject_counts)) == (60, fold_count)
    assert np.ptp(subject_counts) <= 1


def test_mirror_face_swaps_the_sides_of_the_crop_and_the_landmarks():
    face = make_face(Expression.HAPPY, np.random.default_rng(0))
    mirrored = mirror_face(face)
    x, y = face.crop_landmarks[LEFT_MOUTH_CORNER]
    assert mirrored.crop_landmarks[RIGHT_MOUTH_CORNER] == pytest.approx([48 - x, y])
    assert mirrored.crop[5, 0] == face.crop[5, -1]
    assert mirror_face(mirrored).landmarks == pytest.approx(face.landmarks, abs=1e-4)
