"""Score a data set with an existing model, never on faces that the model was trained on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.splits import DEFAULT_SEED
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.evaluation.method import Method, score_dataset
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.methods.config import BUILT_IN_SCORERS
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.methods.tasks import LearningTask
from makeaface_lab.methods.training_record import TrainingRecord, read_training_record
from makeaface_lab.metrics import Mask
from makeaface_models.expressions import Expression
from makeaface_models.scorers.base import Scorer
from makeaface_models.scorers.forest import ForestScorer


class StoredModel(Method):
    """A built-in scorer or a model file, together with what is known of its training data.

    If `should_assume_unseen`, only identical files count as training data.
    """

    def __init__(self, name: str, seed: int, *, should_assume_unseen: bool) -> None:
        self.name = Path(name).name
        self.scorer: Scorer = load_lab_scorer(name)
        self._should_assume_unseen = should_assume_unseen
        is_built_in = name.lower() in BUILT_IN_SCORERS
        self._record = TrainingRecord(()) if is_built_in else read_training_record(Path(name))
        if self._record is None and should_assume_unseen:
            self._record = TrainingRecord(())
        # Without a record, a network can be placed only by the default split, on which it trained.
        if self._record is None and (isinstance(self.scorer, ForestScorer) or seed != DEFAULT_SEED):
            raise self._create_missing_record_error()
        if self._record is None:
            self.skip_reason = "outside the test split"

    @property
    def has_record(self) -> bool:
        return self._record is not None

    def create_task(self, requested: Sequence[Expression] | None) -> LearningTask:
        """Predict among `requested`, or else among all the expressions that the model learned."""
        learned = self.scorer.expressions
        if unknown := [expression for expression in requested or () if expression not in learned]:
            raise DatasetError(f"{self.name} was not trained on {', '.join(unknown)}")
        return LearningTask(tuple(item for item in learned if not requested or item in requested))

    def predict_faces(
        self, train_set: Dataset, test_set: Dataset, task: LearningTask
    ) -> Predictions:
        """Score the unseen subjects; a forest also scores its own, with the out-of-bag trees."""
        if self._record is None:
            if any(sample.split_source == "manifest" for sample in test_set.samples):
                raise self._create_missing_record_error()
            return self._score_rows(test_set, test_set.get_split_mask("test"), task)
        matches = self._record.match_groups(
            test_set, should_match_subjects=not self._should_assume_unseen
        )
        if matches and isinstance(self.scorer, ForestScorer):
            from makeaface_lab.methods.random_forest import score_out_of_bag  # Imports numba.

            tree_count = len(self.scorer.forest.roots)
            in_bag_masks = {
                key: np.any([group.get_in_bag_mask(tree_count) for group in groups], 0)
                for key, groups in matches.items()
            }
            scores = score_out_of_bag(self.scorer.forest, in_bag_masks, test_set)
            return Predictions(task, test_set, scores, is_out_of_bag=True)
        return self._score_rows(test_set, ~np.isin(test_set.group_keys, list(matches)), task)

    def _score_rows(self, dataset: Dataset, mask: Mask, task: LearningTask) -> Predictions:
        scores = np.full_like(dataset.votes, np.nan)
        scores[mask], cpu_milliseconds = score_dataset(self.scorer, dataset.select_rows(mask))
        return Predictions(task, dataset, scores, cpu_milliseconds)

    def _create_missing_record_error(self) -> LabError:
        return LabError(
            f"{self.name} does not record what it was trained on, so it could be tested on its own "
            "training data: train it again, or add --assume-unseen if these are other people"
        )
