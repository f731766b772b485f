"""The lab's plots. None of them contains an image of a person."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from makeaface_lab.annotation.frame_filtering import Purity
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.metrics import Labels
from makeaface_models import landmarks
from makeaface_models.expressions import Expression
from makeaface_models.tracking.landmark_network import MeanShape

_SHIPPED_COLOR = "#1b6ca8"
_METHOD_COLOR = "#a9bfd0"
_PAPER_COLOR = "#c8501e"
_MARKERS = "osv^DP"
_TEMPLATE_NAMES = ("distances", "angles", "gradients")
_OPEN_CONTOURS = (
    landmarks.JAW,
    landmarks.LEFT_BROW,
    landmarks.RIGHT_BROW,
    slice(landmarks.NOSE_BRIDGE, landmarks.NOSE_TIP + 1),
    slice(landmarks.NOSE_TIP + 1, landmarks.NOSE.stop),
)
_CLOSED_CONTOURS = (
    landmarks.LEFT_EYE,
    landmarks.RIGHT_EYE,
    landmarks.OUTER_LIPS,
    landmarks.INNER_LIPS,
)
_POLYLINES = [
    *(list(range(contour.start, contour.stop)) for contour in _OPEN_CONTOURS),
    *([*range(contour.start, contour.stop), contour.start] for contour in _CLOSED_CONTOURS),
]


def _create_grid(
    cell_count: int, max_column_count: int, cell_width_inches: float, cell_height_inches: float
) -> tuple[Figure, list[Axes]]:
    column_count = min(max_column_count, cell_count)
    row_count = math.ceil(cell_count / column_count)
    size = (cell_width_inches * column_count, cell_height_inches * row_count)
    figure = Figure(size, dpi=110, layout="constrained")
    return figure, [
        figure.add_subplot(row_count, column_count, index + 1) for index in range(cell_count)
    ]


@dataclass(frozen=True)
class TaskComparison:
    """The results of several methods on one task, keyed by method name."""

    title: str
    results: Mapping[str, Predictions]
    published_accuracies: Mapping[str, float | None]


def plot_comparison(comparisons: Sequence[TaskComparison], path: Path) -> None:
    figure, grid = _create_grid(len(comparisons), 2, 5.6, 3.6)
    for axes, comparison in zip(grid, comparisons, strict=True):
        _draw_comparison(axes, comparison)
    handles = {
        label: handle
        for axes in grid
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if handles:
        figure.legend(handles.values(), handles, loc="outside lower center", frameon=False)
    figure.savefig(path, bbox_inches="tight")


def _draw_comparison(axes: Axes, comparison: TaskComparison) -> None:
    for row, (method, result) in enumerate(comparison.results.items()):
        if result.task.is_regression:
            value = result.compute_correlation()
            text = f"{value:.2f}, error {result.compute_mse():.1f}"
            axes.set_xlabel("correlation with quality")
        else:
            recall = result.estimate_recall()
            value = recall.value
            text = f"{value:.1%}"
            axes.plot([recall.low, recall.high], [row, row], color="black", linewidth=1)
            axes.set_xlabel("mean recall, 95% interval")
        axes.barh(row, value, color=_SHIPPED_COLOR if method == "network" else _METHOD_COLOR)
        axes.text(1.02, row, text, va="center", fontsize=9)
        if accuracy := comparison.published_accuracies.get(method):
            axes.plot(accuracy, row, "D", color=_PAPER_COLOR, label="the paper's, on other data")
    axes.set_yticks(range(len(comparison.results)), list(comparison.results))
    axes.set(title=comparison.title, xlim=(0, 1))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)


def plot_gain_maps(gain_maps: Mapping[str, NDArray[np.float64]], path: Path) -> None:
    """Draw the mean face once per title and feature template. Larger circles have more gain."""
    points = MeanShape().crop_points
    column_count = 9 if len(gain_maps) % 3 == 0 and len(gain_maps) > 6 else 6
    figure, grid = _create_grid(len(_TEMPLATE_NAMES) * len(gain_maps), column_count, 1.6, 2.1)
    remaining_axes = iter(grid)
    for title, gain_map in gain_maps.items():
        for template_name, gains in zip(_TEMPLATE_NAMES, gain_map, strict=True):
            axes = next(remaining_axes)
            for polyline in _POLYLINES:
                axes.plot(*points[polyline].T, color="0.7", linewidth=1, zorder=0)
            order = np.argsort(gains)
            weights = gains[order] / max(gains.max(), 1e-9)
            x, y = points[order].T
            axes.scatter(x, y, 70 * weights, weights, cmap="viridis", vmin=0, vmax=1, linewidths=0)
            axes.set(aspect="equal", xticks=[], yticks=[], frame_on=False, xlabel=template_name)
            axes.invert_yaxis()
            if template_name == "angles":
                axes.set_title(title if gain_map.any() else f"{title}: no faces", fontsize=11)
    figure.savefig(path, bbox_inches="tight")


def plot_purity(purities: Mapping[Expression, Mapping[str, Purity]], path: Path) -> None:
    """Plot purity against frames kept, with a panel per prompt and a marker per filter method."""
    figure, grid = _create_grid(len(purities), 4, 3.2, 3.3)
    for axes, (expression, by_method) in zip(grid, purities.items(), strict=True):
        for marker, (method, purity) in zip(_MARKERS, by_method.items(), strict=False):
            percent = 100 * purity.matching_count / (purity.rated_count or math.nan)
            axes.plot(
                purity.kept_count, percent, marker, label=method, fillstyle="none", markersize=9
            )
        x_limit = 1.1 * max(purity.kept_count for purity in by_method.values())
        axes.set(title=expression, xlabel="frames kept", xlim=(0, x_limit), ylim=(-4, 104))
    figure.supylabel("purity, %")
    handles = grid[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=min(2 * len(grid), 6), frameon=False)
    figure.savefig(path, bbox_inches="tight")


def plot_confusion_matrices(
    matrices: Mapping[tuple[str, str], Labels], class_names: Sequence[str], path: Path
) -> None:
    """Plot matrices keyed by (row title, column title). Color is the fraction of the row."""
    figure, grid = _create_grid(len(matrices), 3, 4.4, 4.2)
    for axes, ((row_title, column_title), counts) in zip(grid, matrices.items(), strict=True):
        fractions = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        axes.imshow(fractions, cmap="Blues", vmin=0, vmax=1)
        for row, column in zip(*np.nonzero(counts), strict=True):
            color = "white" if fractions[row, column] > 0.6 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=color)
        axes.set_xticks(range(len(class_names)), class_names, rotation=45, ha="right")
        axes.set_yticks(range(len(class_names)), class_names)
        axes.set(ylabel=row_title, xlabel=column_title)
    figure.savefig(path, bbox_inches="tight")
