"""JEMImE's random forests: bootstrap sampling by subject, and out-of-bag scores."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import Delaunay

from makeaface_lab.console import track_progress
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.methods.config import ForestConfig
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.methods.tree_kernels import StackedInputs, find_leaves, fit_tree
from makeaface_lab.metrics import Labels, Mask, ScoreMatrix
from makeaface_models.landmarks import INNER_FEATURES, INNER_LIPS, LANDMARK_COUNT
from makeaface_models.preprocessing import CROP_SIZE
from makeaface_models.scorers.forest import Forest
from makeaface_models.scorers.forest_features import (
    ANGLE,
    DISTANCE,
    GRADIENT,
    ORIENTATION_COUNT,
    prepare_feature_inputs,
)
from makeaface_models.tracking.landmark_network import MeanShape
from makeaface_models.types import MAX_SCORE

_INNER_MOUTH_CORNERS = (INNER_LIPS.start, INNER_LIPS.start + 4)
# The paper's 49 points: all but the jaw and the inner mouth corners.
_LANDMARK_INDICES = np.setdiff1d(np.arange(LANDMARK_COUNT)[INNER_FEATURES], _INNER_MOUTH_CORNERS)
# JEMImE's setting: the feature candidates at each node, and the thresholds of each candidate.
_CANDIDATE_TEMPLATES = np.repeat([DISTANCE, ANGLE, GRADIENT], [20, 20, 80])
_THRESHOLD_COUNT = 25
_SHARPNESS_CANDIDATES = np.arange(1, 6.1, 0.25)


@dataclass(frozen=True, eq=False)
class FittedForest:
    forest: Forest
    task: LearningTask
    in_bag_masks: dict[str, Mask]  # For each training subject, the trees that sampled it.


def score_out_of_bag(
    forest: Forest, in_bag_masks: Mapping[str, Mask], dataset: Dataset
) -> ScoreMatrix:
    """Score each face with the trees outside its group's mask. A face with no such tree is NaN."""
    leaves = find_dataset_leaves(forest, dataset)
    mean_values, has_trees = _average_out_of_bag(forest, in_bag_masks, dataset, leaves)
    scores = forest.compute_scores(mean_values)
    scores[~has_trees] = np.nan
    return scores


def _average_out_of_bag(
    forest: Forest, in_bag_masks: Mapping[str, Mask], dataset: Dataset, leaves: NDArray[np.int32]
) -> tuple[NDArray[np.float64], Mask]:
    """Return each face's mean leaf values over its out-of-bag trees, and whether it has any."""
    no_trees = np.zeros(len(forest.roots), bool)
    is_out_of_bag = ~np.array([in_bag_masks.get(key, no_trees) for key in dataset.group_keys])
    sums = (forest.values[leaves] * is_out_of_bag[..., None]).sum(1)
    tree_counts = is_out_of_bag.sum(1)
    return sums / np.maximum(tree_counts, 1)[:, None], tree_counts > 0


def _stack_feature_inputs(dataset: Dataset) -> StackedInputs:
    points = np.empty((len(dataset), LANDMARK_COUNT), np.complex64)
    eye_spans = np.empty(len(dataset), np.float32)
    integral_shape = (CROP_SIZE + 1, CROP_SIZE + 1, ORIENTATION_COUNT + 1)
    integral_images = np.empty((len(dataset), *integral_shape), np.uint16)
    for row, face in enumerate(dataset.faces):
        points[row], eye_spans[row], integral_images[row] = prepare_feature_inputs(face)
    return points, eye_spans, integral_images


def find_dataset_leaves(forest: Forest, dataset: Dataset) -> NDArray[np.int32]:
    """Return leaf node indices with shape (faces, trees)."""
    return find_leaves(_stack_feature_inputs(dataset), forest.nodes, forest.roots)


