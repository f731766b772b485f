import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.sample import compute_vote_fractions
from makeaface_lab.evaluation.method import evaluate_scorer
from makeaface_lab.evaluation.out_of_bag import evaluate_out_of_bag
from makeaface_lab.methods.config import ForestConfig
from makeaface_lab.methods.feature_importance import build_one_vs_one_contrasts, compute_gain_map
from makeaface_lab.methods.random_forest import (
    find_dataset_leaves,
    fit_forest,
    sample_bootstrap,
)
from makeaface_lab.methods.tasks import TASKS
from makeaface_models import landmarks
from makeaface_models.errors import ModelError
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.preprocessing import CROP_SIZE
from makeaface_models.scorers.forest import ForestScorer
from makeaface_models.scorers.forest_features import (
    ANGLE,
    DISTANCE,
    GRADIENT,
    NODE_DTYPE,
    ORIENTATION_COUNT,
    compute_angle_feature,
    compute_distance_feature,
    compute_gradient_feature,
    prepare_feature_inputs,
)
from tests.support.lab import INNER_BROWS, MOUTH_CORNERS, make_dataset, make_face

SMALL_CONFIG = ForestConfig(tree_count=30)
HORIZONTAL_RAMP = np.tile(np.arange(CROP_SIZE, dtype=np.uint8) * 5, (CROP_SIZE, 1))


@pytest.fixture(scope="module")
def fitted():
    return fit_forest(make_dataset(), TASKS["four"], SMALL_CONFIG)


def make_node(**fields):
    node = np.zeros(1, NODE_DTYPE)
    for name, value in fields.items():
        node[name] = value
    return node


def save_forest(forest, path):
    with path.open("wb") as file:
        forest.write_npz(file)
    return path


def test_distance_and_angle_features_of_right_triangle_match_known_values():
    points = np.array([3, 0, 4j], np.complex64)
    assert compute_distance_feature(make_node(a=0, b=2), points, 2.0) == pytest.approx(2.5)
    cosine = compute_angle_feature(make_node(a=0, b=1, c=2, option=1), points)
    sine = compute_angle_feature(make_node(a=0, b=1, c=2, option=0), points)
    assert cosine == pytest.approx(0)
    assert abs(sine) == pytest.approx(1)


def test_gradient_feature_of_horizontal_ramp_fills_one_orientation():
    face = replace(make_face(Expression.NEUTRAL, np.random.default_rng(0)), crop=HORIZONTAL_RAMP)
    vertices = {
        "a": landmarks.NOSE_TIP,
        "b": landmarks.LEFT_MOUTH_CORNER,
        "c": landmarks.LEFT_EYE_OUTER,
    }
    histogram = [
        compute_gradient_feature(
            make_node(**vertices, towards_b=0.3, window=0.4, option=orientation),
            *prepare_feature_inputs(face),
        )[0]
        for orientation in range(ORIENTATION_COUNT)
    ]
    assert histogram == pytest.approx([1, 0, 0, 0, 0, 0, 0, 0], abs=0.01)


def test_sample_bootstrap_selects_entire_subjects_and_balances_classes():
    subjects = np.repeat(np.arange(20), 5)
    labels = np.tile([0, 0, 0, 0, 1], 20)
    is_in_bag, rows = sample_bootstrap(subjects, None, np.random.default_rng(0))
    assert 0 < is_in_bag.sum() < 20
    assert list(rows) == list(np.flatnonzero(is_in_bag[subjects]))
    is_in_bag, rows = sample_bootstrap(subjects, labels, np.random.default_rng(0))
    assert is_in_bag[subjects[rows]].all()
    assert list(np.bincount(labels[rows])) == [is_in_bag.sum()] * 2


def test_fit_forest_with_landmark_signal_learns_from_distances_and_angles(fitted):
    assert evaluate_out_of_bag(fitted, make_dataset()).compute_recall() > 0.9
    assert {DISTANCE, ANGLE} <= set(fitted.forest.nodes["template"])


def test_fit_forest_with_only_texture_signal_learns_from_gradients():
    task = TASKS["happy-sad"]
    dataset = task.select_faces(make_dataset())
    rng = np.random.default_rng(0)
    crops = {Expression.HAPPY: HORIZONTAL_RAMP, Expression.SAD: HORIZONTAL_RAMP.T.copy()}
    faces = [
        replace(make_face(Expression.NEUTRAL, rng), crop=crops[sample.intended_expression])
        for sample in dataset.samples
    ]
    dataset = replace(dataset, faces=faces)
    fitted = fit_forest(dataset, task, SMALL_CONFIG)
    assert set(fitted.forest.nodes["template"][fitted.forest.roots]) == {GRADIENT}
    assert evaluate_out_of_bag(fitted, dataset).compute_recall() > 0.95


