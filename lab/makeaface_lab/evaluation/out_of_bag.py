"""Evaluation of forests on any faces, each scored by the trees that did not sample its subject."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.errors import DatasetError
from makeaface_lab.evaluation.method import Method
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.evaluation.runner import evaluate_method
from makeaface_lab.evaluation.splitters import AllRowsSplitter
from makeaface_lab.methods.config import ForestConfig
from makeaface_lab.methods.random_forest import FittedForest, fit_forest, score_out_of_bag
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.metrics import Mask


@dataclass(frozen=True)
class OutOfBagForest(Method):
    """A forest that trains on every row, whatever its split."""

    config: ForestConfig
    seed: int

    def predict_faces(
        self, train_set: Dataset, test_set: Dataset, task: LearningTask
    ) -> Predictions:
        return _predict_out_of_bag(fit_forest(train_set, task, self.config, self.seed), test_set)


def evaluate_out_of_bag(fitted: FittedForest, dataset: Dataset) -> Predictions:
    """Evaluate a forest that the caller has fitted, on the faces of its task."""
    predictions = _predict_out_of_bag(fitted, fitted.task.select_faces(dataset))
    return _select_scored_rows(predictions, ~np.isnan(predictions.scores[:, 0]), dataset.name)


def evaluate_across_datasets(
    forest: OutOfBagForest, datasets: Sequence[Dataset], task: LearningTask
) -> Iterator[list[Predictions]]:
    """Train on each of `datasets`, and test on each. The last must contain all the others."""
    test_set = task.select_faces(datasets[-1])
    sample_sets = [set(dataset.samples) for dataset in datasets]
    for train_set in datasets:
        predictions = evaluate_method(forest, test_set, AllRowsSplitter(train_set), task)
        yield [
            _select_scored_rows(
                predictions,
                np.array([sample in samples for sample in predictions.dataset.samples], bool),
                dataset.name,
            )
            for dataset, samples in zip(datasets, sample_sets, strict=True)
        ]


def _predict_out_of_bag(fitted: FittedForest, dataset: Dataset) -> Predictions:
    scores = score_out_of_bag(fitted.forest, fitted.in_bag_masks, dataset)
    return Predictions(fitted.task, dataset, scores, is_out_of_bag=True)


def _select_scored_rows(predictions: Predictions, mask: Mask, dataset_name: str) -> Predictions:
    if not mask.any():
        raise DatasetError(
            f"{dataset_name}: every tree sampled every subject; more subjects are needed"
        )
    return predictions.select_rows(mask)
