"""The evaluation path of `lab evaluate`, `lab compare` and `lab cross`."""

from dataclasses import replace

import numpy as np

from makeaface_lab.datasets.dataset import Dataset, SkippedSample
from makeaface_lab.evaluation.method import Method
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.evaluation.splitters import Splitter
from makeaface_lab.methods.tasks import LearningTask


def evaluate_method(
    method: Method, dataset: Dataset, splitter: Splitter, task: LearningTask
) -> Predictions:
    """Train `method` on each fold of `splitter`, and collect the test rows in their order."""
    scores = np.full_like(dataset.votes, np.nan)
    is_tested = np.zeros(len(dataset), bool)
    fold_names = {}
    results = []
    for fold in splitter.generate_folds(dataset):
        test_set = dataset.select_rows(fold.is_test)
        results.append(method.predict_faces(fold.train_set, test_set, task))
        scores[fold.is_test] = results[-1].scores
        is_tested |= fold.is_test
        fold_names.update(dict.fromkeys(test_set.samples, fold.name))
    is_scored = np.asarray(~np.isnan(scores).all(1))
    unscored_samples = dict.fromkeys(dataset.select_rows(is_tested & ~is_scored).samples)
    skipped = [SkippedSample(sample, method.skip_reason) for sample in unscored_samples]
    return Predictions(
        task,
        replace(dataset.select_rows(is_scored), skipped=[*dataset.skipped, *skipped]),
        scores[is_scored],
        cpu_milliseconds=float(np.mean([result.cpu_milliseconds for result in results])),
        is_out_of_bag=any(result.is_out_of_bag for result in results),
        fold_names=fold_names,
    )
