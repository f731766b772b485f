"""FER2013 images with the ten FER+ votes, in train, validation and test splits."""

import bz2
import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from makeaface.files import write_atomically
from makeaface_lab.datasets.sample import HeldOutSplit, Split
from makeaface_lab.paths import get_work_path
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.preprocessing import CROP_SIZE

_VOTE_COLUMNS = ("neutral", "happiness", "sadness", "anger", "surprise", "fear", "disgust")
FERPLUS_LABELS = dict(zip(_VOTE_COLUMNS, EXPRESSIONS, strict=True))
_VOTER_COUNT = 10
_SPLIT_CODES: dict[Split, int] = {"train": 0, "validation": 1, "test": 2}  # Stored in the cache.


@dataclass(frozen=True)
class FerPlusSplit:
    row_indices: NDArray[np.int64]  # Zero-based data rows of the source files.
    images: NDArray[np.uint8]  # (n, 48, 48)
    votes: NDArray[np.float32]  # (n, 7) vote fractions; the remainder went to other labels.


def load_ferplus(directory: Path, split: Split) -> FerPlusSplit:
    """Load one split. An exact duplicate of an earlier image belongs to no split.

    Validation is the tenth of Training selected by a CRC of the pixels; test is PublicTest.
    """
    images_path = directory / "fer2013.csv.bz2"
    votes_path = directory / "fer2013new.csv"
    checksum = zlib.crc32(votes_path.read_bytes(), images_path.stat().st_size)
    cache_path = get_work_path(f"ferplus-{checksum:08x}.npz")
    if not cache_path.exists():
        with write_atomically(cache_path) as temporary_path:
            _convert_csv_to_npz(images_path, votes_path, temporary_path)
    with np.load(cache_path) as cache:
        mask = cache["parts"] == _SPLIT_CODES[split]
        return FerPlusSplit(cache["rows"][mask], cache["images"][mask], cache["votes"][mask])


def _convert_csv_to_npz(images_path: Path, votes_path: Path, output_path: Path) -> None:
    unique_images: set[bytes] = set()
    records = []
    with bz2.open(images_path, "rt") as images_file, votes_path.open() as votes_file:
        rows = zip(csv.DictReader(images_file), csv.DictReader(votes_file), strict=False)
        for row_index, (image_row, vote_row) in enumerate(rows):
            if not vote_row["Image name"] or vote_row["Usage"] not in ("Training", "PublicTest"):
                continue
            image = np.fromstring(image_row["pixels"], np.uint8, sep=" ")
            pixel_bytes = image.tobytes()
            if pixel_bytes in unique_images:
                continue
            unique_images.add(pixel_bytes)
            split_code = _SPLIT_CODES[_assign_split(vote_row["Usage"], pixel_bytes)]
            fractions = [int(vote_row[column]) / _VOTER_COUNT for column in _VOTE_COLUMNS]
            records.append((row_index, image.reshape(CROP_SIZE, CROP_SIZE), fractions, split_code))
    row_indices, images, votes, split_codes = zip(*records, strict=True)
    np.savez(
        output_path,
        rows=row_indices,
        images=images,
        votes=np.array(votes, np.float32),
        parts=split_codes,
    )


def _assign_split(usage: str, pixel_bytes: bytes) -> Split:
    if usage == "PublicTest":
        return "test"
    return "validation" if zlib.crc32(pixel_bytes) % 10 == 0 else "train"


def load_child_row_indices(directory: Path, split: HeldOutSplit) -> list[int]:
    """Return the source rows that show children. The ages are model-labelled in both splits."""
    if split == "test":
        path = directory / "children.csv"
    else:
        path = Path(__file__).with_name("validation_children.txt")
    data_lines = [line for line in path.read_text().splitlines() if line[:1].isdigit()]
    return [int(token) for line in data_lines for token in line.split()]
