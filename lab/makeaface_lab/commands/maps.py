"""Plot JEMImE's information-gain maps: the landmarks that a forest relies on, on a mean face.

A classification forest gives one against all and one against one; a quality forest, the bands.

  makeaface lab maps forest.npz study/frames --out maps/
"""

import argparse
from pathlib import Path

from makeaface_lab.commands.arguments import DATA_HELP, add_dataset_options, get_load_options
from makeaface_lab.datasets.face_extraction import load_dataset
from makeaface_lab.methods.feature_importance import (
    build_one_vs_all_contrasts,
    build_one_vs_one_contrasts,
    build_quality_band_contrasts,
    compute_gain_map,
)
from makeaface_lab.methods.random_forest import find_dataset_leaves
from makeaface_lab.methods.tasks import create_task
from makeaface_lab.output.plots import plot_gain_maps
from makeaface_models.scorers.forest import ForestScorer

_CLASSIFICATION_PLOTS = {
    "one-against-all.png": build_one_vs_all_contrasts,
    "one-against-one.png": build_one_vs_one_contrasts,
}
_REGRESSION_PLOTS = {"quality-bands.png": build_quality_band_contrasts}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("forest_path", type=Path, metavar="FOREST.npz", help="from `lab train`")
    parser.add_argument("dataset_path", type=Path, metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--out",
        dest="output_directory",
        type=Path,
        default=Path(),
        metavar="DIRECTORY",
        help="for the plots (default: the current directory)",
    )
    add_dataset_options(parser, 3500)


def run(arguments: argparse.Namespace) -> int:
    scorer = ForestScorer(arguments.forest_path)
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    dataset = load_dataset(arguments.dataset_path, get_load_options(arguments))
    dataset = dataset.exclude_held_out()
    task = create_task([dataset], scorer.expressions, is_regression=not scorer.forest.sharpness)
    dataset = task.select_faces(dataset)
    leaves = find_dataset_leaves(scorer.forest, dataset)
    plots = _REGRESSION_PLOTS if task.is_regression else _CLASSIFICATION_PLOTS
    for file_name, build_contrasts in plots.items():
        gain_maps = {
            title: compute_gain_map(scorer.forest, leaves, *contrast)
            for title, contrast in build_contrasts(dataset, task).items()
        }
        path = arguments.output_directory / file_name
        plot_gain_maps(gain_maps, path)
        print(f"Wrote {path}")
    return 0
