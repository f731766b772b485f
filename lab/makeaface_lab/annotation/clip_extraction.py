"""Cut recordings into clips, and list them in a manifest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from makeaface_firmware.camera.base import Frame
from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.annotation.episodes import Episode, find_episodes
from makeaface_lab.console import print_notice, track_progress
from makeaface_lab.datasets.csv_io import write_csv
from makeaface_lab.datasets.manifest import CLIP_MANIFEST_HEADER, MANIFEST_FILE_NAME
from makeaface_lab.metrics import ScoreMatrix
from makeaface_lab.paths import create_private_directory
from makeaface_lab.recording.timeline import Recording, Span
from makeaface_lab.recording.video_writer import VideoWriter
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.pipeline import FacePipeline


@dataclass(frozen=True)
class Clip:
    file_name: str
    recording: Recording
    label: str  # An expression, two joined by " + ", or empty.
    span: Span | None  # What the screen displayed at the peak.
    start_seconds: float  # Offset in the recording.
    onset_seconds: float | None = None  # Offset in the clip; None if outside it.
    peak_seconds: float | None = None  # Offset in the clip; None if outside it.
    frame_indices: range = range(0)  # In the recording; set only for an episode.


def extract_episode_clips(
    recordings: Sequence[Recording],
    pipeline: FacePipeline,
    output_directory: Path,
    *,
    min_peak_score: float,
    should_split_phases: bool,
) -> list[Clip]:
    """Write a clip per episode, or per phase of it. The manifest is updated after each video."""
    videos = [VideoReader(recording.video_path) for recording in recordings]
    clip_counts: Counter[str] = Counter()
    all_clips: list[Clip] = []
    for recording, video in zip(recordings, videos, strict=True):
        timestamps, scores = _score_video(video, pipeline, recording.subject)
        clips: list[Clip] = []
        for episode in find_episodes(scores, video.fps, min_peak_score):
            stem = _generate_stem(recording, episode.expressions, clip_counts)
            clips += _build_episode_clips(
                episode, stem, recording, timestamps, video.fps, should_split_phases
            )
        _write_episode_clips(video, clips, output_directory)
        all_clips += clips
        if all_clips:
            _write_manifest(output_directory / MANIFEST_FILE_NAME, all_clips)
    return all_clips


def extract_prompt_clips(recordings: Sequence[Recording], output_directory: Path) -> list[Clip]:
    """Write a clip per prompt, labeled with that prompt whatever the face shows, as in JEMImE."""
    clip_counts: Counter[str] = Counter()
    all_clips: list[Clip] = []
    for recording in recordings:
        clips = list(_write_prompt_clips(recording, output_directory, clip_counts))
        for span in recording.spans:
            if span.target and all(clip.span is not span for clip in clips):
                print_notice(f"{recording.video_path}: no frame at {span.start_seconds:g} s")
        all_clips += clips
        if all_clips:
            _write_manifest(output_directory / MANIFEST_FILE_NAME, all_clips)
    return all_clips


def _write_prompt_clips(
    recording: Recording, output_directory: Path, clip_counts: Counter[str]
) -> Iterator[Clip]:
    video = VideoReader(recording.video_path)
    frames = track_progress(
        video, f"Cutting {recording.subject}", "frame", video.frame_count or None
    )
    for span, span_frames in groupby(frames, lambda frame: recording.find_span(frame.timestamp)):
        if span and span.target:
            file_name = f"{_generate_stem(recording, [span.target], clip_counts)}.mp4"
            _write_clip(output_directory / file_name, span_frames, video.fps)
            yield Clip(file_name, recording, span.target, span, span.start_seconds)


def _generate_stem(
    recording: Recording, expressions: Sequence[Expression], clip_counts: Counter[str]
) -> str:
    """Return LIRIS-CSE's SUBJECT_EXPRESSION_NUMBER, and increment the subject's count."""
    subject = re.sub(r"[\W_]+", "-", recording.subject)
    clip_counts[subject.casefold()] += 1
    return f"{subject}_{'_'.join(expressions)}_{clip_counts[subject.casefold()]}"


def _score_video(
    video: VideoReader, pipeline: FacePipeline, subject: str
) -> tuple[list[float], ScoreMatrix]:
    """Return each frame's timestamp and scores. The scores are NaN without a face."""
    pipeline.reset_tracking()
    missing_scores = np.full(len(EXPRESSIONS), np.nan, np.float32)
    timestamps = []
    rows = []
    for frame in track_progress(video, f"Scoring {subject}", "frame", video.frame_count or None):
        scores = pipeline.process_frame(frame.image, frame.timestamp).scores
        timestamps.append(frame.timestamp)
        rows.append(missing_scores if scores is None else scores)
    return timestamps, np.array(rows)


def _build_episode_clips(
    episode: Episode,
    stem: str,
    recording: Recording,
    timestamps: Sequence[float],
    fps: float,
    should_split_phases: bool,
) -> Iterator[Clip]:
    span = recording.find_span(timestamps[episode.peak_index])
    label = " + ".join(episode.expressions)
    phases = [("", range(episode.start_index, episode.end_index), label, span)]
    if should_split_phases:
        phases = [
            ("_rest", range(episode.start_index, episode.onset_index), Expression.NEUTRAL, None),
            ("_onset", range(episode.onset_index, episode.peak_index), "", span),
            ("_peak", range(episode.peak_index, episode.end_index), label, span),
        ]
    for suffix, indices, phase_label, phase_span in phases:
        if indices:
            yield Clip(
                f"{stem}{suffix}.mp4",
                recording,
                phase_label,
                phase_span,
                start_seconds=round(timestamps[indices.start], 2),
                onset_seconds=_get_offset_seconds(episode.onset_index, indices, fps),
                peak_seconds=_get_offset_seconds(episode.peak_index, indices, fps),
                frame_indices=indices,
            )


def _get_offset_seconds(frame_index: int, clip_indices: range, fps: float) -> float | None:
    if frame_index not in clip_indices:
        return None
    return round((frame_index - clip_indices.start) / fps, 2)


def _write_clip(path: Path, frames: Iterable[Frame], fps: float) -> None:
    create_private_directory(path.parent)
    with VideoWriter(path, fps) as writer:
        for frame in frames:
            writer.write_frame(frame.image)


def _write_episode_clips(video: VideoReader, clips: Sequence[Clip], output_directory: Path) -> None:
    """Write `clips`, which must be in order and not overlap, in one pass over `video`."""
    frames = iter(video)
    position = 0
    for clip in clips:
        indices = clip.frame_indices
        clip_frames = islice(frames, indices.start - position, indices.stop - position)
        _write_clip(output_directory / clip.file_name, clip_frames, video.fps)
        position = indices.stop


def _write_manifest(path: Path, clips: Sequence[Clip]) -> None:
    rows = []
    for clip in clips:
        span = clip.span or Span(None, "")
        cells = {
            "file": clip.file_name,
            "subject": clip.recording.subject,
            "site": clip.recording.site,
            "expression": clip.label,
            "task": span.task,
            "prompt": span.target,
            "stimulus": span.stimulus,
            "start": clip.start_seconds,
            "onset": clip.onset_seconds,
            "peak": clip.peak_seconds,
            "modality": span.modality,
            "activity": span.activity,
        }
        rows.append([cells[column] for column in CLIP_MANIFEST_HEADER])
    write_csv(path, CLIP_MANIFEST_HEADER, rows)
