"""End-to-end metrics on photographs and videos: resting faces, stability and refusals."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.datasets.muxspace import load_muxspace
from makeaface_lab.datasets.sample import Split
from makeaface_lab.metrics import (
    UNCLEAR_LABEL,
    Estimate,
    Labels,
    compute_mean_recall,
    estimate_by_bootstrap,
    predict_labels,
)
from makeaface_lab.model_card.conditions import FacePainter, add_noise, transform_frame
from makeaface_lab.model_card.london import LondonSubject
from makeaface_lab.model_card.report import (
    Metric,
    ReportSection,
    estimate_fraction,
    estimate_mean,
    format_with_interval,
)
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS, Expression
from makeaface_models.image_io import load_image
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scoring.baseline import FaceBaseline, estimate_baseline
from makeaface_models.types import Face, FaceStatus, FloatArray, FrameResult, Image

_STREAM_FPS = 15
_NEUTRAL_INDEX = Expression.NEUTRAL.class_index
_HAPPY_INDEX = Expression.HAPPY.class_index
_POSED_DEFAULT_INDICES = slice(1, len(DEFAULT_EXPRESSIONS))  # Happy, sad and angry.
_WARM_UP_FRAME_COUNT = 4
# Frame ranges of sad_hands_smile.mp4.
_COVERED_FRAMES = slice(80, 220)
_UNCOVERED_FRAME_RANGES = (slice(0, 45), slice(240, None))

# Each maps a frame and its face to a short stream.
_PERTURBATIONS: dict[str, Callable[[Image, Face], list[Image]]] = {
    "a fifth of the light, with noise": lambda frame, _: [
        add_noise(frame // 5, seed) for seed in range(4)
    ],
    "mirrored": lambda frame, _: [frame[:, ::-1].copy()],
    "tilted by 20°": lambda frame, _: [transform_frame(frame, angle_degrees=20)],
    "rocking": lambda frame, _: [
        transform_frame(frame, angle_degrees=-12 * phase, shift_x=70 * phase)
        for phase in (math.sin(index / 2) for index in range(8))
    ],
    "glasses drawn on": lambda frame, face: [FacePainter(frame, face.landmarks).add_thin_glasses()],
    "face 90 pixels wide": lambda frame, face: [
        transform_frame(frame, zoom=90 / float(np.ptp(face.landmarks[:, 0])))
    ],
}


def process_stream(
    pipeline: FacePipeline, frames: Iterable[Image], baseline: FaceBaseline | None = None
) -> list[FrameResult]:
    """Process `frames` as a new 15 fps stream."""
    pipeline.reset_tracking()
    return [
        pipeline.process_frame(frame, index / _STREAM_FPS, baseline)
        for index, frame in enumerate(frames)
    ]


def measure_muxspace_recall(pipeline: FacePipeline, directory: Path, split: Split) -> list[Metric]:
    """Measure mean recall for happy against neutral, with and without the refused photographs."""
    class_indices = _NEUTRAL_INDEX, _HAPPY_INDEX
    photos = load_muxspace(directory, split)
    photos = [photo for photo in photos if photo.expression.class_index in class_indices]
    targets = np.array([photo.expression.class_index for photo in photos])
    predictions = np.full(len(photos), UNCLEAR_LABEL)
    for index, photo in enumerate(photos):
        if (scores := pipeline.process_image(load_image(photo.path)).scores) is not None:
            predictions[index] = predict_labels(scores[None], class_indices)[0]

    def estimate_recall(targets: Labels, predictions: Labels) -> Estimate:
        return estimate_by_bootstrap(
            lambda rows: compute_mean_recall(targets[rows], predictions[rows], class_indices),
            len(targets),
        )

    is_scored = predictions != UNCLEAR_LABEL
    scored_count = is_scored.sum()
    return [
        Metric(
            f"Happy against neutral, whole pipeline, {scored_count:,} muxspace photographs scored",
            estimate_recall(targets[is_scored], predictions[is_scored]),
            ".1%",
            "95.5%",
        ),
        Metric(
            f"The same with the {len(photos) - scored_count} refused ones counted as mistakes",
            estimate_recall(targets, predictions),
            ".1%",
        ),
    ]


def measure_resting_faces(
    pipeline: FacePipeline, subjects: Sequence[LondonSubject]
) -> list[ReportSection]:
    corrected_peaks = []
    score_ranges = []
    neutral_medians = []
    smile_medians = []
    pitches: list[float] = []
    for subject in subjects:
        neutral_results = process_stream(
            pipeline, _generate_noisy_frames(subject.neutral_frame, 12)
        )
        moved_frame = transform_frame(subject.neutral_frame, angle_degrees=4, zoom=0.95, shift_x=15)
        moved_results = process_stream(
            pipeline, _generate_noisy_frames(moved_frame, 6), estimate_baseline(neutral_results)
        )
        corrected_scores = np.median(_stack_scores(moved_results), axis=0)
        corrected_peaks.append(corrected_scores[_POSED_DEFAULT_INDICES].max())
        smile_results = process_stream(pipeline, _generate_noisy_frames(subject.smiling_frame, 12))
        for results in (neutral_results, smile_results):
            score_ranges.append(np.ptp(_stack_scores(results)[_WARM_UP_FRAME_COUNT:], axis=0).max())
        pitches += (result.face.pose.pitch for result in neutral_results if result.face)
        neutral_medians.append(np.median(_stack_scores(neutral_results), axis=0))
        smile_medians.append(float(np.median(_stack_scores(smile_results)[:, _HAPPY_INDEX])))
    neutral_scores = np.array(neutral_medians)
    smile_scores = np.array(smile_medians)
    metrics = [
        Metric(
            "Most that any resting face earns for happy, sad or angry",
            max(corrected_peaks),
            ".2f",
            "at most 3",
            "lower",
        ),
        Metric(
            "The same, before the correction for rest",
            neutral_scores[:, _POSED_DEFAULT_INDICES].max(),
            ".2f",
            direction="lower",
        ),
        Metric(
            "Smiles above their owner's resting face",
            estimate_fraction(smile_scores > neutral_scores[:, _HAPPY_INDEX]),
            ".1%",
            "all",
        ),
        Metric(
            "Mean pitch of a resting face, from level, in degrees",
            abs(float(np.mean(pitches))),
            ".1f",
            "at most 3",
            "lower",
        ),
        Metric(
            "Range of a still face's scores under camera noise",
            estimate_mean(score_ranges),
            ".2f",
            "at most 0.3",
            "lower",
        ),
    ]
    groups = np.array([subject.ethnicity for subject in subjects])
    rows = [
        [group, count, format_with_interval(estimate_mean(smile_scores[groups == group]), ".1f")]
        for group, count in Counter(groups.tolist()).most_common()
    ]
    header = ["Group", "Adults", "Mean happy score"]
    return [
        ReportSection(f"Resting faces and smiles ({len(subjects)} London adults)", metrics),
        ReportSection("Smile scores by ethnicity", header=header, rows=rows),
    ]


def measure_stability(pipeline: FacePipeline, subjects: Sequence[LondonSubject]) -> ReportSection:
    """Measure how far each perturbation moves the score of the posed expression."""
    poses = [
        pose
        for subject in subjects
        for pose in ((subject.neutral_frame, _NEUTRAL_INDEX), (subject.smiling_frame, _HAPPY_INDEX))
    ]
    references = [process_stream(pipeline, [frame])[0] for frame, _ in poses]
    metrics = []
    for name, perturb_frame in _PERTURBATIONS.items():
        score_changes = []
        for (frame, class_index), reference in zip(poses, references, strict=True):
            if reference.face is None or reference.scores is None:
                continue
            scores = _stack_scores(process_stream(pipeline, perturb_frame(frame, reference.face)))
            if len(scores):
                change = np.median(scores[:, class_index]) - reference.scores[class_index]
                score_changes.append(abs(change))
        mean_change = estimate_mean(score_changes)
        refusal_rate = 1 - len(score_changes) / len(poses)
        metrics.append(Metric(f"Score's move: {name}", mean_change, ".2f", "at most 1", "lower"))
        metrics.append(Metric(f"Refused: {name}", refusal_rate, ".1%", direction="lower"))
    return ReportSection(f"Steadiness ({len(poses)} London faces)", metrics)


def measure_refusals(pipeline: FacePipeline, video_directory: Path) -> ReportSection:
    def compute_statuses(file_name: str) -> NDArray[np.str_]:
        pipeline.reset_tracking()
        frames = VideoReader(video_directory / file_name)
        results = (pipeline.process_frame(frame.image, frame.timestamp) for frame in frames)
        return np.array([result.status for result in results])

    hand_statuses = compute_statuses("sad_hands_smile.mp4")
    uncovered_statuses = np.concatenate([hand_statuses[span] for span in _UNCOVERED_FRAME_RANGES])
    outcomes = {
        "Frames with a hand over the face that are `covered`": (
            hand_statuses[_COVERED_FRAMES] == FaceStatus.COVERED
        ),
        "Frames of the same video with no hand that are scored": (
            uncovered_statuses == FaceStatus.OK
        ),
        "Frames of a person far off that are `too_far`": (
            compute_statuses("far_away.mkv") == FaceStatus.TOO_FAR
        ),
        "Frames with no face that are `no_face`": (
            compute_statuses("no_face.mp4") == FaceStatus.NO_FACE
        ),
    }
    metrics = [Metric(name, float(flags.mean()), ".1%") for name, flags in outcomes.items()]
    return ReportSection("Could not see", metrics)


def _generate_noisy_frames(frame: Image, frame_count: int) -> list[Image]:
    return [add_noise(frame, seed) for seed in range(frame_count)]


def _stack_scores(results: Iterable[FrameResult]) -> FloatArray:
    """Return the (n, 7) scores of the scored frames."""
    scores = [result.scores for result in results if result.scores is not None]
    return np.array(scores).reshape(-1, len(EXPRESSIONS))
