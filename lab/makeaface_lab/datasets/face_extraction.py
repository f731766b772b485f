"""Build a Dataset by running the face pipeline on a data set's images and clips."""

import hashlib
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from makeaface_firmware.errors import VideoReadError
from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.console import format_counts, print_notice, track_progress
from makeaface_lab.datasets.dataset import (
    Dataset,
    SkippedSample,
    count_skip_reasons,
    report_subject_problems,
)
from makeaface_lab.datasets.discovery import get_dataset_directory, load_samples
from makeaface_lab.datasets.face_cache import Extraction, FaceCache, get_scored_face
from makeaface_lab.datasets.sample import SPLITS, Sample, Split
from makeaface_lab.datasets.splits import DEFAULT_SEED
from makeaface_lab.errors import DatasetError
from makeaface_lab.paths import get_work_path
from makeaface_models.errors import ImageReadError
from makeaface_models.image_io import VIDEO_SUFFIXES, load_downscaled_image
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.types import Face, FrameResult, Image

CACHE_FILE_NAME = ".face-cache.npz"

_MIN_DECODED_PIXELS = 1280
_MAX_CROP_PIXELS = 100  # An image of this size or smaller is treated as a face crop.
_FRAMES_PER_CLIP = 5
_CLIP_FRAME_INTERVAL_SECONDS = 0.1
_TOLERANCE_SECONDS = 1e-3


@dataclass(frozen=True)
class LoadOptions:
    max_file_count: int | None = None  # Each for train and test; a quarter of it for validation.
    seed: int = DEFAULT_SEED  # Of the split by subject, and of the selection within the limit.
    is_cache_enabled: bool = True


def load_dataset(path: Path, options: LoadOptions) -> Dataset:
    """Load a data set, and report skipped files and unknown subjects on standard error."""
    dataset = extract_dataset(path, load_samples(path, options.seed), options)
    if dataset.skipped:
        reasons = format_counts(count_skip_reasons(dataset.skipped))
        print_notice(f"{dataset.name}: files left out: {reasons}")
    report_subject_problems(dataset)
    return dataset


def extract_dataset(path: Path, samples: Sequence[Sample], options: LoadOptions) -> Dataset:
    """Extract the faces of the labeled `samples`, which belong to the data set at `path`."""
    skipped = [
        SkippedSample(sample, sample.missing_label_reason)
        for sample in samples
        if not sample.is_labeled
    ]
    selected, excess = _limit_splits([sample for sample in samples if sample.is_labeled], options)
    if not selected:
        raise DatasetError(
            f"no file in {path} has a usable label ({format_counts(count_skip_reasons(skipped))}): "
            "see `makeaface lab data --help`"
        )
    rows: list[tuple[Sample, Face]] = []
    anonymous_digests: set[str] = set()
    with FaceCache(
        _get_cache_path(path, selected[0]) if options.is_cache_enabled else None
    ) as cache:
        extractor = _FaceExtractor(cache)
        for sample in track_progress(selected, "Finding faces", "file"):
            try:
                extraction = extractor.extract_sample(sample)
            except (ImageReadError, VideoReadError, OSError) as error:
                skipped.append(SkippedSample(sample, f"unreadable ({error})"))
                continue
            sample = replace(sample, content_digest=extraction.content_digest)
            if not sample.subject:  # The split is by file, so a copy could be in another split.
                if sample.content_digest in anonymous_digests:
                    skipped.append(SkippedSample(sample, "identical to another file"))
                    continue
                anonymous_digests.add(sample.content_digest)
            faces = list(filter(None, map(get_scored_face, extraction.results)))
            rows += [(sample, face) for face in faces]
            if not faces:
                skipped.append(
                    SkippedSample(sample, extraction.results[-1].status.replace("_", " "))
                )
    if not rows:
        reasons = format_counts(count_skip_reasons(skipped))
        raise DatasetError(f"no face was detected in {path} ({reasons})")
    skipped += [SkippedSample(sample, "beyond --faces") for sample in excess]
    return Dataset(
        path.resolve().stem, [sample for sample, _ in rows], [face for _, face in rows], skipped
    )


