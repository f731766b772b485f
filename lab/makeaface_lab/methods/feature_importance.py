"""JEMImE's equation 8: each landmark's information gain for a binary contrast."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.methods.tree_kernels import propagate_counts
from makeaface_lab.metrics import Mask
from makeaface_models.landmarks import LANDMARK_COUNT
from makeaface_models.scorers.forest import Forest
from makeaface_models.scorers.forest_features import DISTANCE, LEAF

Contrasts = dict[str, tuple[Mask, Mask]]  # By title: the positive rows and the negative rows.

_TEMPLATE_COUNT = 3


def compute_gain_map(
    forest: Forest, leaves: NDArray[np.int32], is_positive: Mask, is_negative: Mask
) -> NDArray[np.float64]:
    """Return shape (3 templates, 68 landmarks). A row sums to 1, or to 0 if it has no gain."""
    nodes = forest.nodes
    counts = np.column_stack(
        [
            np.bincount(leaves[mask].ravel(), minlength=len(nodes))
            for mask in (is_positive, is_negative)
        ]
    )
    propagate_counts(nodes, counts)
    totals = counts.sum(1)
    entropy = xlogy(totals, totals) - xlogy(counts, counts).sum(1)
    split_indices = np.flatnonzero(nodes["template"] != LEAF)
    splits = nodes[split_indices]
    gains = (entropy[split_indices] - entropy[splits["left"]] - entropy[splits["left"] + 1]).clip(0)
    gain_map = np.zeros((_TEMPLATE_COUNT, LANDMARK_COUNT))
    for vertex in "abc":
        is_used = (splits["template"] != DISTANCE) | (vertex != "c")
        np.add.at(gain_map, (splits["template"], splits[vertex]), gains * is_used)
    gain_map /= np.maximum(gain_map.sum(1, keepdims=True), 1e-9)
    return gain_map


def build_one_vs_all_contrasts(dataset: Dataset, task: LearningTask) -> Contrasts:
    return {
        f"{expression} against all": (
            dataset.labels == expression.class_index,
            dataset.labels != expression.class_index,
        )
        for expression in task.expressions
    }


def build_one_vs_one_contrasts(dataset: Dataset, task: LearningTask) -> Contrasts:
    return {
        f"{first} against {second}": (
            dataset.labels == first.class_index,
            dataset.labels == second.class_index,
        )
        for first, second in combinations(task.expressions, 2)
    }


def build_quality_band_contrasts(dataset: Dataset, task: LearningTask) -> Contrasts:
    contrasts = {}
    for expression in task.expressions:
        quality = dataset.quality[:, expression.class_index].round(3)
        is_low = quality < 3
        is_high = quality > 7
        bands = {"under 3": is_low, "3 to 7": ~is_low & ~is_high, "over 7": is_high}
        for band, is_in_band in bands.items():
            contrasts[f"{expression} {band}"] = (is_in_band, ~is_in_band)
    return contrasts
