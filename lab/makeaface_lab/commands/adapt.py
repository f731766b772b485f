"""Adapt the shipped network to a study's faces, and write an int8 model for the kiosk.

The test split is held out, to compare the models before and after.

  makeaface lab adapt study/frames --out study.tflite
  makeaface lab adapt study/clips --out study.tflite --method fine-tune
"""

import argparse
from pathlib import Path

from makeaface_lab.commands.arguments import (
    DATA_HELP,
    add_dataset_options,
    add_task_options,
    get_load_options,
)
from makeaface_lab.datasets.face_extraction import load_dataset
from makeaface_lab.errors import DatasetError
from makeaface_lab.evaluation.method import evaluate_scorer
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.methods.tasks import create_task
from makeaface_lab.methods.training_record import create_training_record, write_model
from makeaface_lab.output.paths import validate_model_path
from makeaface_lab.output.tables import format_estimate, print_install_instructions, print_results

_NO_GAIN_ADVICE = "The adapted model is no better on these subjects: keep the shipped one."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset_path", type=Path, metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--out",
        dest="output_path",
        type=Path,
        required=True,
        metavar="FILE.tflite",
        help="a new file",
    )
    parser.add_argument(
        "--method",
        choices=("head", "fine-tune"),
        default="head",
        help="train a new head on the frozen trunk (default), or every layer",
    )
    add_task_options(parser)
    add_dataset_options(parser)


def run(arguments: argparse.Namespace) -> int:
    output_path: Path = arguments.output_path
    validate_model_path(output_path, ".tflite")
    shipped = load_lab_scorer("network")
    options = get_load_options(arguments)
    dataset = load_dataset(arguments.dataset_path, options)
    if len(set(dataset.group_keys)) < 2:
        raise DatasetError(f"{dataset.name} has one subject; a second is needed for the test split")
    train_set = dataset.select_split("train")
    test_set = dataset.select_split("test")
    task = create_task([train_set], arguments.expressions, arguments.is_regression)
    before = evaluate_scorer(shipped, task, test_set)

    from makeaface_lab.methods import transfer  # Deferred: PyTorch takes seconds to import.

    adapt = transfer.train_new_head if arguments.method == "head" else transfer.train_all_layers
    scorer = adapt(dataset, task, arguments.seed)
    # The validation split selects a hyperparameter, so it is recorded too.
    record = create_training_record(dataset.select_rows(~dataset.get_split_mask("test")))
    with write_model(output_path, record) as path:
        transfer.export_adapted_model(scorer, train_set, path)
    after = evaluate_scorer(load_lab_scorer(str(output_path)), task, test_set)
    print_results("Held-out subjects, int8 models", {"Before": before, "After": after})
    print(f"\n{_describe_gain(before, after)}\nWrote {output_path}.")
    print_install_instructions(output_path)
    return 0


def _describe_gain(before: Predictions, after: Predictions) -> str:
    if after.task.is_regression:
        is_better = after.compute_mse() < before.compute_mse()
        return "The error is lower." if is_better else _NO_GAIN_ADVICE
    gain = after.estimate_recall(reference=before)
    if after.has_interval:
        text = f"{format_estimate(gain, '+')}, with its 95% interval"
    else:
        text = f"{gain.value:+.1%}, on too few subjects for an interval"
    if after.has_interval and gain.low > 0:
        return f"Change in mean recall: {text}."
    advice = "That could be chance." if gain.value > 0 else _NO_GAIN_ADVICE
    return f"Change in mean recall: {text}. {advice}"
