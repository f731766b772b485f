"""Train every method on one split, and test them and the shipped model on another.

Without DATA it uses the public sets in $MAKEAFACE_DATA: muxspace for happy against neutral, and
FER+ for the other tasks, with its ten votes as the quality. That takes several minutes.
Every row is the mean of the scores for a face and for its mirror image.

  makeaface lab compare
  makeaface lab compare --task happy-sad --method single-rule --method forest
  makeaface lab compare study/manifest.csv --scorer study.tflite --plot study.png
"""

import argparse
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from makeaface_lab.commands.arguments import (
    DATA_HELP,
    add_assume_unseen_option,
    add_dataset_options,
    add_forest_options,
    add_network_options,
    get_load_options,
    get_method_config,
)
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.face_extraction import load_dataset
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.evaluation.comparison import compare_methods
from makeaface_lab.evaluation.method import NamedMethod
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.evaluation.stored_model import StoredModel
from makeaface_lab.methods.papers import PUBLISHED_RESULTS, PublishedResult
from makeaface_lab.methods.tasks import TASKS
from makeaface_lab.output.paths import validate_plot_path
from makeaface_lab.output.plots import TaskComparison, plot_comparison
from makeaface_lab.output.tables import (
    format_decimal,
    format_estimate,
    format_percent,
    format_subject_count,
    print_table,
)
from makeaface_lab.paths import get_data_root

_TASK_TITLES = {
    "happy-sad": "Happy against sad",
    "happy-neutral": "Happy against neutral",
    "four": "The default four",
    "quality": "Quality of the default four",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset_path", type=Path, nargs="?", metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--task", dest="tasks", action="append", choices=TASKS, help="repeatable (default: all)"
    )
    parser.add_argument(
        "--method",
        dest="methods",
        action="append",
        choices=PUBLISHED_RESULTS,
        help="repeatable (default: all)",
    )
    parser.add_argument(
        "--scorer",
        dest="scorers",
        action="append",
        default=[],
        metavar="FILE",
        help="also test this model; repeatable",
    )
    parser.add_argument(
        "--plot",
        dest="plot_path",
        type=Path,
        default=Path("compare.png"),
        metavar="FILE",
        help="default: compare.png",
    )
    add_assume_unseen_option(parser)
    add_forest_options(parser)
    add_network_options(parser)
    add_dataset_options(parser, 3500)


def run(arguments: argparse.Namespace) -> int:
    validate_plot_path(arguments.plot_path)
    public_directory = get_data_root()
    if not arguments.dataset_path and not public_directory.is_dir():
        raise LabError(
            f"no public data in {public_directory}: set MAKEAFACE_DATA, or name a data set"
        )
    models = [
        StoredModel(name, arguments.seed, should_assume_unseen=arguments.should_assume_unseen)
        for name in arguments.scorers
    ]
    requested_names = ("network", *(arguments.methods or PUBLISHED_RESULTS))
    names = [name for name in PUBLISHED_RESULTS if name in requested_names]
    config = get_method_config(arguments)

    @cache
    def load_once(path: Path) -> Dataset:
        return load_dataset(path, get_load_options(arguments))

    comparisons = []
    for task_name in dict.fromkeys(arguments.tasks or TASKS):
        task = TASKS[task_name]
        public_path = public_directory / ("muxspace" if task_name == "happy-neutral" else "ferplus")
        dataset = load_once(arguments.dataset_path or public_path)
        train_set = dataset.select_split("train")
        try:
            task.validate_labels(train_set)
            task.validate_labels(dataset.select_split("test"))
        except DatasetError as error:
            print(f"\n{_TASK_TITLES[task_name]}: left out, because {error}.")
            continue
        methods = [
            NamedMethod(name, config)
            for name in names
            if name != "single-rule" or task_name == "happy-sad"
        ]
        results = compare_methods(methods, models, dataset, task)
        title = f"{_TASK_TITLES[task_name]} ({dataset.name})"
        _print_comparison(title, task_name, len(task.select_faces(train_set)), results)
        published = {name: PUBLISHED_RESULTS[name].accuracies.get(task_name) for name in names}
        comparisons.append(TaskComparison(title, results, published))
    if not comparisons:
        raise DatasetError("no task can be run on this data")
    plot_comparison(comparisons, arguments.plot_path)
    print(f"\nWrote {arguments.plot_path}")
    return 0


def _format_published_result(result: PublishedResult, task_name: str) -> str:
    if not result.paper:
        return ""
    if task_name not in result.paper.nearest_tasks:
        return f"{result.paper.name}: not its task"
    accuracy = result.accuracies.get(task_name)
    figures = [format_percent(accuracy) if accuracy else "not quoted"]
    if result.certainty:
        figures.append(f"certainty {format_percent(result.certainty)}")
    if result.milliseconds:
        figures.append(f"{result.milliseconds} ms")
    return f"{result.paper.name}: {', '.join(figures)}"


def _print_comparison(
    title: str, task_name: str, train_count: int, results: Mapping[str, Predictions]
) -> None:
    is_regression = TASKS[task_name].is_regression
    published_results = {name: PUBLISHED_RESULTS.get(name, PublishedResult()) for name in results}
    rows = []
    for name, result in results.items():
        if is_regression:
            cells = list(map(format_decimal, (result.compute_mse(), result.compute_correlation())))
        else:
            cells = [
                format_estimate(result.estimate_recall()),
                format_percent(result.compute_certainty()),
            ]
        label = "network (shipped)" if name == "network" else name
        published = _format_published_result(published_results[name], task_name)
        rows.append([label, *cells, format_decimal(result.cpu_milliseconds), published])
    metric_names = (
        ["Mean squared error", "Correlation"]
        if is_regression
        else ["Mean recall (95%)", "Certainty"]
    )
    shipped = results["network"]
    test_size = f"{len(shipped.dataset):,} to test, {format_subject_count(shipped)}"
    print_table(
        f"{title}: {train_count:,} faces to train; {test_size}",
        ["Method", *metric_names, "ms", "Paper"],
        rows,
    )
    for paper in dict.fromkeys(item.paper for item in published_results.values()):
        if paper and task_name in paper.nearest_tasks:
            print(f"\n{paper.name} used other data: {paper.data_description}")
