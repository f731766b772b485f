"""The Face Research Lab London Set: each adult neutral and smiling, as 640x480 frames."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from makeaface_models.image_io import load_image
from makeaface_models.types import Image, Points

_FRAME_HEIGHT = 480
_PADDING_WIDTH = 80  # On each side of the square photograph.
_TEMPLATE_POINT_COUNT = 189


@dataclass(frozen=True, eq=False)
class LondonSubject:
    ethnicity: str
    neutral_frame: Image  # The face is about 170 pixels wide.
    smiling_frame: Image
    points: Points  # The authors' 189 landmarks, in `neutral_frame`.


@cache
def load_london(directory: Path) -> list[LondonSubject]:
    with (directory / "london_info.csv").open() as file:
        return [_load_subject(directory, row) for row in csv.DictReader(file)]


def _load_subject(directory: Path, row: dict[str, str]) -> LondonSubject:
    neutral_path = directory / "neutral_front" / f"{row['face_id']}_03.jpg"
    smiling_path = directory / "smiling_front" / f"{row['face_id']}_08.jpg"
    neutral_image = load_image(neutral_path)
    template_path = neutral_path.with_suffix(".tem")
    points = np.loadtxt(template_path, np.float32, skiprows=1, max_rows=_TEMPLATE_POINT_COUNT)
    offset = np.array([_PADDING_WIDTH, 0], np.float32)
    return LondonSubject(
        ethnicity=row["face_eth"].replace("_", " "),
        neutral_frame=convert_to_frame(neutral_image),
        smiling_frame=convert_to_frame(load_image(smiling_path)),
        points=points * (_FRAME_HEIGHT / len(neutral_image)) + offset,
    )


def convert_to_frame(image: Image) -> Image:
    """Resize a square `image` to the height of a 640x480 frame, and pad its sides."""
    square = cv2.resize(image, (_FRAME_HEIGHT, _FRAME_HEIGHT), interpolation=cv2.INTER_AREA)
    frame = cv2.copyMakeBorder(square, 0, 0, _PADDING_WIDTH, _PADDING_WIDTH, cv2.BORDER_REPLICATE)
    return np.asarray(frame, np.uint8)
