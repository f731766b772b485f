"""Save and score the frames that were recorded while a prompt was displayed."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.annotation.frame_filtering import FRAME_INTERVAL_SECONDS, PromptedFrames
from makeaface_lab.console import track_progress
from makeaface_lab.datasets.csv_io import write_csv
from makeaface_lab.datasets.face_cache import Extraction, FaceCache, get_scored_face
from makeaface_lab.datasets.face_extraction import create_extraction_pipeline
from makeaface_lab.datasets.manifest import FRAME_MANIFEST_HEADER
from makeaface_lab.datasets.rating_files import read_ratings
from makeaface_lab.datasets.ratings import get_majority_label, group_ratings_by_file
from makeaface_lab.errors import DatasetError
from makeaface_lab.metrics import UNCLEAR_LABEL, Mask
from makeaface_lab.paths import create_private_directory
from makeaface_lab.recording.timeline import Recording, Span
from makeaface_models.expressions import Expression
from makeaface_models.scorers.base import Scorer
from makeaface_models.types import MAX_SCORE, Face, FrameResult

_CACHE_FILE_NAME = ".recording-cache.npz"


@dataclass(frozen=True)
class ExtractedFrame:
    path: Path
    recording: Recording
    span: Span
    target: Expression
    timestamp: float  # Seconds from the start of the video.
    confidences: list[float]  # One per scorer: see `_compute_confidence`.


def extract_frames(
    recordings: Sequence[Recording],
    scorers: Sequence[Scorer],
    output_directory: Path,
    *,
    is_cache_enabled: bool = True,
) -> list[ExtractedFrame]:
    """Write a JPEG per FRAME_INTERVAL_SECONDS of every prompt, in a directory per recording."""
    for name, count in Counter(map(_get_directory_name, recordings)).items():
        if count > 1:
            raise DatasetError(f"two recordings are in directories named {name}: rename one")
    output_directory = output_directory.resolve()
    frames = []
    with FaceCache(output_directory / _CACHE_FILE_NAME if is_cache_enabled else None) as cache:
        for recording in track_progress(recordings, "Extracting frames", "video"):
            directory = output_directory / _get_directory_name(recording)
            for result in _load_results(recording, directory, cache):
                span = recording.find_span(result.time)
                if span and (target := span.target):
                    face = get_scored_face(result)
                    confidences = [_compute_confidence(scorer, face, target) for scorer in scorers]
                    path = _get_frame_path(directory, result.time)
                    frames.append(
                        ExtractedFrame(path, recording, span, target, result.time, confidences)
                    )
    return frames


def _get_directory_name(recording: Recording) -> str:
    return re.sub(r"^\.", "_", recording.video_path.parent.name)


def _get_frame_path(directory: Path, timestamp: float) -> Path:
    return directory / f"{math.floor(timestamp / FRAME_INTERVAL_SECONDS + 1e-3):05d}.jpg"


def _compute_confidence(scorer: Scorer, face: Face | None, target: Expression) -> float:
    """Return 0 to 1; 0 without a face, and NaN if `scorer` was not trained on `target`."""
    if target not in scorer.expressions:
        return math.nan
    return float(scorer.score_face(face)[target.class_index]) / MAX_SCORE if face else 0


def _load_results(recording: Recording, directory: Path, cache: FaceCache) -> Sequence[FrameResult]:
    """Decode the video only if it or its prompts changed, or one of its JPEG files is missing."""
    intervals = [(span.start_seconds, span.end_seconds) for span in recording.spans if span.target]
    extraction = cache.get_extraction(recording.video_path, intervals)
    if not extraction or not all(
        _get_frame_path(directory, result.time).exists() for result in extraction.results
    ):
        extraction = Extraction("", list(_extract_recording(recording, directory)))
        cache.add_extraction(recording.video_path, intervals, extraction)
    return extraction.results


def _extract_recording(recording: Recording, directory: Path) -> Iterator[FrameResult]:
    pipeline = create_extraction_pipeline()
    create_private_directory(directory.parent)
    previous_path = None
    for frame in VideoReader(recording.video_path):
        path = _get_frame_path(directory, frame.timestamp)
        span = recording.find_span(frame.timestamp)
        if path != previous_path and span and span.target:
            previous_path = path
            create_private_directory(directory)
            path.write_bytes(cv2.imencode(".jpg", frame.image[..., ::-1])[1].tobytes())
            yield pipeline.process_frame(frame.image, frame.timestamp)


def build_prompted_frames(frames: Sequence[ExtractedFrame], directory: Path) -> PromptedFrames:
    """Combine `frames` with the ratings that are stored in `directory`."""
    ratings_by_file = group_ratings_by_file(read_ratings(directory))
    labels = [get_majority_label(ratings_by_file.get(frame.path, [])) for frame in frames]
    return PromptedFrames(
        targets=np.array([frame.target.class_index for frame in frames]),
        elapsed_seconds=np.array([frame.timestamp - frame.span.start_seconds for frame in frames]),
        remaining_seconds=np.array([frame.span.end_seconds - frame.timestamp for frame in frames]),
        confidences=np.array([frame.confidences for frame in frames], float),
        rated_labels=np.array([label.class_index if label else UNCLEAR_LABEL for label in labels]),
        subjects=np.array([frame.recording.subject for frame in frames]),
    )


def write_frame_manifest(path: Path, frames: Sequence[ExtractedFrame], is_kept: Mask) -> None:
    """List every frame; only the kept frames get their prompt as a label."""
    rows = [
        (
            frame.path.relative_to(path.parent.resolve()).as_posix(),
            frame.recording.subject,
            frame.recording.site,
            frame.target if has_label else "",
            frame.span.task,
            frame.target,
            round(frame.timestamp, 2),
            frame.span.modality,
            frame.span.activity,
        )
        for frame, has_label in zip(frames, is_kept, strict=True)
    ]
    write_csv(path, FRAME_MANIFEST_HEADER, rows)
