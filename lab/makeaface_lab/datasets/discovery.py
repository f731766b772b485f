"""Detect a data set's layout and list its samples."""

import re
from pathlib import Path

from makeaface_lab.datasets.ferplus import load_ferplus
from makeaface_lab.datasets.label_aliases import (
    find_expressions,
    has_contempt_token,
    parse_label,
)
from makeaface_lab.datasets.manifest import MANIFEST_FILE_NAME, read_manifest
from makeaface_lab.datasets.muxspace import load_muxspace
from makeaface_lab.datasets.rating_files import read_ratings
from makeaface_lab.datasets.ratings import apply_ratings
from makeaface_lab.datasets.sample import SPLITS, Sample, compute_vote_fractions
from makeaface_lab.datasets.splits import DEFAULT_SEED, split_by_subject
from makeaface_lab.errors import DatasetError
from makeaface_models.image_io import find_media_files

_GENERIC_DIRECTORY_PATTERN = re.compile(
    r"(train|test|val|image|video|clip|frame|data)[a-z]*[\d_]*", re.IGNORECASE
)
_SUBJECT_CODE_PATTERN = re.compile(r"(s|p|subject|child)\d+", re.IGNORECASE)


def get_dataset_directory(path: Path) -> Path:
    """Return the absolute directory that the file names of the data set at `path` start from."""
    return (path if path.is_dir() else path.parent).resolve()


def load_samples(path: Path, seed: int = DEFAULT_SEED) -> list[Sample]:
    """List the samples with their splits. Ratings replace the labels of the rated files."""
    if (path / "fer2013new.csv").is_file():
        return _list_ferplus_samples(path)
    if (path / "data" / "legend.csv").is_file():
        return _list_muxspace_samples(path.resolve())
    samples = apply_ratings(list_study_samples(path), read_ratings(get_dataset_directory(path)))
    return split_by_subject(samples, seed) if samples[0].split_source == "subject" else samples


def _list_ferplus_samples(directory: Path) -> list[Sample]:
    return [
        Sample(
            image,
            votes,
            quality=10 * votes,
            split=split,
            split_source="public",
            attributes={"row": str(row_index)},
        )
        for split in SPLITS
        for ferplus in [load_ferplus(directory, split)]
        for row_index, image, votes in zip(
            ferplus.row_indices, ferplus.images, ferplus.votes, strict=True
        )
    ]


def _list_muxspace_samples(directory: Path) -> list[Sample]:
    return [
        Sample(
            photograph.path,
            compute_vote_fractions([photograph.expression]),
            photograph.subject,
            split=split,
            split_source="public",
        )
        for split in SPLITS
        for photograph in load_muxspace(directory, split)
    ]


def list_study_samples(path: Path) -> list[Sample]:
    """List a manifest, a directory with a manifest, or a directory whose names give the labels."""
    if not path.exists():
        raise DatasetError(f"there is no data set at {path}")
    if path.is_file():
        return read_manifest(path)
    for child in sorted(path.iterdir(), reverse=True):  # The lower-case name sorts first.
        if child.name.lower() == MANIFEST_FILE_NAME:
            return read_manifest(child)
    media_paths = find_media_files(path.resolve())
    if not media_paths:
        raise DatasetError(f"{path} contains no {MANIFEST_FILE_NAME}, images or videos")
    return [_infer_sample(media_path, path.resolve()) for media_path in media_paths]


def _infer_sample(media_path: Path, root: Path) -> Sample:
    """Parse `happy/S1/a.png`, `S1/happy/a.png`, `happy/a.png` or LIRIS-CSE's `S1_happy_1.mp4`."""
    directories = media_path.relative_to(root).parts[:-1]
    directory_labels = [labels for name in directories if (labels := parse_label(name))]
    subject_directories = [
        name
        for name in directories
        if not parse_label(name)
        and not has_contempt_token(name)
        and not _GENERIC_DIRECTORY_PATTERN.fullmatch(name)
    ]
    stem_labels = find_expressions(media_path.stem)
    first_token = re.split(r"[\s_-]", media_path.stem)[0]
    if _SUBJECT_CODE_PATTERN.fullmatch(first_token):
        subject = first_token
    elif subject_directories and (directory_labels or stem_labels):
        subject = subject_directories[-1]
    else:
        subject = first_token if stem_labels and not find_expressions(first_token) else ""
    labels = directory_labels[-1] if directory_labels else stem_labels
    if not directory_labels and any(map(has_contempt_token, (*directories, media_path.stem))):
        return Sample(media_path, compute_vote_fractions(()), subject, other_label="contempt")
    return Sample(media_path, compute_vote_fractions(labels), subject)
