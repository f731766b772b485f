"""The three ways in which `lab evaluate` gets predictions for faces outside the training data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from makeaface_lab.console import format_counts
from makeaface_lab.datasets.dataset import Dataset, SkippedSample, count_skip_reasons
from makeaface_lab.errors import DatasetError
from makeaface_lab.evaluation.cross_validation import score_out_of_fold
from makeaface_lab.evaluation.held_out import HeldOutScorer
from makeaface_lab.evaluation.predictions import Predictions, average_by_file
from makeaface_lab.evaluation.tasks import LearningTask, score_dataset
from makeaface_lab.methods.config import MethodConfig
from makeaface_lab.methods.registry import train_method
from makeaface_lab.metrics import ScoreMatrix
from makeaface_models.expressions import Expression


@dataclass(frozen=True)
class ProtocolResult:
    description: str
    predictions: Predictions
    skipped: Sequence[SkippedSample]


def evaluate_existing_scorer(
    scorer: HeldOutScorer, dataset: Dataset, requested: Sequence[Expression] | None
) -> ProtocolResult:
    """Predict among `requested`, or else among all the expressions that the scorer learned."""
    learned = scorer.scorer.expressions
    if unknown := [expression for expression in requested or () if expression not in learned]:
        raise DatasetError(f"{scorer.name} was not trained on {', '.join(unknown)}")
    expressions = tuple(item for item in learned if not requested or item in requested)
    held_out = scorer.score_unseen_faces(dataset)
    unseen = dataset.select_rows(held_out.is_scored)
    reason = "in the model's training data" if scorer.has_record else "outside the test split"
    seen_samples = dict.fromkeys(dataset.select_rows(~held_out.is_scored).samples)
    skipped = [*dataset.skipped, *(SkippedSample(sample, reason) for sample in seen_samples)]
    if not len(unseen):
        raise DatasetError(
            f"no file of {dataset.name} can test {scorer.name} "
            f"({format_counts(count_skip_reasons(skipped))}); if equal subject codes "
            "name other people, add --assume-unseen"
        )
    predictions = _collect_predictions(
        unseen, held_out.scores[held_out.is_scored], expressions, learned
    )
    return ProtocolResult(
        "out of bag" if held_out.is_out_of_bag else "held out", predictions, skipped
    )


def evaluate_on_test_split(
    method: str, dataset: Dataset, task: LearningTask, config: MethodConfig
) -> ProtocolResult:
    test_set = dataset.select_split("test")
    if not len(test_set):
        raise DatasetError(f"{test_set.name} has no face: add test rows, or use --folds")
    scorer = train_method(method, dataset, task, config)
    scores, _ = score_dataset(scorer, test_set)
    predictions = _collect_predictions(test_set, scores, task.expressions, task.expressions)
    return ProtocolResult("test split", predictions, dataset.skipped)


def evaluate_by_folds(
    method: str, dataset: Dataset, folds: NDArray[np.str_], task: LearningTask, config: MethodConfig
) -> ProtocolResult:
    scores = score_out_of_fold(method, dataset, folds, task, config)
    predictions = _collect_predictions(dataset, scores, task.expressions, task.expressions, folds)
    return ProtocolResult(f"{len(set(folds))}-fold cross-validation", predictions, dataset.skipped)


def _collect_predictions(
    dataset: Dataset,
    scores: ScoreMatrix,
    expressions: tuple[Expression, ...],
    learned_expressions: tuple[Expression, ...],
    folds: NDArray[np.str_] | None = None,
) -> Predictions:
    is_first, file_scores = average_by_file(dataset, scores)
    file_folds = [""] * len(file_scores) if folds is None else folds[is_first].tolist()
    files = dataset.select_rows(is_first)
    return Predictions(files, file_scores, file_folds, expressions, learned_expressions)
