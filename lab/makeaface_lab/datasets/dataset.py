"""The Dataset type: labeled faces as the kiosk's pipeline extracts them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from makeaface_lab.console import print_notice
from makeaface_lab.datasets.sample import Sample, Split, get_column_values
from makeaface_lab.errors import DatasetError
from makeaface_lab.metrics import Labels, Mask, ScoreMatrix, get_majority_labels
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.types import Face


@dataclass(frozen=True)
class SkippedSample:
    sample: Sample
    reason: str


def count_skip_reasons(skipped: Iterable[SkippedSample]) -> Counter[str]:
    return Counter(item.reason for item in skipped)


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row per face. The frames of a clip share one Sample."""

    name: str
    samples: Sequence[Sample]
    faces: Sequence[Face]
    skipped: Sequence[SkippedSample] = ()  # The files that gave no row.

    def __len__(self) -> int:
        return len(self.faces)

    @cached_property
    def votes(self) -> ScoreMatrix:
        return _stack_rows([sample.votes for sample in self.samples])

    @cached_property
    def quality(self) -> ScoreMatrix:
        """NaN in the rows without a quality rating."""
        unrated = np.full(len(EXPRESSIONS), np.nan, np.float32)
        return _stack_rows(
            [unrated if sample.quality is None else sample.quality for sample in self.samples]
        )

    @cached_property
    def labels(self) -> Labels:
        """UNCLEAR_LABEL for a blend, or where the raters have no majority."""
        return get_majority_labels(self.votes)

    @cached_property
    def group_keys(self) -> NDArray[np.str_]:
        return np.array([sample.group_key for sample in self.samples], np.str_)

    def select_rows(self, mask: Mask, name: str | None = None) -> "Dataset":
        indices: list[int] = np.flatnonzero(mask).tolist()
        return Dataset(
            name or self.name,
            [self.samples[index] for index in indices],
            [self.faces[index] for index in indices],
        )

    def get_split_mask(self, split: Split) -> Mask:
        return np.array([sample.split == split for sample in self.samples], bool)

    def select_split(self, split: Split) -> "Dataset":
        return self.select_rows(self.get_split_mask(split), f"{self.name} ({split} split)")

    def exclude_held_out(self) -> "Dataset":
        """Select every row, or only the train split if the data set defines its own splits."""
        return self.select_rows(np.array([not sample.is_held_out for sample in self.samples], bool))


def _stack_rows(rows: list[ScoreMatrix]) -> ScoreMatrix:
    return np.array(rows, np.float32).reshape(-1, len(EXPRESSIONS))


def concatenate_datasets(datasets: Sequence[Dataset], name: str) -> Dataset:
    return Dataset(
        name,
        [sample for dataset in datasets for sample in dataset.samples],
        [face for dataset in datasets for face in dataset.faces],
    )


def report_subject_problems(dataset: Dataset) -> None:
    """Report what could put one person in two splits: unknown subjects, or a shared file."""
    first_samples: dict[str, Sample] = {}
    for sample in dataset.samples:
        first = first_samples.setdefault(sample.content_digest, sample)
        if first.group_key != sample.group_key:
            print_notice(
                f"{dataset.name}: {first.source} and {sample.source} are identical. If "
                f"{first.subject} and {sample.subject} are one person, give them one code."
            )
            break
    if any(isinstance(sample.source, Path) and not sample.subject for sample in dataset.samples):
        print_notice(
            f"{dataset.name}: subjects are not known, so the split is by file. If one person is in "
            "several files, the metrics are optimistic: name the subjects in a manifest."
        )


def partition_dataset(dataset: Dataset, column: str) -> list[Dataset]:
    values = get_column_values(dataset.samples, column)
    if empty_count := int((values == "").sum()):
        print_notice(f"{empty_count:,} faces with no {column} are only in `all`")
    partitions = [dataset.select_rows(values == name, name) for name in sorted(set(values) - {""})]
    if len(partitions) < 2:
        raise DatasetError(f"the manifest's column {column!r} needs two values or more")
    return partitions
