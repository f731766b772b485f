"""Train a method on some groups of a data set, and score the others."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from makeaface_lab.console import track_progress
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.sample import get_column_values
from makeaface_lab.datasets.splits import hash_name, split_by_subject
from makeaface_lab.errors import DatasetError
from makeaface_lab.evaluation.tasks import LearningTask, score_dataset
from makeaface_lab.methods.config import TRANSFER_METHODS, MethodConfig
from makeaface_lab.methods.registry import train_method
from makeaface_lab.metrics import Mask, ScoreMatrix


def assign_folds(
    dataset: Dataset, column: str | None, fold_count: int | None, seed: int
) -> NDArray[np.str_]:
    """Return each row's fold name. Rows with one value of `column`, or one subject, share a fold.

    If `fold_count` is None, every value is its own fold. Otherwise the folds are numbered from 1,
    and their value counts differ by at most one.
    """
    values = get_column_values(dataset.samples, column) if column else dataset.group_keys
    unit = f"values of {column!r}" if column else "subjects"
    if (values == "").any():
        raise DatasetError(f"{dataset.name}: the column {column!r} is empty in some rows")
    names: list[str] = sorted(set(values.tolist()))
    if len(names) < (fold_count or 2):
        raise DatasetError(
            f"{dataset.name}: {fold_count or 2} folds need as many {unit}, got {len(names)}"
        )
    if fold_count is None:
        if not column and not all(sample.subject for sample in dataset.samples):
            raise DatasetError(f"{dataset.name}: --leave-one-out needs subjects; use --folds")
        return values
    # A file's key is its absolute path, so it is ordered by its content to survive a move.
    sort_names = {
        sample.group_key: sample.content_digest for sample in dataset.samples if not sample.subject
    }
    names.sort(key=lambda name: hash_name(sort_names.get(name) or name, seed))
    folds = {name: str(index % fold_count + 1) for index, name in enumerate(names)}
    return np.array([folds[value] for value in values], np.str_)


def select_training_rows(dataset: Dataset, is_test: Mask, seed: int, name: str) -> Dataset:
    """Select the subjects with no test row, divided into a train and a validation split."""
    is_training = ~np.isin(dataset.group_keys, dataset.group_keys[is_test])
    if not is_training.any():
        raise DatasetError(f"{name} is empty, because every subject also has a test row")
    rows = dataset.select_rows(is_training, name)
    return replace(rows, samples=split_by_subject(rows.samples, seed, test_fraction=0))


def score_out_of_fold(
    method: str, dataset: Dataset, folds: NDArray[np.str_], task: LearningTask, config: MethodConfig
) -> ScoreMatrix:
    """Score each fold with a model that was trained on the other folds' other subjects."""
    scores = np.full_like(dataset.votes, np.nan)
    for fold in track_progress(np.unique(folds).tolist(), "Cross-validating", "fold"):
        is_test = folds == fold
        name = f"the training data of fold {fold}"
        training_rows = select_training_rows(dataset, is_test, config.seed, name)
        if method not in TRANSFER_METHODS:  # The others have no use for a validation split.
            samples = [replace(sample, split="train") for sample in training_rows.samples]
            training_rows = replace(training_rows, samples=samples)
        task.validate_labels(training_rows.select_split("train"))
        scorer = train_method(method, training_rows, task, config)
        scores[is_test], _ = score_dataset(scorer, dataset.select_rows(is_test))
    return scores
