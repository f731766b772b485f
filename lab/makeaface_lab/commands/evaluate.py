"""Evaluate a scorer or a method on a data set. Without DATA, this is `lab model-card`.

With --scorer, every file that the model was not trained on is tested. With --method, the method
is trained first: on the train split, or once for each fold.

  makeaface lab evaluate study/manifest.csv --by site --output predictions.csv
  makeaface lab evaluate study/manifest.csv --scorer forest.npz --format json
  makeaface lab evaluate study/manifest.csv --method forest --folds 5 --seed 1
  makeaface lab evaluate study/manifest.csv --method new-head --leave-one-out
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from makeaface.commands.arguments import create_range_parser
from makeaface_lab.commands import model_card
from makeaface_lab.commands.arguments import (
    DATA_HELP,
    SCORER_HELP,
    add_assume_unseen_option,
    add_dataset_options,
    add_forest_options,
    add_network_options,
    add_task_options,
    get_load_options,
    get_method_config,
)
from makeaface_lab.console import format_counts
from makeaface_lab.datasets.dataset import count_skip_reasons, report_subject_problems
from makeaface_lab.datasets.discovery import get_dataset_directory, load_samples
from makeaface_lab.datasets.face_extraction import extract_dataset
from makeaface_lab.datasets.sample import SPLITS, Sample, get_column_values
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.evaluation.method import NamedMethod
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.evaluation.runner import evaluate_method
from makeaface_lab.evaluation.splitters import (
    AllRowsSplitter,
    CrossValidationSplitter,
    HoldOutSplitter,
    Splitter,
    select_fold_samples,
    select_test_samples,
)
from makeaface_lab.evaluation.stored_model import StoredModel
from makeaface_lab.evaluation.summary import (
    JsonObject,
    summarize_predictions,
)
from makeaface_lab.methods.config import TRAINABLE_METHODS, TRANSFER_METHODS
from makeaface_lab.methods.tasks import create_task
from makeaface_lab.output.evaluation_report import print_report, save_report
from makeaface_lab.output.paths import (
    validate_plot_path,
    validate_predictions_path,
)
from makeaface_models.expressions import Expression


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset_path", type=Path, nargs="?", metavar="DATA", help=DATA_HELP)
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--scorer", default="network", metavar="NAME", help=SCORER_HELP)
    model.add_argument("--method", choices=TRAINABLE_METHODS, help="train this method on DATA")
    parser.add_argument(
        "--split", choices=SPLITS, help="test --scorer on one split (default: every file)"
    )
    folds = parser.add_mutually_exclusive_group()
    folds.add_argument(
        "--folds",
        dest="fold_count",
        type=create_range_parser(int, 2, 1000),
        metavar="K",
        help="cross-validate --method on K folds of subjects",
    )
    folds.add_argument(
        "--leave-one-out",
        dest="is_leave_one_out",
        action="store_true",
        help="cross-validate --method with one fold for each subject",
    )
    parser.add_argument(
        "--fold-by",
        dest="fold_column",
        metavar="COLUMN",
        help="form the folds from this column instead of the subject",
    )
    parser.add_argument(
        "--by",
        "--group-by",
        dest="group_columns",
        action="append",
        default=[],
        metavar="COLUMN",
        help="also report the metrics for each value of this column; repeatable",
    )
    parser.add_argument(
        "--format",
        dest="output_format",
        choices=("table", "json", "csv"),
        default="table",
        help="of standard output; csv has the predictions, and json everything (default: table)",
    )
    parser.add_argument(
        "-o", "--output", dest="output_path", type=Path, metavar="FILE", help="a .json or .csv file"
    )
    parser.add_argument(
        "--plot",
        dest="plot_path",
        type=Path,
        metavar="FILE",
        help="plot the confusion matrix; without DATA, the calibration",
    )
    add_assume_unseen_option(parser)
    add_task_options(parser)
    add_dataset_options(parser, None)
    add_forest_options(parser)
    add_network_options(parser)
    model_card.add_mode_options(parser)


def run(arguments: argparse.Namespace) -> int:
    _validate_arguments(arguments)
    if not arguments.dataset_path:
        return model_card.run(arguments)
    report = _evaluate_method(arguments) if arguments.method else _evaluate_scorer(arguments)
    if arguments.output_path:
        save_report(report, arguments.output_path)
    if arguments.plot_path:
        from makeaface_lab.output.plots import plot_confusion_matrices  # Imports matplotlib.

        metrics = report["metrics"]
        matrices = {("Label", "Predicted"): np.array(metrics["confusion_matrix"])}
        plot_confusion_matrices(matrices, list(metrics["expressions"]), arguments.plot_path)
    print_report(report, arguments.output_format)
    return 0


def _validate_arguments(arguments: argparse.Namespace) -> None:
    """Refuse options that the selected mode would ignore."""
    has_folds = arguments.fold_count or arguments.is_leave_one_out
    dataset_options = {
        "--method": arguments.method,
        "--split": arguments.split,
        "--by": arguments.group_columns,
        "--output": arguments.output_path,
        "--format": arguments.output_format != "table",
        "--expressions": arguments.expressions,
        "--faces": arguments.max_file_count,
    }
    flags = [flag for flag, value in dataset_options.items() if value]
    if flags and not arguments.dataset_path:
        raise LabError(f"DATA is required for {', '.join(flags)}: makeaface lab evaluate DATA ...")
    if arguments.dataset_path and arguments.card_mode:
        raise LabError(f"--{arguments.card_mode} applies to the model card: omit DATA")
    if (has_folds or arguments.is_regression) and not arguments.method:
        raise LabError("--folds, --leave-one-out and --quality train a model: add --method")
    if arguments.fold_column and not has_folds:
        raise LabError("--fold-by needs --folds or --leave-one-out")
    if arguments.split and arguments.method:
        raise LabError("--split applies to --scorer; --method is tested on the test split or folds")
    if arguments.output_path:
        validate_predictions_path(arguments.output_path)
    if arguments.plot_path:
        validate_plot_path(arguments.plot_path)


def _load_samples(arguments: argparse.Namespace) -> list[Sample]:
    samples = load_samples(arguments.dataset_path, arguments.seed)
    for column in filter(None, (*arguments.group_columns, arguments.fold_column)):
        get_column_values(samples, column)  # Raises before the extraction if it does not exist.
    return samples


def _evaluate_scorer(arguments: argparse.Namespace) -> JsonObject:
    path: Path = arguments.dataset_path
    model = StoredModel(
        arguments.scorer, arguments.seed, should_assume_unseen=arguments.should_assume_unseen
    )
    task = model.create_task(arguments.expressions)
    samples = select_test_samples(path, _load_samples(arguments), arguments.split)
    dataset = extract_dataset(path, samples, get_load_options(arguments))
    predictions = evaluate_method(model, dataset, AllRowsSplitter(), task)
    if not len(predictions.dataset):
        raise DatasetError(
            f"no file of {dataset.name} can test {model.name} "
            f"({format_counts(count_skip_reasons(predictions.dataset.skipped))}); if equal "
            "subject codes name other people, add --assume-unseen"
        )
    protocol = "out of bag" if predictions.is_out_of_bag else "held out"
    return _build_report(predictions, model.scorer.expressions, protocol, arguments)


def _evaluate_method(arguments: argparse.Namespace) -> JsonObject:
    path: Path = arguments.dataset_path
    method = NamedMethod(arguments.method, get_method_config(arguments))
    samples = _load_samples(arguments)
    splitter: Splitter = HoldOutSplitter()
    if has_folds := arguments.fold_count or arguments.is_leave_one_out:
        samples = select_fold_samples(path, samples, method.name)
        splitter = CrossValidationSplitter(
            arguments.fold_column,
            arguments.fold_count,
            arguments.seed,
            has_validation_split=method.name in TRANSFER_METHODS,
        )
    dataset = extract_dataset(path, samples, get_load_options(arguments))
    report_subject_problems(dataset)
    training_rows = dataset if has_folds else dataset.select_split("train")
    task = create_task([training_rows], arguments.expressions, arguments.is_regression)
    predictions = evaluate_method(method, dataset, splitter, task)
    fold_count = len(set(predictions.fold_names.values()))
    protocol = f"{fold_count}-fold cross-validation" if has_folds else "test split"
    return _build_report(predictions, task.expressions, protocol, arguments)


def _build_report(
    predictions: Predictions,
    learned: Sequence[Expression],
    protocol: str,
    arguments: argparse.Namespace,
) -> JsonObject:
    root = get_dataset_directory(arguments.dataset_path)
    return {
        "data": str(arguments.dataset_path),
        "scorer": arguments.method or arguments.scorer,
        "protocol": protocol,
        "seed": arguments.seed,
        **summarize_predictions(predictions, learned, root, arguments.group_columns),
    }
