"""Train every method on one split, and test them and the shipped model on another.

Without DATA it uses the public sets in $MAKEAFACE_DATA: muxspace for happy against neutral, and
FER+ for the other tasks, with its ten votes as the quality. That takes several minutes.
Every row is the mean of the scores for a face and for its mirror image.

  makeaface lab compare
  makeaface lab compare --task happy-sad --method single-rule --method forest
  makeaface lab compare study/manifest.csv --scorer study.tflite --plot study.png
"""

import argparse
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from makeaface_lab.commands.arguments import (
    DATA_HELP,
    add_assume_unseen_option,
    add_dataset_options,
    add_forest_options,
    add_network_options,
    get_load_options,
    get_method_config,
    load_dataset_argument,
    validate_output_path,
)
from makeaface_lab.commands.tables import (
    format_decimal,
    format_estimate,
    format_percent,
    format_subject_count,
    print_table,
)
from makeaface_lab.console import print_notice
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.evaluation.held_out import HeldOutScorer
from makeaface_lab.evaluation.mirroring import append_mirrored_faces, average_mirrored_scores
from makeaface_lab.evaluation.plots import TaskComparison, plot_comparison
from makeaface_lab.evaluation.tasks import TASKS, EvaluationResult, LearningTask, score_dataset
from makeaface_lab.methods.registry import METHODS, Method, train_method
from makeaface_lab.paths import get_data_root
from makeaface_models.scorers.base import Scorer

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
        choices=METHODS,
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
    validate_output_path(arguments.plot_path, ".png", ".svg", ".pdf")
    public_directory = get_data_root()
    if not arguments.dataset_path and not public_directory.is_dir():
        raise LabError(
            f"no public data in {public_directory}: set MAKEAFACE_DATA, or name a data set"
        )
    extra_scorers = [
        HeldOutScorer(name, arguments.seed, should_assume_unseen=arguments.should_assume_unseen)
        for name in arguments.scorers
    ]
    methods = [name for name in METHODS if name in ("network", *(arguments.methods or METHODS))]
    config = get_method_config(arguments)

    @cache
    def load_once(path: Path) -> Dataset:
        return load_dataset_argument(path, get_load_options(arguments))

    comparisons = []
    for task_name in dict.fromkeys(arguments.tasks or TASKS):
        task = TASKS[task_name]
        public_path = public_directory / ("muxspace" if task_name == "happy-neutral" else "ferplus")
        dataset = load_once(arguments.dataset_path or public_path)
        train_set = dataset.select_split("train")
        test_set = dataset.select_split("test")
        try:
            task.validate_labels(train_set)
            task.validate_labels(test_set)
        except DatasetError as error:
            print(f"\n{_TASK_TITLES[task_name]}: left out, because {error}.")
            continue
        extra_results = _evaluate_extra_scorers(extra_scorers, task, task.select_faces(test_set))
        results = {
            name: _evaluate_with_mirroring(
                train_method(name, dataset, task, config), task, test_set
            )
            for name in methods
            if name != "single-rule" or task_name == "happy-sad"
        } | extra_results
        title = f"{_TASK_TITLES[task_name]} ({dataset.name})"
        _print_comparison(title, task_name, len(task.select_faces(train_set)), results)
        published = {name: METHODS[name].published_accuracies.get(task_name) for name in methods}
        comparisons.append(TaskComparison(title, results, published))
    if not comparisons:
        raise DatasetError("no task can be run on this data")
    plot_comparison(comparisons, arguments.plot_path)
    print(f"\nWrote {arguments.plot_path}")
    return 0


def _evaluate_with_mirroring(
    scorer: Scorer, task: LearningTask, test_set: Dataset
) -> EvaluationResult:
    test_set = task.select_faces(test_set)
    scores, cpu_milliseconds = score_dataset(scorer, append_mirrored_faces(test_set))
    return EvaluationResult(task, test_set, average_mirrored_scores(scores), cpu_milliseconds)


def _evaluate_extra_scorers(
    scorers: Sequence[HeldOutScorer], task: LearningTask, test_set: Dataset
) -> dict[str, EvaluationResult]:
    """Return results by row label.

    Raises:
        LabError: If a model was trained on a test subject, since all rows share the test files.
    """
    results = {}
    for scorer in scorers:
        if unknown := [item for item in task.expressions if item not in scorer.scorer.expressions]:
            print_notice(f"{scorer.name} is left out: it was not trained on {', '.join(unknown)}")
            continue
        if not scorer.has_record:
            print_notice(
                f"{scorer.name} has no training record, and is assumed to have been trained on "
                "this train split or on other people"
            )
        held_out = scorer.score_unseen_faces(append_mirrored_faces(test_set))
        scores = average_mirrored_scores(held_out.scores)
        if not held_out.is_scored.all():
            seen_count = len(set(test_set.group_keys[np.isnan(scores[:, 0])]))
            raise LabError(
                f"{scorer.name} was trained on {seen_count:,} of the "
                f"{len(set(test_set.group_keys)):,} test subjects: use the --seed that it was "
                "trained with, `lab evaluate` for the others, or --assume-unseen if equal codes "
                "name other people"
            )
        label = f"{scorer.name} (out of bag)" if held_out.is_out_of_bag else scorer.name
        while label in results:
            label += "'"
        results[label] = EvaluationResult(task, test_set, scores, held_out.cpu_milliseconds)
    return results


def _format_published_result(method: Method, task_name: str) -> str:
    if not method.paper:
        return ""
    if task_name not in method.paper.nearest_tasks:
        return f"{method.paper.name}: not its task"
    accuracy = method.published_accuracies.get(task_name)
    figures = [format_percent(accuracy) if accuracy else "not quoted"]
    if method.published_certainty:
        figures.append(f"certainty {format_percent(method.published_certainty)}")
    if method.published_milliseconds:
        figures.append(f"{method.published_milliseconds} ms")
    return f"{method.paper.name}: {', '.join(figures)}"


def _print_comparison(
    title: str, task_name: str, train_count: int, results: Mapping[str, EvaluationResult]
) -> None:
    is_regression = TASKS[task_name].is_regression
    methods = {name: METHODS.get(name, Method()) for name in results}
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
        published = _format_published_result(methods[name], task_name)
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
    for paper in dict.fromkeys(method.paper for method in methods.values()):
        if paper and task_name in paper.nearest_tasks:
            print(f"\n{paper.name} used other data: {paper.data_description}")
