"""Score a data set with an existing model, never on faces that the model was trained on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.splits import DEFAULT_SEED
from makeaface_lab.errors import LabError
from makeaface_lab.evaluation.tasks import score_dataset
from makeaface_lab.methods.config import BUILT_IN_SCORERS
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.methods.training_record import TrainingRecord, read_training_record
from makeaface_lab.metrics import Mask, ScoreMatrix
from makeaface_models.scorers.base import Scorer
from makeaface_models.scorers.forest import ForestScorer


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    scores: ScoreMatrix  # NaN in the rows that the model may not be tested on.
    is_out_of_bag: bool = False  # Whether some rows were scored by only a subset of the trees.
    cpu_milliseconds: float = float("nan")  # Per face.

    @property
    def is_scored(self) -> Mask:
        return np.asarray(~np.isnan(self.scores).all(1))


class HeldOutScorer:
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

    @property
    def has_record(self) -> bool:
        return self._record is not None

    def score_unseen_faces(self, dataset: Dataset) -> HeldOutScores:
        """Score the unseen subjects; a forest also scores its own, with the out-of-bag trees."""
        if self._record is None:
            if any(sample.split_source == "manifest" for sample in dataset.samples):
                raise self._create_missing_record_error()
            is_test = np.array([sample.split == "test" for sample in dataset.samples], bool)
            return self._score_rows(dataset, is_test)
        matches = self._record.match_groups(
            dataset, should_match_subjects=not self._should_assume_unseen
        )
        if matches and isinstance(self.scorer, ForestScorer):
            from makeaface_lab.methods.random_forest import score_out_of_bag  # Imports numba.

            tree_count = len(self.scorer.forest.roots)
            in_bag_masks = {
                key: np.any([group.get_in_bag_mask(tree_count) for group in groups], 0)
                for key, groups in matches.items()
            }
            scores = score_out_of_bag(self.scorer.forest, in_bag_masks, dataset)
            return HeldOutScores(scores, is_out_of_bag=True)
        return self._score_rows(dataset, ~np.isin(dataset.group_keys, list(matches)))

    def _score_rows(self, dataset: Dataset, mask: Mask) -> HeldOutScores:
        scores = np.full_like(dataset.votes, np.nan)
        scores[mask], cpu_milliseconds = score_dataset(self.scorer, dataset.select_rows(mask))
        return HeldOutScores(scores, cpu_milliseconds=cpu_milliseconds)

    def _create_missing_record_error(self) -> LabError:
        return LabError(
            f"{self.name} does not record what it was trained on, so it could be tested on its own "
            "training data: train it again, or add --assume-unseen if these are other people"
        )
