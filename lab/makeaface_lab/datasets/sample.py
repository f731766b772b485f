"""One labeled image or clip, independent of the layout of its data set."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from makeaface.tables import normalize_column_name
from makeaface_lab.datasets.columns import COLUMN_ALIASES
from makeaface_lab.errors import DatasetError
from makeaface_lab.metrics import MAJORITY_FRACTION, ScoreMatrix
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.types import Image

Split = Literal["train", "validation", "test"]
HeldOutSplit = Literal["validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
# Who assigned a split: `split_by_subject`, a column of the manifest, or a public data set.
SplitSource = Literal["subject", "manifest", "public"]


@dataclass(frozen=True, eq=False)
class Sample:
    source: Path | Image  # An image file, a video file, or an in-memory face crop.
    votes: ScoreMatrix  # Shape (7,): 1 for a label, 0.5 each for a blend, or rater fractions.
    subject: str = ""  # Empty if unknown.
    site: str = ""
    task: str = ""  # "request", "imitate", or a name defined by the study.
    quality: ScoreMatrix | None = None  # Shape (7,), from 0 to 10.
    target: Expression | None = None  # The column `prompt`: what was requested or induced.
    peak_seconds: float | None = None  # Offset of the expression's peak in a clip.
    split: Split = "train"
    split_source: SplitSource = "subject"
    other_label: str = ""  # A label outside the seven expressions, such as "contempt".
    attributes: Mapping[str, str] = field(default_factory=dict)  # Manifest cells, by column.
    content_digest: str = ""  # Of the source; set when its faces are extracted.

    @property
    def is_held_out(self) -> bool:
        """Whether the data set itself reserves the sample, so that no method may fit to it."""
        return self.split_source != "subject" and self.split != "train"

    @property
    def group_key(self) -> str:
        """The unit that never spans two splits: the subject if known, otherwise the source."""
        if self.subject:
            return self.subject.casefold()
        if isinstance(self.source, Path):
            return str(self.source)
        return f"crop {zlib.crc32(self.source.tobytes())}"

    @property
    def is_labeled(self) -> bool:
        return bool(self.votes.any()) or self.quality is not None

    @property
    def missing_label_reason(self) -> str:
        return f"labelled {self.other_label}" if self.other_label else "no label"

    @property
    def intended_expression(self) -> Expression | None:
        """The prompt if there is one, otherwise the label if it is unanimous."""
        return self.target or (EXPRESSIONS[self.votes.argmax()] if self.votes.max() == 1 else None)

    def get_attribute(self, column: str) -> str:
        """Return the value of the normalized column name `column` in lower case, or ""."""
        parsed = {
            "subject": self.subject.casefold(),
            "site": self.site,
            "task": self.task,
            "split": self.split,
            "prompt": self.target or "",
            "expression": get_majority_expression(self.votes) or "",
        }
        return str(parsed[column] if column in parsed else self.attributes.get(column, ""))


def get_column_values(samples: Sequence[Sample], column: str) -> NDArray[np.str_]:
    """Return each sample's value in `column`. Raises DatasetError if no sample has one."""
    name = normalize_column_name(column)
    name = COLUMN_ALIASES.get(name, name)
    values = np.array([sample.get_attribute(name) for sample in samples], np.str_)
    if (values == "").all():
        available = {key: None for sample in samples for key in sample.attributes}
        hint = f"; the columns are {', '.join(available)}" if available else ""
        raise DatasetError(f"the data set has no values in a column {column!r}{hint}")
    return values


def get_majority_expression(votes: ScoreMatrix) -> Expression | None:
    return EXPRESSIONS[votes.argmax()] if votes.max() > MAJORITY_FRACTION else None


def compute_vote_fractions(labels: Sequence[Expression]) -> ScoreMatrix:
    """Return each expression's fraction of `labels`, with shape (7,); zeros if there are none."""
    fractions = [labels.count(expression) / (len(labels) or 1) for expression in EXPRESSIONS]
    return np.array(fractions, np.float32)


def count_subjects(samples: Iterable[Sample]) -> int:
    return len({sample.group_key for sample in samples if sample.subject})
