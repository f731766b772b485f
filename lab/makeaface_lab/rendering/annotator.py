"""Saves an annotated copy of each scored file, while passing its records on unchanged."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import cast

import cv2
import PIL.Image

from makeaface.batch.inputs import BatchInput, is_video, load_scoring_image
from makeaface.batch.parallel import get_core_count, prefetch_items
from makeaface.batch.records import Record
from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.errors import LabError
from makeaface_lab.paths import create_private_directory
from makeaface_lab.recording.video_writer import VideoWriter
from makeaface_lab.rendering.overlay import draw_records
from makeaface_lab.rendering.score_plot import ScorePlot
from makeaface_models.types import Image

_MIN_IMAGE_SIZE = 480  # A smaller image is enlarged, so that the score bars fit.


def annotate_records(
    records: Iterable[Record],
    inputs: Sequence[BatchInput],
    output_directory: Path,
    sample_fps: float | None,
) -> Iterator[Record]:
    """Yield `records`, which have landmarks, and save each of `inputs` with them drawn on.

    The copies keep their relative paths, and the input's full name is the start of each name.

    Raises:
        LabError: If `output_directory` contains one of `inputs`, or is a file.
    """
    paths = [path.absolute() for path in inputs if isinstance(path, Path)]
    if output_directory.is_file():
        raise LabError(f"{output_directory} is a file: --annotate takes a directory, after PATH")
    resolved_directory = output_directory.resolve()
    for path in paths:
        if path.resolve().is_relative_to(resolved_directory):
            raise LabError(
                f"{output_directory} contains the input {path}: choose another directory"
            )
    parents = {os.path.normpath(path.parent) for path in paths}
    common_directory = os.path.commonpath(parents or [Path.cwd()])
    for file_name, file_records in groupby(records, itemgetter("file")):
        path = Path(file_name)
        stem = create_private_directory(output_directory) / os.path.relpath(path, common_directory)
        stem.parent.mkdir(parents=True, exist_ok=True)
        if is_video(path):
            yield from _annotate_video(path, file_records, stem, sample_fps)
        else:
            yield from _annotate_image(path, list(file_records), stem)


def _annotate_image(path: Path, records: list[Record], stem: Path) -> list[Record]:
    image, downscale_factor = load_scoring_image(path)
    zoom = max(1.0, _MIN_IMAGE_SIZE / max(image.shape[:2]))
    if zoom > 1:
        image = cast(Image, cv2.resize(image, None, None, zoom, zoom, cv2.INTER_CUBIC))
    draw_records(image, records, zoom / downscale_factor)
    PIL.Image.fromarray(image).save(f"{stem}.annotated.jpg", quality=92)
    return records


def _annotate_video(
    path: Path, records: Iterable[Record], stem: Path, sample_fps: float | None
) -> Iterator[Record]:
    video = VideoReader(path, thread_count=get_core_count())
    plot = ScorePlot()
    output_fps = min(video.fps, sample_fps or video.fps)
    frames = prefetch_items(video.sample_frames(sample_fps), 2)
    with VideoWriter(Path(f"{stem}.annotated.mp4"), output_fps) as writer, closing(frames):
        for _, group in groupby(records, itemgetter("frame")):
            frame_records = list(group)
            if (sample := next(frames, None)) is not None:  # None if `path` was listed twice.
                draw_records(sample[1].image, frame_records)
                writer.write_frame(sample[1].image)
                plot.add_frame(frame_records)
            yield from frame_records
    plot.save_image(Path(f"{stem}.scores.png"), path.name)
