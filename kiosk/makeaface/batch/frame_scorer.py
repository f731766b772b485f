"""Converts decoded images to records, according to ScoreOptions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from makeaface.batch.records import Record, build_record, list_columns
from makeaface.errors import ScoringError
from makeaface.extras import import_lab_module, require_lab
from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_models.errors import ModelError
from makeaface_models.multi_face import MultiFacePipeline
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.scorers.base import Scorer
from makeaface_models.scoring.baseline import FaceBaseline, create_baseline
from makeaface_models.types import FaceStatus, FrameResult, Image


@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    scorer_name: str = "network"
    is_cropped: bool = False  # Each image is a FER-style face crop.
    is_smoothed: bool = True
    has_all_faces: bool = False
    has_landmarks: bool = False
    sample_fps: float | None = None  # None scores every frame of a video.

    def __post_init__(self) -> None:
        if self.sample_fps is not None and not self.sample_fps > 0:
            raise ValueError(f"fps must be positive, got {self.sample_fps}")
        if self.is_cropped and self.has_all_faces:
            raise ValueError("cropped and all_faces are mutually exclusive")


def is_lab_scorer(scorer_name: str) -> bool:
    return scorer_name == "single-rule" or Path(scorer_name).suffix.lower() == ".pt"


class FrameScorer:
    """Holds the models and one stream's tracking state, so it is not thread-safe.

    Raises:
        ScoringError: If the scorer cannot be loaded.
    """

    def __init__(self, options: ScoreOptions) -> None:
        self.options = options
        self.baseline: FaceBaseline | None = None
        try:
            with suppress_native_stderr():
                self._scorer = _load_any_scorer(options.scorer_name)
                self._pipeline = FacePipeline(self._scorer, is_smoothed=options.is_smoothed)
        except ModelError as error:
            raise ScoringError(str(error)) from error

    def set_baseline(self, image: Image, image_name: str) -> None:
        """Take the resting face from `image`. Raises ScoringError if it has no scorable face."""
        if self.options.has_all_faces:
            raise ScoringError("a baseline is one person's, so it cannot be used for all faces")
        self.baseline = None
        result = self._process_image(image)
        self.baseline = create_baseline(result)
        if self.baseline is None:
            raise ScoringError(f"{image_name}: the resting face cannot be read ({result.status})")

    def list_columns(self, *leading_columns: str) -> tuple[str, ...]:
        return list_columns(
            (*leading_columns, *(["track_id"] if self.options.has_all_faces else [])),
            has_baseline=self.baseline is not None,
            has_landmarks=self.options.has_landmarks,
        )

    def reset_tracking(self) -> None:
        pipeline = self._multi_face_pipeline if self.options.has_all_faces else self._pipeline
        pipeline.reset_tracking()

    def score_image(self, image: Image, pixel_scale: float = 1.0) -> list[Record]:
        """Score a photograph. Returns one record or, with `has_all_faces`, one for each face."""
        if self.options.has_all_faces:
            results = self._pipeline.process_image_faces(image)
            return self._build_face_records(dict(enumerate(results)), pixel_scale)
        return [self._build_record(self._process_image(image), pixel_scale)]

    def score_frame(self, image: Image, time_seconds: float) -> list[Record]:
        """Score the next frame of a stream. Returns records as `score_image` does."""
        if self.options.is_cropped:
            return self.score_image(image)
        if self.options.has_all_faces:
            results = self._multi_face_pipeline.process_frame(image, time_seconds)
            return self._build_face_records(results)
        result = self._pipeline.process_frame(image, time_seconds, self.baseline)
        return [self._build_record(result)]

    @cached_property
    def _multi_face_pipeline(self) -> MultiFacePipeline:
        with suppress_native_stderr():
            return MultiFacePipeline(self._scorer, is_smoothed=self.options.is_smoothed)

    def _process_image(self, image: Image) -> FrameResult:
        if self.options.is_cropped:
            return self._pipeline.process_crop(image, self.baseline)
        return self._pipeline.process_image(image, self.baseline)

    def _build_record(self, result: FrameResult, pixel_scale: float = 1.0) -> Record:
        has_landmarks = self.options.has_landmarks
        return build_record(
            result, self._scorer, has_landmarks=has_landmarks, pixel_scale=pixel_scale
        )

    def _build_face_records(
        self, results_by_track: Mapping[int, FrameResult], pixel_scale: float = 1.0
    ) -> list[Record]:
        records = [
            {"track_id": track_id, **self._build_record(result, pixel_scale)}
            for track_id, result in results_by_track.items()
        ]
        return records or [{"track_id": None, "status": str(FaceStatus.NO_FACE)}]


def _load_any_scorer(scorer_name: str) -> Scorer:
    if not is_lab_scorer(scorer_name):
        return load_scorer(scorer_name)
    feature_name = f"the scorer {scorer_name}"
    with require_lab(feature_name):  # The registry imports PyTorch on demand.
        registry = import_lab_module("methods.registry", feature_name)
        scorer: Scorer = registry.load_lab_scorer(scorer_name)
    return scorer
