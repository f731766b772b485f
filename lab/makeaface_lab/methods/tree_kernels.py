"""The forests' numba kernels: fit one tree, and traverse trees for many faces.

A node's fields are those of the .npz format, described at NODE_DTYPE in forest_features.py.
numba's cache tracks only this file: delete __pycache__ after changing forest_features.py.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from makeaface_models.scorers import forest_features
from makeaface_models.scorers.forest_features import (
    ANGLE,
    DISTANCE,
    GRADIENT,
    LEAF,
    NODE_DTYPE,
    ORIENTATION_COUNT,
    Nodes,
)
from makeaface_models.types import FloatArray

# The fields of FeatureInputs, stacked over faces.
StackedInputs = tuple[NDArray[np.complex64], NDArray[np.float32], NDArray[np.uint16]]
_Indices = NDArray[np.int64]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_MIN_REGRESSION_SPLIT_SIZE = 6  # Breiman does not split regression nodes of five rows.
_WINDOW_SIZE_RANGE = (0.1, 0.6)  # In eye spans. A guess: the paper gives no range.


def _compile_kernel(function: _Function, **extra_options: bool) -> _Function:
    options = {"nogil": True, "cache": True, "fastmath": True, "error_model": "numpy"}
    return cast(_Function, numba.njit(**options, **extra_options)(function))


_compute_distance = _compile_kernel(forest_features.compute_distance_feature, forceinline=True)
_compute_angle = _compile_kernel(forest_features.compute_angle_feature, forceinline=True)
_compute_gradient = _compile_kernel(forest_features.compute_gradient_feature, forceinline=True)


@_compile_kernel
def _compute_features(
    nodes: Nodes,
    points: NDArray[np.complex64],
    eye_span: np.float32,
    integral_images: NDArray[np.uint16],
    output: FloatArray,
) -> None:
    for index in range(len(nodes)):
        node = nodes[index]
        if node["template"] == DISTANCE:
            output[index] = _compute_distance(node, points, eye_span)
        elif node["template"] == ANGLE:
            output[index] = _compute_angle(node, points)
        elif node["template"] == GRADIENT:
            output[index] = _compute_gradient(node, points, eye_span, integral_images)


@_compile_kernel
def _sample_index(count: int) -> int:
    return int(np.random.random() * count)


@_compile_kernel
def _sample_candidates(candidates: Nodes, landmarks: _Indices, triangles: _Indices) -> None:
    """Give each candidate new random parameters for its template, in place."""
    for node in candidates:
        if node["template"] == GRADIENT:
            vertices = triangles[_sample_index(len(triangles))]
            node["a"], node["b"], node["c"] = vertices[0], vertices[1], vertices[2]
            u = np.random.random()
            v = np.random.random()
            node["towards_b"], node["towards_c"] = (u, v) if u + v < 1 else (1 - u, 1 - v)
            node["window"] = np.random.uniform(_WINDOW_SIZE_RANGE[0], _WINDOW_SIZE_RANGE[1])
            node["option"] = _sample_index(ORIENTATION_COUNT)
        else:
            node["a"] = node["b"] = node["c"] = landmarks[_sample_index(len(landmarks))]
            while node["b"] == node["a"]:
                node["b"] = landmarks[_sample_index(len(landmarks))]
            while node["c"] == node["a"] or node["c"] == node["b"]:
                node["c"] = landmarks[_sample_index(len(landmarks))]
            node["option"] = _sample_index(2)


@_compile_kernel
def _find_best_split(
    features: FloatArray,
    labels: _Indices,
    weights: FloatArray,
    class_count: int,
    threshold_count: int,
    x_log_x: NDArray[np.number],
) -> tuple[int, float]:
    """Return the candidate index and threshold with the highest gain, or index -1.

    The gain is in entropy, or in the variance of `weights` if `class_count` is 1. A candidate's
    thresholds are evenly spaced over its range at this node, from a random offset.
    """
    row_count, candidate_count = features.shape
    low = features[0].copy()
    high = features[0].copy()
    totals = np.zeros(class_count)
    for row in range(row_count):
        totals[labels[row]] += weights[row]
        for candidate in range(candidate_count):
            low[candidate] = min(low[candidate], features[row, candidate])
            high[candidate] = max(high[candidate], features[row, candidate])
    scale = threshold_count / (high - low + 1e-9)
    origin = low - np.random.random(candidate_count) / scale
    # The last channel of each bin counts its rows.
    histograms = np.zeros((candidate_count, threshold_count + 1, class_count + 1), np.float32)
    for row in range(row_count):
        for candidate in range(candidate_count):
            position = int((features[row, candidate] - origin[candidate]) * scale[candidate])
            bin_index = min(max(position, 0), threshold_count)
            histograms[candidate, bin_index, labels[row]] += weights[row]
            histograms[candidate, bin_index, class_count] += 1
    left_totals = np.zeros(class_count)
    best_gain = -1e30
    best_candidate = -1
    best_threshold = 0.0
    for candidate in range(candidate_count):
        left_totals[:] = 0
        left_count = 0
        for bin_index in range(threshold_count):
            if histograms[candidate, bin_index, class_count] == 0:
                continue
            left_count += int(histograms[candidate, bin_index, class_count])
            right_count = row_count - left_count
            if right_count == 0:
                break
            if class_count == 1:
                left_totals[0] += histograms[candidate, bin_index, 0]
                right_total = totals[0] - left_totals[0]
                gain = left_totals[0] ** 2 / left_count + right_total**2 / right_count
            else:
                gain = -x_log_x[left_count] - x_log_x[right_count]
                for label in range(class_count):
                    left_totals[label] += histograms[candidate, bin_index, label]
                    right_total = totals[label] - left_totals[label]
                    gain += x_log_x[int(left_totals[label])] + x_log_x[int(right_total)]
            if gain > best_gain:
                best_gain = gain
                best_candidate = candidate
                best_threshold = origin[candidate] + (bin_index + 1) / scale[candidate]
    return best_candidate, best_threshold


@_compile_kernel
def fit_tree(
    inputs: StackedInputs,
    rows: _Indices,
    targets: FloatArray,
    is_regression: bool,
    templates: _Indices,
    landmarks: _Indices,
    triangles: _Indices,
    threshold_count: int,
    max_depth: int,
    seed: int,
) -> tuple[Nodes, FloatArray]:
    """Return the nodes, and each leaf's mean of `targets` (one-hot labels, or qualities)."""
    np.random.seed(seed)
    points, eye_spans, integral_images = inputs
    size = len(rows)
    output_count = targets.shape[1]
    nodes = np.zeros(2 * size, NODE_DTYPE)
    values = np.zeros((2 * size, output_count), np.float32)
    candidates = np.zeros(len(templates), NODE_DTYPE)
    for index in range(len(templates)):
        candidates[index]["template"] = templates[index]
    features = np.empty((size, len(templates)), np.float32)
    labels = np.zeros(size, np.int64)
    weights = np.ones(size, np.float32)
    x_log_x = np.arange(size + 1) * np.log(np.maximum(np.arange(size + 1), 1))
    node_count = 1
    stack = [(0, 0, rows)]
    while stack:
        node_index, depth, node_rows = stack.pop()
        row_count = len(node_rows)
        varying_outputs = [
            output
            for output in range(output_count)
            if np.any(targets[node_rows, output] != targets[node_rows[0], output])
        ]
        best_candidate = -1
        threshold = 0.0
        has_enough_rows = row_count >= _MIN_REGRESSION_SPLIT_SIZE or not is_regression
        if varying_outputs and depth < max_depth and has_enough_rows:
            regression_output = varying_outputs[_sample_index(len(varying_outputs))]
            _sample_candidates(candidates, landmarks, triangles)
            for index, row in enumerate(node_rows):
                if is_regression:
                    weights[index] = targets[row, regression_output]
                else:
                    labels[index] = targets[row].argmax()
                # One sequential copy into the CPU cache is faster than 600 scattered reads.
                cached = integral_images[row].copy()
                _compute_features(candidates, points[row], eye_spans[row], cached, features[index])
            class_count = 1 if is_regression else output_count
            best_candidate, threshold = _find_best_split(
                features[:row_count], labels, weights, class_count, threshold_count, x_log_x
            )
        is_right = features[:row_count, max(best_candidate, 0)] > np.float32(threshold)
        if best_candidate < 0 or is_right.all() or not is_right.any():
            nodes[node_index]["template"] = LEAF
            for row in node_rows:
                for output in range(output_count):
                    values[node_index, output] += targets[row, output] / row_count
            continue
        nodes[node_index] = candidates[best_candidate]
        nodes[node_index]["threshold"] = threshold
        nodes[node_index]["left"] = node_count
        stack.append((node_count, depth + 1, node_rows[~is_right]))
        stack.append((node_count + 1, depth + 1, node_rows[is_right]))
        node_count += 2
    return nodes[:node_count].copy(), values[:node_count].copy()


@_compile_kernel
def find_leaves(inputs: StackedInputs, nodes: Nodes, roots: _Indices) -> NDArray[np.int32]:
    """Return leaf indices with shape (faces, trees): a batched `Forest.find_leaves`."""
    points, eye_spans, integral_images = inputs
    leaves = np.empty((len(points), len(roots)), np.int32)
    features = np.empty(len(roots), np.float32)
    for row in range(len(points)):
        leaves[row] = roots
        has_descended = True
        while has_descended:
            has_descended = False
            current = nodes[leaves[row]]
            _compute_features(current, points[row], eye_spans[row], integral_images[row], features)
            for tree, node in enumerate(current):
                if node["template"] != LEAF:
                    leaves[row, tree] = node["left"] + (features[tree] > node["threshold"])
                    has_descended = True
    return leaves


@_compile_kernel
def propagate_counts(nodes: Nodes, counts: _Indices) -> None:
    """Set each split node's row of `counts` to the sum of its children's, in place."""
    for node_index in range(len(nodes) - 1, -1, -1):
        if nodes[node_index]["template"] != LEAF:
            left_index = nodes[node_index]["left"]
            counts[node_index] = counts[left_index] + counts[left_index + 1]
