"""The public Python API. Import these names from `makeaface`. docs/api.md lists the keys."""

import copy
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageOps
from numpy.typing import NDArray

from makeaface.batch.frame_scorer import FrameScorer, ScoreOptions
from makeaface.batch.inputs import expand_paths, load_scoring_image
from makeaface.batch.records import flatten_record
from makeaface.batch.scoring import FILE_COLUMNS, score_inputs
from makeaface.errors import ScoringError
from makeaface_models.image_io import convert_to_rgb
from makeaface_models.types import Image

__all__ = ["FacePipeline", "ScoringError", "score_files", "score_image"]

PathLike = str | os.PathLike[str]
ImageLike = NDArray[np.uint8] | PIL.Image.Image


def score_files(
    paths: PathLike | Iterable[PathLike],
    *,
    scorer: PathLike = "network",
    baseline: PathLike | ImageLike | None = None,
    fps: float | None = None,
    smooth: bool = True,
    all_faces: bool = False,
    landmarks: bool = False,
    cropped: bool = False,
    on_error: Callable[[ScoringError], object] | None = None,
) -> Iterator[dict[str, Any]]:
    """Yield a flat dictionary for each image and video frame, in order. All have the same keys.

    Args:
        paths: Images, videos and directories, or one of them. Directories are searched recursively.
        scorer: "network", "movement", "single-rule", or the path of a model made in the lab.
        baseline: An image of the same person at rest, as a path or an RGB array. Adds the keys
            `baseline_gain_*` and `level_passed_*`.
        fps: The number of frames to score in each second of video. None scores all of them.
        smooth: Whether to smooth a video's scores and landmarks over time, and to reuse them while
            the face does not change, as the kiosk does.
        all_faces: Whether to yield a dictionary for every face, with a `track_id`, in place of
            one for the most prominent face.
        landmarks: Whether to add the coordinates `x_0`, `y_0` to `x_67`, `y_67`.
        cropped: Whether each image is already a FER-style face crop.
        on_error: Called with the error of each unreadable file, which is then skipped. If None,
            the error is raised.

    Raises:
        ScoringError: If `scorer` or `baseline` is unusable or, during iteration, a file is.
        ValueError: If an argument is out of range.
    """
    options = ScoreOptions(
        scorer_name=os.fspath(scorer),
        is_cropped=cropped,
        is_smoothed=smooth,
        has_all_faces=all_faces,
        has_landmarks=landmarks,
        sample_fps=fps,
    )
    frame_scorer = FrameScorer(options)
    _apply_baseline(frame_scorer, baseline)
    columns = frame_scorer.list_columns(*FILE_COLUMNS)
    inputs = expand_paths(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))

    def generate_rows() -> Iterator[dict[str, Any]]:
        with closing(score_inputs(inputs, frame_scorer)) as results:
            for result in results:
                if not isinstance(result, ScoringError):
                    yield flatten_record(result, columns)
                elif on_error:
                    on_error(result)
                else:
                    raise result

    return generate_rows()


def score_image(
    image: ImageLike,
    *,
    scorer: PathLike = "network",
    baseline: PathLike | ImageLike | None = None,
    landmarks: bool = False,
    cropped: bool = False,
) -> dict[str, Any]:
    """Score the most prominent face in `image`, a uint8 array of RGB or grayscale pixels.

    The options and the errors are those of `score_files`. The models are loaded once for each
    thread.
    """
    scorer_name = os.fspath(scorer)
    options = ScoreOptions(scorer_name=scorer_name, is_cropped=cropped, has_landmarks=landmarks)
    modification_time = Path(scorer).stat().st_mtime_ns if Path(scorer).is_file() else None
    frame_scorer = copy.copy(_load_scorer(options, modification_time, threading.get_ident()))
    _apply_baseline(frame_scorer, baseline)
    (record,) = frame_scorer.score_image(_validate_image(image))
    return flatten_record(record, frame_scorer.list_columns())


class FacePipeline:
    """Scores the frames of one live stream, tracking the most prominent face. Not thread-safe.

    The options and the errors are those of `score_files`.
    """

    def __init__(
        self,
        *,
        scorer: PathLike = "network",
        baseline: PathLike | ImageLike | None = None,
        smooth: bool = True,
        landmarks: bool = False,
    ) -> None:
        self._scorer = FrameScorer(
            ScoreOptions(scorer_name=os.fspath(scorer), is_smoothed=smooth, has_landmarks=landmarks)
        )
        _apply_baseline(self._scorer, baseline)
        self._columns = self._scorer.list_columns("time")
        self._start_time = time.monotonic()

    def process_frame(self, image: ImageLike, time_seconds: float | None = None) -> dict[str, Any]:
        """Score the next frame, a uint8 array of RGB or grayscale pixels.

        `time_seconds` is when it was captured. The default is the time since construction, which
        is right only if frames are passed as they arrive.
        """
        if time_seconds is None:
            time_seconds = time.monotonic() - self._start_time
        (record,) = self._scorer.score_frame(_validate_image(image), time_seconds)
        return flatten_record({"time": round(time_seconds, 3), **record}, self._columns)

    def reset_tracking(self) -> None:
        """Discard the state derived from earlier frames, for example at a cut."""
        self._scorer.reset_tracking()


@lru_cache(maxsize=16)
def _load_scorer(options: ScoreOptions, *cache_keys: object) -> FrameScorer:
    return FrameScorer(options)


def _apply_baseline(frame_scorer: FrameScorer, baseline: PathLike | ImageLike | None) -> None:
    if isinstance(baseline, str | os.PathLike):
        frame_scorer.set_baseline(load_scoring_image(Path(baseline))[0], os.fspath(baseline))
    elif baseline is not None:
        frame_scorer.set_baseline(_validate_image(baseline), "baseline")


def _validate_image(image: ImageLike) -> Image:
    if isinstance(image, PIL.Image.Image):
        image = convert_to_rgb(PIL.ImageOps.exif_transpose(image))
    pixels = np.asarray(image)
    is_image_shape = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))
    if pixels.dtype != np.uint8 or not is_image_shape or not pixels.size:
        raise ValueError(
            "image must be a non-empty uint8 array of shape (height, width, 3), (height, width, 4) "
            f"or (height, width), got {pixels.dtype} of shape {pixels.shape}"
        )
    return np.ascontiguousarray(pixels[..., :3] if pixels.ndim == 3 else pixels)