def test_out_of_bag_evaluation_with_random_labels_stays_near_chance():
    """Each subject has four copies of one face, and one random label."""
    rng = np.random.default_rng(1)
    faces = [face for _ in range(60) for face in [make_face(Expression.NEUTRAL, rng)] * 4]
    labels = np.repeat(rng.integers(4, size=60), 4)
    samples = [
        replace(sample, votes=compute_vote_fractions([DEFAULT_EXPRESSIONS[label]]))
        for sample, label in zip(make_dataset(60, 1).samples, labels, strict=True)
    ]
    dataset = Dataset("random labels", samples, faces)
    fitted = fit_forest(dataset, TASKS["four"], SMALL_CONFIG)
    assert GRADIENT in fitted.forest.nodes["template"]
    in_sample = evaluate_scorer(ForestScorer(fitted.forest), TASKS["four"], dataset)
    assert in_sample.compute_recall() > 0.9
    assert evaluate_out_of_bag(fitted, dataset).compute_recall() < 0.45
    new_faces = make_dataset(2, seed=5)
    numpy_leaves = [fitted.forest.find_leaves(face) for face in new_faces.faces]
    assert np.mean(numpy_leaves == find_dataset_leaves(fitted.forest, new_faces)) > 0.995


def test_fit_forest_for_quality_learns_several_expressions():
    dataset = make_dataset(repeat_count=5, has_quality=True)
    result = evaluate_out_of_bag(fit_forest(dataset, TASKS["quality"], SMALL_CONFIG), dataset)
    assert min(map(result.compute_correlation, DEFAULT_EXPRESSIONS[1:])) > 0.8


def test_fit_forest_with_depth_one_gives_reproducible_stumps():
    config = ForestConfig(tree_count=5, max_depth=1)
    first, second = (fit_forest(make_dataset(), TASKS["four"], config).forest for _ in range(2))
    assert len(first.nodes) == 15
    assert ForestScorer(first).version == ForestScorer(second).version


def test_gain_map_peaks_at_the_landmarks_that_move(fitted):
    dataset = make_dataset()
    leaves = find_dataset_leaves(fitted.forest, dataset)
    contrasts = build_one_vs_one_contrasts(dataset, fitted.task)
    smile = compute_gain_map(fitted.forest, leaves, *contrasts["neutral against happy"])
    frown = compute_gain_map(fitted.forest, leaves, *contrasts["neutral against angry"])
    assert smile[ANGLE].sum() == pytest.approx(1)
    assert smile[ANGLE].argmax() in MOUTH_CORNERS
    assert frown[DISTANCE].argmax() in INNER_BROWS


def test_load_scorer_without_lab_packages_loads_a_forest(fitted, tmp_path):
    path = save_forest(fitted.forest, tmp_path / "forest.npz")
    smile = make_face(Expression.HAPPY, np.random.default_rng(3))
    assert ForestScorer(path).score_face(smile)[Expression.HAPPY.class_index] > 8
    script = (
        "import sys;"
        "sys.modules.update(dict.fromkeys(['numba', 'scipy', 'torch', 'makeaface_lab']));"
        "from makeaface_models.scorers import load_scorer;"
        f"print(load_scorer({str(path)!r}).version)"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.stdout.strip() == ForestScorer(fitted.forest).version, process.stderr


@pytest.mark.parametrize(
    ("field", "value"),
    [("left", 0), ("left", 10**6), ("a", landmarks.LANDMARK_COUNT), ("window", np.nan)],
)
def test_forest_scorer_with_invalid_node_raises_error(fitted, tmp_path, field, value):
    nodes = fitted.forest.nodes.copy()
    nodes[field][0] = value
    with pytest.raises(ModelError, match=r"damaged|corrupt"):
        ForestScorer(save_forest(replace(fitted.forest, nodes=nodes), tmp_path / "forest.npz"))


def test_forest_scorer_with_other_file_raises_error(fitted, tmp_path):
    content = save_forest(fitted.forest, tmp_path / "complete.npz").read_bytes()
    (tmp_path / "truncated.npz").write_bytes(content[: len(content) // 2])
    np.savez(tmp_path / "pickled.npz", nodes=np.array([{}], object))
    np.savez(tmp_path / "other.npz", numbers=[1])
    for name in ("truncated", "pickled", "other", "absent"):
        with pytest.raises(ModelError, match=f"{name}.npz is not a forest"):
            ForestScorer(tmp_path / f"{name}.npz")
