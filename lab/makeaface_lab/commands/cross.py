"""JEMImE's table: train a forest on each set, or value of a column, and test it on every other.

No tree is tested on a subject that it was trained on, so the diagonal is out of bag.
Of a data set with its own splits, only the train split is used.

  makeaface lab cross ferplus/ study/manifest.csv
  makeaface lab cross study/manifest.csv --by site --quality
  makeaface lab cross study/manifest.csv --by task      on request against imitation
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from makeaface_lab.commands.arguments import (
    DATA_HELP,
    add_dataset_options,
    add_forest_options,
    add_task_options,
    get_forest_config,
    get_load_options,
)
from makeaface_lab.datasets.dataset import Dataset, concatenate_datasets, partition_dataset
from makeaface_lab.datasets.face_extraction import load_dataset
from makeaface_lab.errors import LabError
from makeaface_lab.evaluation.method import score_dataset
from makeaface_lab.evaluation.out_of_bag import OutOfBagForest, evaluate_across_datasets
from makeaface_lab.evaluation.paired_comparison import compare_within_subjects
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.methods.tasks import create_task
from makeaface_lab.output.tables import format_decimal, format_result, print_results, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset_paths", type=Path, nargs="+", metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--by",
        dest="column",
        metavar="COLUMN",
        help="partition by this column, such as site or task",
    )
    add_task_options(parser)
    add_forest_options(parser)
    add_dataset_options(parser, 3500)


def run(arguments: argparse.Namespace) -> int:
    paths: list[Path] = arguments.dataset_paths
    if len(paths) < 2 and not arguments.column:
        raise LabError("name two data sets or more, or partition one with --by COLUMN")
    datasets = [
        load_dataset(path, get_load_options(arguments)).exclude_held_out() for path in paths
    ]
    if len({dataset.name for dataset in datasets}) < len(datasets):
        datasets = [
            replace(dataset, name=str(path)) for dataset, path in zip(datasets, paths, strict=True)
        ]
    combined = concatenate_datasets(datasets, "all")
    if arguments.column:
        datasets = partition_dataset(combined, arguments.column)
    task = create_task(datasets, arguments.expressions, arguments.is_regression)
    forest = OutOfBagForest(get_forest_config(arguments), arguments.seed)
    names = [dataset.name for dataset in (*datasets, combined)]
    table = evaluate_across_datasets(forest, [*datasets, combined], task)
    rows = []
    combined_results = {}
    for name, results in zip(names, table, strict=True):
        rows.append([name, *map(format_result, results)])
        combined_results[f"Trained on {name}"] = results[-1]
    metric_name = "Mean squared error / correlation" if task.is_regression else "Mean recall"
    title = f"{metric_name} of {', '.join(task.expressions)}"
    print_table(title, ["Trained on \\ tested on", *names], rows)
    print_results("Tested on all", combined_results)
    if arguments.column == "task":
        _print_task_comparison(datasets)
    return 0


def _print_task_comparison(datasets: list[Dataset]) -> None:
    """Print which task gets the higher quality, or network score, from the same subjects."""
    is_rated = all(not np.isnan(dataset.quality).all() for dataset in datasets)
    if is_rated:
        scores = [dataset.quality for dataset in datasets]
    else:
        network = load_lab_scorer("network")
        scores = [score_dataset(network, dataset)[0] for dataset in datasets]
    rows = [
        [expression, paired.subject_count, *map(format_decimal, (*paired.means, paired.p_value))]
        for expression, paired in compare_within_subjects(datasets, scores).items()
    ]
    measure = "rated quality" if is_rated else "score from the shipped network"
    header = ["Asked for", "Subjects", *(dataset.name for dataset in datasets), "p (Wilcoxon)"]
    print_table(f"Mean {measure}, of subjects who did each task", header, rows)
