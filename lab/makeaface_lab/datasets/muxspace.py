"""The labelled press photographs of muxspace, split by subject."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

from makeaface_lab.datasets.ferplus import FERPLUS_LABELS
from makeaface_lab.datasets.sample import Split
from makeaface_models.expressions import Expression

_EXCLUDED_SUBMITTERS = ("jhamski", "628")  # As in the video-call paper.


@dataclass(frozen=True)
class MuxspacePhoto:
    path: Path
    subject: str
    expression: Expression


def load_muxspace(directory: Path, split: Split | None = None) -> list[MuxspacePhoto]:
    """List the photographs of `split`, or of all splits. An image's last label row applies."""
    photos = {}
    with (directory / "data" / "legend.csv").open() as legend_file:
        for row in csv.DictReader(legend_file):
            label = row["emotion"].lower()
            if row["user.id"] in _EXCLUDED_SUBMITTERS or label not in FERPLUS_LABELS:
                continue
            path = directory / "images" / row["image"]
            subject = path.stem.rpartition("_")[0] or path.stem
            if split in (None, _assign_split(subject)) and path.exists():
                photos[path] = MuxspacePhoto(path, subject, FERPLUS_LABELS[label])
    return list(photos.values())


def _assign_split(subject: str) -> Split:
    """Assign 25% of subjects to test, 15% to validation and 60% to train, by a CRC of the name."""
    bucket = zlib.crc32(subject.encode()) % 20
    return "test" if bucket < 5 else "validation" if bucket < 8 else "train"
