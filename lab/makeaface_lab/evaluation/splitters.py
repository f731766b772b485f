"""The ways to divide a data set into faces to train on and faces to test."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from makeaface_lab.console import print_notice, track_progress
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.sample import Sample, Split, get_column_values
from makeaface_lab.datasets.splits import hash_name, split_by_subject
from makeaface_lab.errors import DatasetError
from makeaface_lab.methods.config import TRANSFER_METHODS
from makeaface_lab.metrics import Mask


class Fold(NamedTuple):
    train_set: Dataset
    is_test: Mask  # Over the rows of the data set.
    name: str = ""  # Empty without cross-validation.


class Splitter(ABC):
    @abstractmethod
    def generate_folds(self, dataset: Dataset) -> Iterator[Fold]: ...


class HoldOutSplitter(Splitter):
    """Tests the test split, and trains on the others."""

    def generate_folds(self, dataset: Dataset) -> Iterator[Fold]:
        is_test = dataset.get_split_mask("test")
        if not is_test.any():
            raise DatasetError(
                f"{dataset.name} (test split) has no face: add test rows, or use --folds"
            )
        yield Fold(dataset.select_rows(~is_test), is_test)


@dataclass(frozen=True)
class AllRowsSplitter(Splitter):
    """Tests every row. Only for a method that itself leaves out what it was trained on."""

    train_set: Dataset | None = None  # By default, the data set.

    def generate_folds(self, dataset: Dataset) -> Iterator[Fold]:
        train_set = dataset if self.train_set is None else self.train_set
        yield Fold(train_set, np.ones(len(dataset), bool))


@dataclass(frozen=True)
class CrossValidationSplitter(Splitter):
    """Tests each fold of `assign_folds`, and trains on the subjects that have no row in it."""

    column: str | None
    fold_count: int | None
    seed: int
    has_validation_split: bool = False  # Whether some training subjects are reserved for it.

    def generate_folds(self, dataset: Dataset) -> Iterator[Fold]:
        folds = assign_folds(dataset, self.column, self.fold_count, self.seed)
        for name in track_progress(np.unique(folds).tolist(), "Cross-validating", "fold"):
            is_test = folds == name
            is_training = ~np.isin(dataset.group_keys, dataset.group_keys[is_test])
            train_set = dataset.select_rows(is_training, f"the training data of fold {name}")
            if not len(train_set):
                raise DatasetError(
                    f"{train_set.name} is empty, because every subject also has a test row"
                )
            if self.has_validation_split:
                samples = split_by_subject(train_set.samples, self.seed, test_fraction=0)
            else:
                samples = [replace(sample, split="train") for sample in train_set.samples]
            yield Fold(replace(train_set, samples=samples), is_test, name)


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


def select_fold_samples(path: Path, samples: Sequence[Sample], method_name: str) -> list[Sample]:
    """Select what may be divided into folds: of a data set with its own splits, only train."""
    if samples[0].split_source == "public" and method_name in TRANSFER_METHODS:
        raise DatasetError(
            f"{method_name} starts from a network that was trained on this set's train "
            "split, so it cannot be cross-validated there: omit the folds"
        )
    if samples[0].split_source != "subject":
        print_notice(f"{path} has its own splits: only train is divided into folds")
    return [sample for sample in samples if not sample.is_held_out]


def select_test_samples(path: Path, samples: Sequence[Sample], split: Split | None) -> list[Sample]:
    """Select `split` to test a stored model on. None selects all, or a public set's test split."""
    if samples[0].split_source == "public":
        if split == "train":
            raise DatasetError("the shipped models were trained on this split: use test")
        split = split or "test"
        print_notice(f"{path}: a public set, so only its {split} split is used")
    selected = [sample for sample in samples if split in (None, sample.split)]
    if not selected:
        raise DatasetError(f"{path} has no file in the {split} split")
    return selected
