"""Evaluate a scorer or a method on a data set. Without DATA, this is `lab model-card`.

With --scorer, every file that the model was not trained on is tested. With --method, the method
is trained first: on the train split, or once for each fold.

  makeaface lab evaluate study/manifest.csv --by site --output predictions.csv
  makeaface lab evaluate study/manifest.csv --scorer forest.npz --format json
  makeaface lab evaluate study/manifest.csv --method forest --folds 5 --seed 1
  makeaface lab evaluate study/manifest.csv --method new-head --leave-one-out
"""

import argparse
from collections import Counter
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
    report_subject_problems,
    validate_output_path,
)
from makeaface_lab.commands.evaluate_output import print_report, save_report
from makeaface_lab.console import print_notice
from makeaface_lab.datasets.dataset import count_skip_reasons
from makeaface_lab.datasets.discovery import get_dataset_directory, load_samples
from makeaface_lab.datasets.face_extraction import extract_dataset
from makeaface_lab.datasets.sample import SPLITS, Sample, get_column_values
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.evaluation.cross_validation import assign_folds
from makeaface_lab.evaluation.held_out import HeldOutScorer
from makeaface_lab.evaluation.predictions import (
    JsonObject,
    build_prediction_rows,
    summarize_groups,
    summarize_predictions,
)
from makeaface_lab.evaluation.protocols import (
    ProtocolResult,
    evaluate_by_folds,
    evaluate_existing_scorer,
    evaluate_on_test_split,
)
from makeaface_lab.evaluation.tasks import create_task
from makeaface_lab.methods.config import TRAINABLE_METHODS, TRANSFER_METHODS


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
    result = _run_method(arguments) if arguments.method else _run_scorer(arguments)
    report = _build_report(result, arguments)
    if arguments.output_path:
        save_report(report, arguments.output_path)
    if arguments.plot_path:
        from makeaface_lab.evaluation.plots import plot_confusion_matrices  # Imports matplotlib.

        matrices = {("Label", "Predicted"): np.array(report["metrics"]["confusion_matrix"])}
        plot_confusion_matrices(matrices, result.predictions.expressions, arguments.plot_path)
    print_report(report, arguments.output_format)
    return 0


def _validate_arguments(arguments: argparse.Namespace) -> None:
    """Refuse options that the selected mode would ignore."""
    has_folds = arguments.fold_count or arguments.is_leave_one_out
    dataset_options = (
        arguments.method,
        arguments.split,
        arguments.group_columns,
        arguments.output_path,
        arguments.output_format != "table",
        arguments.expressions,
        arguments.max_file_count,
    )
    if any(dataset_options) and not arguments.dataset_path:
        raise LabError("these options need a data set: makeaface lab evaluate DATA ...")
    if arguments.dataset_path and arguments.card_mode:
        raise LabError(f"--{arguments.card_mode} applies to the model card: omit DATA")
    if (has_folds or arguments.is_regression) and not arguments.method:
        raise LabError("--folds, --leave-one-out and --quality train a model: add --method")
    if arguments.fold_column and not has_folds:
        raise LabError("--fold-by needs --folds or --leave-one-out")
    if arguments.split and arguments.method:
        raise LabError("--split applies to --scorer; --method is tested on the test split or folds")
    if arguments.output_path:
        validate_output_path(arguments.output_path, ".json", ".csv")
        _validate_replaceable_output(arguments.output_path)
    if arguments.plot_path:
        validate_output_path(arguments.plot_path, ".png", ".svg", ".pdf", ".jpg")


def _validate_replaceable_output(path: Path) -> None:
    """Refuse to replace a CSV file other than predictions, such as the manifest."""
    if path.suffix.lower() == ".csv" and path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if b"status,label,prediction" not in file.readline():
                raise LabError(f"{path} exists and does not hold predictions: choose another name")


def _load_samples(arguments: argparse.Namespace) -> list[Sample]:
    samples = load_samples(arguments.dataset_path, arguments.seed)
    for column in filter(None, (*arguments.group_columns, arguments.fold_column)):
        get_column_values(samples, column)  # Raises before the extraction if it does not exist.
    return samples


def _run_scorer(arguments: argparse.Namespace) -> ProtocolResult:
    scorer = HeldOutScorer(
        arguments.scorer, arguments.seed, should_assume_unseen=arguments.should_assume_unseen
    )
    samples = _load_samples(arguments)
    split = arguments.split
    if samples[0].split_source == "public":
        if split == "train":
            raise DatasetError("the shipped models were trained on this split: use test")
        split = split or "test"
        print_notice(f"{arguments.dataset_path}: a public set, so only its {split} split is used")
    if split:
        samples = [sample for sample in samples if sample.split == split]
        if not samples:
            raise DatasetError(f"{arguments.dataset_path} has no file in the {split} split")
    options = get_load_options(arguments)
    dataset = extract_dataset(arguments.dataset_path, samples, options)
    return evaluate_existing_scorer(scorer, dataset, arguments.expressions)


def _run_method(arguments: argparse.Namespace) -> ProtocolResult:
    samples = _load_samples(arguments)
    has_folds = arguments.fold_count or arguments.is_leave_one_out
    if has_folds and samples[0].split_source != "subject":
        if samples[0].split_source == "public" and arguments.method in TRANSFER_METHODS:
            raise DatasetError(
                f"{arguments.method} starts from a network that was trained on this set's train "
                "split, so it cannot be cross-validated there: omit the folds"
            )
        print_notice(
            f"{arguments.dataset_path} has its own splits: only train is divided into folds"
        )
        samples = [sample for sample in samples if not sample.is_held_out]
    dataset = extract_dataset(arguments.dataset_path, samples, get_load_options(arguments))
    report_subject_problems(dataset)
    training_rows = dataset if has_folds else dataset.select_split("train")
    task = create_task([training_rows], arguments.expressions, arguments.is_regression)
    config = get_method_config(arguments)
    if not has_folds:
        return evaluate_on_test_split(arguments.method, dataset, task, config)
    folds = assign_folds(dataset, arguments.fold_column, arguments.fold_count, arguments.seed)
    return evaluate_by_folds(arguments.method, dataset, folds, task, config)


def _build_report(result: ProtocolResult, arguments: argparse.Namespace) -> JsonObject:
    predictions = result.predictions
    root = get_dataset_directory(arguments.dataset_path)
    rows = build_prediction_rows(predictions, result.skipped, root, arguments.group_columns)
    left_out = count_skip_reasons(result.skipped) + Counter(
        f"labelled {row['label']}, which is not predicted" if row["label"] else "blend or unclear"
        for row in rows
        if row["prediction"] and row["label"] not in predictions.expressions
    )
    return {
        "data": str(arguments.dataset_path),
        "scorer": arguments.method or arguments.scorer,
        "protocol": result.description,
        "seed": arguments.seed,
        "metrics": summarize_predictions(predictions),
        "groups": {name: summarize_groups(predictions, name) for name in arguments.group_columns},
        "left_out": dict(left_out),
        "predictions": rows,
    }
