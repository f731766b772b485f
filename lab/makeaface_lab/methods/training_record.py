"""The record, inside a model file, of the subjects and files that the model was trained on.

It is a ZIP member: `.npz` and `.pt` files are ZIP archives, and TFLite ignores an appended one.
"""

import hashlib
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from makeaface.files import SHARED_FILE_MODE, write_atomically
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.metrics import Mask
from makeaface_models.errors import ModelError

_MEMBER_NAME = "training-record.json"
_MAX_MEMBER_BYTES = 1 << 28


@dataclass(frozen=True)
class TrainingGroup:
    """One subject, or one file whose subject is not known."""

    subject_digest: str  # Empty if the subject is not known.
    content_digests: list[str]
    in_bag_bits: str = ""  # For a forest: the trees that sampled the group, as hexadecimal bits.

    def get_in_bag_mask(self, tree_count: int) -> Mask:
        packed = np.frombuffer(bytes.fromhex(self.in_bag_bits), np.uint8)
        return np.unpackbits(packed, count=tree_count).astype(bool)


@dataclass(frozen=True)
class TrainingRecord:
    groups: Sequence[TrainingGroup]

    def match_groups(
        self, dataset: Dataset, *, should_match_subjects: bool = True
    ) -> dict[str, list[TrainingGroup]]:
        """Map each group key of `dataset` to the training groups that share a file or its code.

        Groups that share neither are absent from the result.
        """
        indices_by_digest = defaultdict(set)
        for index, group in enumerate(self.groups):
            for digest in filter(None, (group.subject_digest, *group.content_digests)):
                indices_by_digest[digest].add(index)
        matches: dict[str, set[int]] = defaultdict(set)
        for sample in dataset.samples:
            subject_digest = _hash_subject(sample.subject) if should_match_subjects else ""
            for digest in (subject_digest, sample.content_digest):
                if indices := indices_by_digest.get(digest):
                    matches[sample.group_key] |= indices
        return {key: [self.groups[index] for index in indices] for key, indices in matches.items()}


def _hash_subject(subject: str) -> str:
    """Hash the code, so that a model copied to a kiosk does not list its subjects in plain text."""
    if not subject:
        return ""
    return hashlib.sha256(subject.casefold().encode(errors="replace")).hexdigest()[:16]


def create_training_record(
    dataset: Dataset, in_bag_masks: Mapping[str, Mask] | None = None
) -> TrainingRecord:
    """Record every row of `dataset`. For a forest, `in_bag_masks` is keyed by group key."""
    subjects = {sample.group_key: sample.subject for sample in dataset.samples}
    digests = defaultdict(set)
    for sample in dataset.samples:
        digests[sample.group_key].add(sample.content_digest)
    return TrainingRecord(
        [
            TrainingGroup(
                _hash_subject(subject),
                sorted(digests[key]),
                np.packbits(in_bag_masks[key]).tobytes().hex() if in_bag_masks else "",
            )
            for key, subject in subjects.items()
        ]
    )


@contextmanager
def write_model(path: Path, record: TrainingRecord) -> Iterator[Path]:
    """Yield a temporary file for the model, then add `record` and move it to `path`."""
    with write_atomically(path, mode=SHARED_FILE_MODE) as temporary_path:
        yield temporary_path
        _append_record(temporary_path, record)


def _append_record(model_path: Path, record: TrainingRecord) -> None:
    with zipfile.ZipFile(model_path, "a") as archive:
        # PyTorch requires every member of a `.pt` file to be in the same directory.
        directory = PurePosixPath(next(iter(archive.namelist()), "")).parent
        # The member is undated, so that the file is reproducible.
        member = zipfile.ZipInfo(str(directory / _MEMBER_NAME))
        archive.writestr(member, json.dumps(asdict(record)), zipfile.ZIP_DEFLATED)


def read_training_record(model_path: Path) -> TrainingRecord | None:
    """Return None if the file has no record. Raises ModelError if its record is corrupt."""
    if not zipfile.is_zipfile(model_path):
        return None
    try:
        with zipfile.ZipFile(model_path) as archive:
            for member in archive.infolist():
                if PurePosixPath(member.filename).name == _MEMBER_NAME:
                    if member.file_size > _MAX_MEMBER_BYTES:
                        raise ValueError(f"it exceeds {_MAX_MEMBER_BYTES} bytes")
                    groups = json.loads(archive.read(member))["groups"]
                    return TrainingRecord([TrainingGroup(**group) for group in groups])
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"{model_path} has a corrupt training record: {error}") from error
    return None