def _get_cache_path(dataset_path: Path, sample: Sample) -> Path:
    """A study's cache is inside it, so that deleting the study also deletes the cached faces."""
    if sample.split_source == "public":
        return get_work_path(f"{dataset_path.resolve().name}{CACHE_FILE_NAME}").resolve()
    return get_dataset_directory(dataset_path) / CACHE_FILE_NAME


def _limit_splits(
    samples: Sequence[Sample], options: LoadOptions
) -> tuple[list[Sample], list[Sample]]:
    """Partition `samples` into those within `options.max_file_count` and the rest."""
    if (limit := options.max_file_count) is None:
        return list(samples), []
    limits: dict[Split, int] = {"train": limit, "validation": limit // 4, "test": limit}
    selected = []
    excess = []
    for split in SPLITS:
        members = [sample for sample in samples if sample.split == split]
        order = np.random.default_rng(options.seed).permutation(len(members))
        selected += [members[index] for index in sorted(order[: limits[split]])]
        excess += [members[index] for index in sorted(order[limits[split] :])]
    return selected, excess


def create_extraction_pipeline() -> FacePipeline:
    """Create a pipeline whose scores are unused, and which also accepts a motionless face."""
    with suppress_native_stderr():
        return FacePipeline(load_scorer("movement"), requires_motion=False)  # The cheapest scorer.


class _FaceExtractor:
    def __init__(self, cache: FaceCache) -> None:
        self._cache = cache

    @cached_property
    def _pipeline(self) -> FacePipeline:
        return create_extraction_pipeline()

    def extract_sample(self, sample: Sample) -> Extraction:
        source = sample.source
        key = source if isinstance(source, Path) else _compute_content_digest(source)
        extraction = self._cache.get_extraction(key, sample.peak_seconds)
        if not extraction:
            results = self._process_sample(sample)
            extraction = Extraction(_compute_content_digest(source), results)
            self._cache.add_extraction(key, sample.peak_seconds, extraction)
        return extraction

    def _process_sample(self, sample: Sample) -> list[FrameResult]:
        pipeline = self._pipeline
        if not isinstance(sample.source, Path):
            return [pipeline.process_crop(sample.source)]
        if sample.source.suffix.lower() in VIDEO_SUFFIXES:
            images = _read_peak_frames(sample.source, sample.peak_seconds)
            return [pipeline.process_image(image) for image in images]
        image, _ = load_downscaled_image(sample.source, _MIN_DECODED_PIXELS)
        is_crop = max(image.shape) <= _MAX_CROP_PIXELS
        return [pipeline.process_crop(image) if is_crop else pipeline.process_image(image)]


def _compute_content_digest(source: Path | Image) -> str:
    if not isinstance(source, Path):
        return hashlib.sha256(source.tobytes()).hexdigest()[:16]
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _read_peak_frames(path: Path, peak_seconds: float | None) -> deque[Image]:
    """Sample half a second from `peak_seconds`, or the clip's end (the peak in both papers)."""
    images: deque[Image] = deque(maxlen=_FRAMES_PER_CLIP)
    next_sample_seconds = 0.0
    for frame in VideoReader(path):
        if peak_seconds is not None and frame.timestamp < peak_seconds - _TOLERANCE_SECONDS:
            images = deque([frame.image], _FRAMES_PER_CLIP)
        elif frame.timestamp >= next_sample_seconds - _TOLERANCE_SECONDS:
            images.append(frame.image)
            next_sample_seconds = frame.timestamp + _CLIP_FRAME_INTERVAL_SECONDS
            if peak_seconds is not None and len(images) == _FRAMES_PER_CLIP:
                break
    return images
