"""Expansion of user-supplied paths into image and video files, and decoding of images."""

from collections.abc import Iterable
from pathlib import Path

from makeaface.errors import ScoringError
from makeaface_models.errors import ImageReadError
from makeaface_models.image_io import VIDEO_SUFFIXES, find_media_files, load_downscaled_image
from makeaface_models.types import Image

_MIN_DECODED_SIZE = 1400  # Of the longer side. A face too small at this size is not detected.

# An error is passed along as a value, so that it is reported in order and stops no other file.
BatchInput = Path | ScoringError


def is_video(batch_input: BatchInput) -> bool:
    return isinstance(batch_input, Path) and batch_input.suffix.lower() in VIDEO_SUFFIXES


def expand_paths(paths: Iterable[Path]) -> list[BatchInput]:
    """Replace each directory in `paths` with the media files below it, keeping the order."""
    inputs: list[BatchInput] = []
    for path in paths:
        inputs += _expand_directory(path) if path.is_dir() else [path]
    return inputs


def load_scoring_image(path: Path) -> tuple[Image, float]:
    """Decode `path` no larger than scoring needs, and also return the downscale factor."""
    try:
        return load_downscaled_image(path, _MIN_DECODED_SIZE)
    except ImageReadError as error:
        raise ScoringError(str(error)) from error


def _expand_directory(directory: Path) -> list[BatchInput]:
    errors: list[OSError] = []
    paths = find_media_files(directory, on_error=errors.append)
    failures = [ScoringError(f"{error.filename}: {error.strerror}") for error in errors]
    return [*paths, *failures] or [ScoringError(f"{directory}: contains no images or videos")]