def sample_bootstrap(
    subject_indices: NDArray[np.int64], labels: Labels | None, rng: np.random.Generator
) -> tuple[Mask, NDArray[np.int64]]:
    """Return the subjects in one tree's bootstrap, and their rows, class-balanced by `labels`."""
    subject_count = subject_indices.max() + 1
    draws = rng.integers(subject_count, size=subject_count)
    is_in_bag = np.bincount(draws, minlength=subject_count) > 0
    rows = np.flatnonzero(is_in_bag[subject_indices])
    if labels is not None:
        rows_by_class = [rows[labels[rows] == label] for label in np.unique(labels[rows])]
        min_count = min(map(len, rows_by_class))
        balanced = [rng.permutation(class_rows)[:min_count] for class_rows in rows_by_class]
        rows = np.sort(np.concatenate(balanced))
    return is_in_bag, rows


def fit_forest(
    dataset: Dataset, task: LearningTask, config: ForestConfig, seed: int = 0
) -> FittedForest:
    dataset = task.select_faces(dataset)
    inputs = _stack_feature_inputs(dataset)
    targets = np.ascontiguousarray(task.get_targets(dataset))
    subjects, subject_indices = np.unique(dataset.group_keys, return_inverse=True)
    rng = np.random.default_rng(seed)
    labels = None if task.is_regression else dataset.labels
    bootstraps = [sample_bootstrap(subject_indices, labels, rng) for _ in range(config.tree_count)]
    triangles = _LANDMARK_INDICES[Delaunay(MeanShape().crop_points[_LANDMARK_INDICES]).simplices]

    def fit_tree_at(tree_index: int) -> tuple[NDArray[np.void], NDArray[np.float32]]:
        _, rows = bootstraps[tree_index]
        return fit_tree(
            inputs,
            rows,
            targets,
            task.is_regression,
            _CANDIDATE_TEMPLATES,
            _LANDMARK_INDICES,
            triangles,
            _THRESHOLD_COUNT,
            config.max_depth,
            (seed * config.tree_count + tree_index) % 2**32,
        )

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(fit_tree_at, range(config.tree_count))
        trees = list(track_progress(results, "Fitting trees", "tree", config.tree_count))
    forest = _concatenate_trees(trees, task)
    in_bag_masks = np.array([is_in_bag for is_in_bag, _ in bootstraps]).T
    fitted = FittedForest(forest, task, dict(zip(subjects.tolist(), in_bag_masks, strict=True)))
    if task.is_regression:
        return fitted
    return _calibrate_sharpness(fitted, dataset, find_leaves(inputs, forest.nodes, forest.roots))


def _concatenate_trees(
    trees: list[tuple[NDArray[np.void], NDArray[np.float32]]], task: LearningTask
) -> Forest:
    node_counts = np.array([len(nodes) for nodes, _ in trees])
    roots = node_counts.cumsum() - node_counts
    nodes = np.concatenate([nodes for nodes, _ in trees])
    nodes["left"] += np.repeat(roots, node_counts) * (nodes["left"] > 0)
    values = np.rint(255 * np.concatenate([values for _, values in trees])).astype(np.uint8)
    return Forest(nodes, values, roots, np.array(task.class_indices), sharpness=0)


def _calibrate_sharpness(
    fitted: FittedForest, dataset: Dataset, leaves: NDArray[np.int32]
) -> FittedForest:
    """Select the exponent with the lowest class-balanced out-of-bag error.

    Averaging trees flattens the class probabilities, which can keep a clear expression below the
    kiosk's pass threshold. The exponent never changes the highest-scoring class.
    """
    mean_values, has_trees = _average_out_of_bag(
        fitted.forest, fitted.in_bag_masks, dataset, leaves
    )
    weights = has_trees / np.bincount(dataset.labels)[dataset.labels]

    def compute_loss(forest: Forest) -> float:
        errors = forest.compute_scores(mean_values) / MAX_SCORE - dataset.votes
        return float(weights @ (errors**2).sum(1))

    candidates = [replace(fitted.forest, sharpness=float(value)) for value in _SHARPNESS_CANDIDATES]
    return replace(fitted, forest=min(candidates, key=compute_loss))
