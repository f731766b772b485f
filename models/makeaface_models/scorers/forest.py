"""A random forest from `makeaface lab train`: its arrays, .npz file format and scorer."""

import hashlib
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from makeaface_models.errors import ModelError
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.landmarks import LANDMARK_COUNT
from makeaface_models.scorers.base import Scorer
from makeaface_models.scorers.forest_features import (
    ANGLE,
    DISTANCE,
    LEAF,
    NODE_DTYPE,
    ORIENTATION_COUNT,
    Nodes,
    compute_angle_feature,
    compute_distance_feature,
    compute_gradient_feature,
    prepare_feature_inputs,
)
from makeaface_models.types import MAX_SCORE, Face, Scores

_MAX_UNCOMPRESSED_BYTES = 1 << 30  # The paper's configuration needs under a tenth of this.
_MAX_SHARPNESS = 20


@dataclass(frozen=True, eq=False)
class Forest:
    nodes: Nodes  # The nodes of all trees; a child's index is always above its parent's.
    values: NDArray[np.uint8]  # (nodes, classes): a leaf's probabilities or qualities, times 255.
    roots: NDArray[np.int64]
    class_indices: NDArray[np.int64]  # The expression of each column of `values`.
    sharpness: float  # The exponent that calibrates probabilities; 0 in a regression forest.

    def compute_scores(self, mean_values: NDArray[np.float64]) -> Scores:
        """Convert (..., classes) leaf values, averaged over the trees, to (..., 7) scores."""
        fractions = mean_values / 255
        if self.sharpness:
            fractions = (fractions + 1e-3) ** self.sharpness
            fractions /= fractions.sum(-1, keepdims=True)
        scores = np.zeros((*mean_values.shape[:-1], len(EXPRESSIONS)), np.float32)
        scores[..., self.class_indices] = MAX_SCORE * fractions
        return scores

    def find_leaves(self, face: Face) -> NDArray[np.int64]:
        """Return the index of the leaf that `face` reaches in each tree."""
        points, eye_span, integral_images = prepare_feature_inputs(face)
        node_indices = self.roots.copy()
        templates = self.nodes["template"]
        active_trees = np.arange(len(node_indices))
        while len(active_trees := active_trees[templates[node_indices[active_trees]] != LEAF]):
            nodes = self.nodes.take(node_indices[active_trees])
            features = np.where(
                nodes["template"] == DISTANCE,
                compute_distance_feature(nodes, points, eye_span),
                np.where(
                    nodes["template"] == ANGLE,
                    compute_angle_feature(nodes, points),
                    compute_gradient_feature(nodes, points, eye_span, integral_images),
                ),
            )
            node_indices[active_trees] = nodes["left"] + (features > nodes["threshold"])
        return node_indices

    def write_npz(self, file: BinaryIO) -> None:
        """Write the released .npz format, which `load_forest` reads."""
        np.savez_compressed(
            file,
            nodes=self.nodes,
            values=self.values,
            roots=self.roots,
            columns=self.class_indices,
            sharpness=self.sharpness,
        )


def load_forest(path: Path) -> Forest:
    """Load and validate an .npz file. Raises ModelError."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNCOMPRESSED_BYTES:
                raise ValueError("its uncompressed size exceeds 1 GB")
        with np.load(path, allow_pickle=False) as arrays:
            forest = Forest(
                nodes=arrays["nodes"],
                values=arrays["values"],
                roots=arrays["roots"],
                class_indices=arrays["columns"],
                sharpness=float(arrays["sharpness"]),
            )
        if not _is_valid_forest(forest):
            raise ValueError("its trees are corrupt")
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"{path} is not a forest from `makeaface lab train`: {error}") from error
    return forest


def _is_valid_forest(forest: Forest) -> bool:
    """Whether every traversal terminates and stays within bounds, so that no round can crash."""
    nodes = forest.nodes
    if nodes.dtype != NODE_DTYPE or nodes.ndim != 1 or forest.values.dtype != np.uint8:
        return False
    split_indices = np.flatnonzero(nodes["template"] != LEAF)
    left_indices = nodes["left"][split_indices]
    return bool(
        forest.values.shape == (nodes.size, forest.class_indices.size)
        and 0 <= forest.sharpness <= _MAX_SHARPNESS
        and _is_index_array(forest.roots, nodes.size)
        and _is_index_array(forest.class_indices, len(EXPRESSIONS))
        and _is_index_array(nodes["option"], ORIENTATION_COUNT)
        and all(_is_index_array(nodes[name], LANDMARK_COUNT) for name in "abc")
        and all(np.all(abs(nodes[name]) <= 1) for name in ("towards_b", "towards_c", "window"))
        and np.all((split_indices < left_indices) & (left_indices < nodes.size - 1))
    )


def _is_index_array(array: NDArray[np.generic], length: int) -> bool:
    is_integer_vector = array.ndim == 1 and array.size > 0 and array.dtype.kind in "iu"
    return is_integer_vector and int(array.min()) >= 0 and int(array.max()) < length


class ForestScorer(Scorer):
    name = "forest"

    def __init__(self, source: Path | Forest) -> None:
        self.forest = source if isinstance(source, Forest) else load_forest(source)
        self.expressions = tuple(EXPRESSIONS[index] for index in self.forest.class_indices)
        digest = hashlib.sha256(self.forest.nodes.tobytes() + self.forest.values.tobytes())
        self.version = digest.hexdigest()[:8]

    def score_face(self, face: Face) -> Scores:
        leaf_values = self.forest.values[self.forest.find_leaves(face)]
        return self.forest.compute_scores(leaf_values.mean(0))
