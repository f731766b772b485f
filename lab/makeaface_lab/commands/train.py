"""Train one of the papers' models, and evaluate it on subjects outside its training data.

A forest (JEMImE) trains on every subject, or on the train split if the data set has its own. It is
evaluated out of bag, and runs in the kiosk. A landmark network (the video-call paper) or a pixel
network (the single-rule paper) is evaluated on the test split, and runs on a workstation.

  makeaface lab train study/frames --out forest.npz
  makeaface lab train study/manifest.csv --quality --out quality.npz
  makeaface lab train study/frames --method relative-points --out points.pt
"""

import argparse
import time
from pathlib import Path

import numpy as np

from makeaface.commands.arguments import create_range_parser
from makeaface_lab.commands.arguments import (
    DATA_HELP,
    add_dataset_options,
    add_forest_options,
    add_network_options,
    add_task_options,
    get_forest_config,
    get_load_options,
    get_method_config,
)
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.face_extraction import load_dataset
from makeaface_lab.evaluation.method import evaluate_scorer
from makeaface_lab.evaluation.out_of_bag import evaluate_out_of_bag
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.methods.config import TORCH_METHODS
from makeaface_lab.methods.random_forest import fit_forest
from makeaface_lab.methods.tasks import create_task
from makeaface_lab.methods.training_record import create_training_record, write_model
from makeaface_lab.output.paths import validate_model_path
from makeaface_lab.output.tables import (
    print_confusion_matrix,
    print_install_instructions,
    print_results,
)
from makeaface_models.expressions import EXPRESSIONS

_QUALITY_TOLERANCE = 1e-4  # Qualities are float32 means.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset_path", type=Path, metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--out",
        dest="output_path",
        type=Path,
        required=True,
        metavar="FILE",
        help="a new .npz file, or .pt for a network",
    )
    parser.add_argument(
        "--method", choices=("forest", *TORCH_METHODS), default="forest", help="default: forest"
    )
    add_task_options(parser)
    parser.add_argument(
        "--above",
        dest="quality_threshold",
        type=create_range_parser(float, 0, 10),
        metavar="QUALITY",
        help="use only faces rated higher; JEMImE classifies those above 7",
    )
    add_forest_options(parser)
    add_network_options(parser)
    add_dataset_options(parser)


def run(arguments: argparse.Namespace) -> int:
    is_forest = arguments.method == "forest"
    validate_model_path(arguments.output_path, ".npz" if is_forest else ".pt")
    dataset = load_dataset(arguments.dataset_path, get_load_options(arguments))
    if (threshold := arguments.quality_threshold) is not None:
        is_above = np.nan_to_num(dataset.quality).max(1) > threshold + _QUALITY_TOLERANCE
        dataset = dataset.select_rows(is_above, f"{dataset.name} above quality {threshold:g}")
    if is_forest:
        _train_forest(dataset, arguments)
    else:
        _train_network(dataset, arguments)
    return 0


def _train_forest(dataset: Dataset, arguments: argparse.Namespace) -> None:
    train_set = dataset.exclude_held_out()
    task = create_task([train_set], arguments.expressions, arguments.is_regression)
    start_seconds = time.monotonic()
    start_cpu_seconds = time.process_time()
    fitted = fit_forest(train_set, task, get_forest_config(arguments), arguments.seed)
    seconds = time.monotonic() - start_seconds
    cpu_seconds = time.process_time() - start_cpu_seconds
    _print_evaluation("Out of bag", evaluate_out_of_bag(fitted, train_set))
    test_set = task.select_faces(dataset.select_split("test"))
    if len(test_set) and test_set.samples[0].is_held_out:
        _print_evaluation("Test split", evaluate_out_of_bag(fitted, test_set))
    record = create_training_record(task.select_faces(train_set), fitted.in_bag_masks)
    with (
        write_model(arguments.output_path, record) as temporary_path,
        temporary_path.open("wb") as file,
    ):
        fitted.forest.write_npz(file)
    print(
        f"\nGrew {arguments.tree_count} trees in {seconds:.0f} s ({cpu_seconds:.0f} s of CPU time)."
    )
    print(f"Wrote {arguments.output_path}.")
    if unlearned := [name for name in EXPRESSIONS if name not in task.expressions]:
        print(f"It cannot score {', '.join(unlearned)}.")
    print_install_instructions(arguments.output_path)


def _train_network(dataset: Dataset, arguments: argparse.Namespace) -> None:
    # Deferred: PyTorch takes seconds to import.
    from makeaface_lab.methods.torch_scorer import train_torch_scorer

    output_path: Path = arguments.output_path
    train_set = dataset.select_split("train")
    task = create_task([train_set], arguments.expressions, arguments.is_regression)
    scorer = train_torch_scorer(arguments.method, train_set, task, get_method_config(arguments))
    result = evaluate_scorer(scorer, task, dataset.select_split("test"))
    _print_evaluation("Held-out subjects", result)
    with (
        write_model(output_path, create_training_record(train_set)) as temporary_path,
        temporary_path.open("wb") as file,
    ):
        scorer.write_checkpoint(file)
    print(f"\nWrote {output_path}. Try it: makeaface score FILE --scorer {output_path}")


def _print_evaluation(title: str, result: Predictions) -> None:
    print_results(title, {"": result})
    if not result.task.is_regression:
        print_confusion_matrix(result.task.expressions, result.compute_confusion())
