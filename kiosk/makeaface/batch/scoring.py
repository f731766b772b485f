"""Ordered scoring of files.

Images are distributed over worker processes. A video's frames depend on each other, so they pass
through one pipeline, as in the kiosk, while other threads decode ahead.
"""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from makeaface.batch.frame_scorer import FrameScorer, is_lab_scorer
from makeaface.batch.inputs import BatchInput, is_video, load_scoring_image
from makeaface.batch.parallel import get_core_count, map_in_processes, prefetch_items
from makeaface.batch.records import Record
from makeaface.errors import ScoringError
from makeaface_firmware.errors import VideoReadError
from makeaface_firmware.video_reader import VideoReader

FILE_COLUMNS = ("file", "frame", "time")
_MIN_PARALLEL_IMAGE_COUNT = 4  # Fewer images finish before worker processes have started.
_PREFETCH_FRAME_COUNT = 4


def score_inputs(
    inputs: Sequence[BatchInput],
    scorer: FrameScorer,
    on_video_start: Callable[[int], object] = lambda frame_count: None,
) -> Generator[Record | ScoringError, None, None]:
    """Yield the records of every image and video frame, and an error for each bad file, in order.

    `on_video_start` receives the number of frames that are expected to be scored.
    """
    for is_video_group, group in groupby(inputs, is_video):
        if is_video_group:
            for path in group:
                assert isinstance(path, Path)
                yield from _score_video(path, scorer, on_video_start)
        else:
            for results in _score_images(list(group), scorer):
                yield from results


def _score_images(
    inputs: list[BatchInput], scorer: FrameScorer
) -> Iterator[Sequence[Record | ScoringError]]:
    score_input = partial(_score_image, scorer=scorer)
    # Forking is unsafe on macOS, and after PyTorch has started its threads.
    can_fork = sys.platform == "linux" and not is_lab_scorer(scorer.options.scorer_name)
    worker_count = min(get_core_count(), len(inputs) // 2)
    if can_fork and worker_count > 1 and len(inputs) >= _MIN_PARALLEL_IMAGE_COUNT:
        return map_in_processes(score_input, inputs, worker_count)
    return map(score_input, inputs)


def _score_image(batch_input: BatchInput, scorer: FrameScorer) -> Sequence[Record | ScoringError]:
    if isinstance(batch_input, ScoringError):
        return [batch_input]
    try:
        image, pixel_scale = load_scoring_image(batch_input)
    except ScoringError as error:
        return [error]
    position = {"file": str(batch_input), "frame": 0, "time": 0.0}
    return [position | record for record in scorer.score_image(image, pixel_scale)]


def _score_video(
    path: Path, scorer: FrameScorer, on_video_start: Callable[[int], object]
) -> Iterator[Record | ScoringError]:
    scorer.reset_tracking()
    sample_fps = scorer.options.sample_fps
    try:
        video = VideoReader(path, thread_count=get_core_count())
        on_video_start(round(video.frame_count * min(1, (sample_fps or video.fps) / video.fps)))
        frames = video.sample_frames(sample_fps, is_grayscale=True)
        for frame_index, frame in prefetch_items(frames, _PREFETCH_FRAME_COUNT):
            position = {"file": str(path), "frame": frame_index, "time": round(frame.timestamp, 3)}
            for record in scorer.score_frame(frame.image, frame.timestamp):
                yield position | record
        video.check_integrity()
    except VideoReadError as error:
        yield ScoringError(str(error))
