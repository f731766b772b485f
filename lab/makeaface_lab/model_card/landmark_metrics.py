"""Landmark accuracy and detection rates, compared with MediaPipe's BlazeFace and Face Mesh."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.datasets.sample import Split
from makeaface_lab.metrics import compute_correlation
from makeaface_lab.model_card.conditions import add_noise, transform_frame
from makeaface_lab.model_card.london import LondonSubject
from makeaface_lab.model_card.report import (
    Metric,
    ReportSection,
    estimate_fraction,
    estimate_mean,
    format_with_interval,
)
from makeaface_lab.model_card.robustness import process_stream
from makeaface_lab.training.data.face_mesh import (
    IBUG_MESH_INDICES,
    FaceMesh,
    compute_head_angles,
    compute_next_roi,
)
from makeaface_lab.training.data.mediapipe_assets import BLAZEFACE_ASSET, fetch_mediapipe_asset
from makeaface_lab.training.data.mesh_labels import load_ferplus_mesh_labels
from makeaface_models.geometry import Roi
from makeaface_models.image_io import load_image
from makeaface_models.landmarks import (
    LEFT_EYE_OUTER,
    RIGHT_EYE_OUTER,
    FaceMeasurements,
    measure_face,
)
from makeaface_models.pipeline import FacePipeline
from makeaface_models.preprocessing import FramePyramids, ImagePyramid
from makeaface_models.tracking.detector import FaceDetector
from makeaface_models.types import FaceStatus, FloatArray, Image, Points

# iBUG index -> London template index, for the chin, brow, nose, eye and lip points of both.
_LONDON_INDICES = {
    8: 129, 17: 71, 18: 72, 19: 73, 24: 80, 25: 81, 26: 82, 33: 55, 36: 18, 37: 19, 39: 22, 42: 23,
    44: 26, 45: 27, 48: 87, 50: 89, 51: 90, 52: 91, 54: 93, 57: 106, 62: 96, 66: 101,
}  # fmt: skip
_WARM_UP_FRAME_COUNT = 2
_MESH_ROI_TO_BOX_RATIO = 1.5
_MAX_FLIP_ERROR = 0.03  # Face Mesh labels beyond this or _MAX_YAW_DEGREES are unreliable.
_MAX_YAW_DEGREES = 20


class _MediaPipeReference:
    """Float BlazeFace and Face Mesh, chained as MediaPipe chains them."""

    def __init__(self) -> None:
        detector_path = fetch_mediapipe_asset(BLAZEFACE_ASSET)
        with suppress_native_stderr():
            self._detector = FaceDetector(detector_path)
            self._face_mesh = FaceMesh()

    def track_landmarks(self, frames: Sequence[Image]) -> list[Points | None]:
        """Return each frame's 68 landmarks, or None where no face is found."""
        roi: Roi | None = None
        landmarks: list[Points | None] = []
        for frame in frames:
            pyramid = ImagePyramid(frame)
            mesh = None
            if roi := roi or self._detect_roi(frame):
                points, presence_logit = self._face_mesh.predict_mesh(pyramid, roi)
                mesh = points if presence_logit > 0 else None
            roi = None if mesh is None else compute_next_roi(mesh)
            landmarks.append(None if mesh is None else mesh[IBUG_MESH_INDICES, :2])
        return landmarks

    def _detect_roi(self, image: Image) -> Roi | None:
        frame = FramePyramids(image)
        detections = self._detector.detect_faces(frame.color, frame.get_full_roi())
        if not detections or detections[0].confidence_logit <= 0:
            return None
        box = detections[0].box
        return Roi(box.x, box.y, box.size * _MESH_ROI_TO_BOX_RATIO, box.angle)


def _compute_error_and_jitter(
    track: Sequence[Points | None], london_points: Points
) -> tuple[float, float]:
    """Return the mean distance from `london_points` and between frames, in eye spans."""
    points = np.array([points for points in track[_WARM_UP_FRAME_COUNT:] if points is not None])
    left_corner = london_points[_LONDON_INDICES[LEFT_EYE_OUTER]]
    eye_span = np.linalg.norm(london_points[_LONDON_INDICES[RIGHT_EYE_OUTER]] - left_corner)
    offsets = points[:, list(_LONDON_INDICES)] - london_points[list(_LONDON_INDICES.values())]
    error = np.linalg.norm(offsets, axis=2).mean()
    jitter = np.linalg.norm(np.diff(points, axis=0), axis=2).mean()
    return error / eye_span, jitter / eye_span


def measure_tracking(
    pipeline: FacePipeline, subjects: Sequence[LondonSubject], split: Split
) -> ReportSection:
    reference = _MediaPipeReference()
    tracker_results = []
    reference_results = []
    is_scored_after_jump = []
    for subject in subjects:
        frames = [add_noise(subject.neutral_frame, seed) for seed in range(7)]
        faces = [result.face for result in process_stream(pipeline, frames)]
        track = [face.landmarks if face else None for face in faces]
        tracker_results.append(_compute_error_and_jitter(track, subject.points))
        reference_track = reference.track_landmarks(frames)
        reference_results.append(_compute_error_and_jitter(reference_track, subject.points))
        jump_frames = [
            transform_frame(subject.smiling_frame, shift_x=60 * step, angle_degrees=-10 * step)
            for step in (0, 1, 2, 1, 0, -2, 0)
        ]
        jump_results = process_stream(pipeline, jump_frames)
        is_scored_after_jump += [result.status is FaceStatus.OK for result in jump_results]
    errors, jitters = np.transpose(tracker_results)
    reference_error, reference_jitter = np.mean(reference_results, axis=0)
    metrics = [
        Metric(
            "Error against London's points, in eye spans",
            estimate_mean(errors),
            ".2%",
            f"{reference_error * 1.1:.2%} (Face Mesh: {reference_error:.2%})",
            "lower",
        ),
        Metric(
            "Jitter from frame to frame, in eye spans",
            estimate_mean(jitters),
            ".2%",
            f"Face Mesh: {reference_jitter:.2%}",
            "lower",
        ),
        Metric(
            "Frames kept through jumps of 60 to 120 pixels and 10° to 20°",
            estimate_fraction(is_scored_after_jump),
            ".1%",
        ),
        *_measure_mesh_correlation(pipeline, split),
    ]
    return ReportSection("Landmarks", metrics)


def _measure_mesh_correlation(pipeline: FacePipeline, split: Split) -> list[Metric]:
    """Correlate lip and brow measurements with Face Mesh's on FER+'s expressive faces."""
    labels = load_ferplus_mesh_labels(split)
    yaw_degrees = abs(compute_head_angles(labels.points)[:, 0])
    is_reliable = (labels.flip_errors < _MAX_FLIP_ERROR) & (yaw_degrees < _MAX_YAW_DEGREES)
    faces = [pipeline.process_crop(image).face for image in labels.images[is_reliable]]
    predictions: FloatArray = np.array([measure_face(face.landmarks) for face in faces if face])
    targets: FloatArray = np.array(
        [measure_face(points[:, :2]) for points in labels.points[is_reliable]]
    )
    metrics = []
    for name in ("lip_corner_height", "mouth_opening", "brow_height"):
        column = FaceMeasurements._fields.index(name)
        correlation = compute_correlation(predictions[:, column], targets[:, column])
        metric_name = f"Correlation with Face Mesh on FER+: {name.replace('_', ' ')}"
        metrics.append(Metric(metric_name, correlation, ".3f"))
    return metrics


def measure_detection(pipeline: FacePipeline, fairface_directory: Path) -> list[ReportSection]:
    """Measure detection and scoring rates on FairFace, by age and race."""
    with (fairface_directory / "labels.csv").open() as file:
        records = list(csv.DictReader(file))
    images = [load_image(fairface_directory / "images" / record["file"]) for record in records]
    results = [pipeline.process_image(image) for image in images]
    statuses = np.array([result.status for result in results])
    is_detected = np.array([result.location is not None for result in results])
    reference = _MediaPipeReference()
    is_detected_by_reference = np.array(
        [reference.track_landmarks([image])[0] is not None for image in images]
    )
    group_masks = {"everyone": np.ones(len(records), bool)}
    for column in ("age", "race"):
        labels = np.array([record[column] for record in records])
        sorted_labels = sorted(set(labels.tolist()), key=lambda label: label.split("-")[0].zfill(2))
        group_masks |= {label.replace("_", " "): labels == label for label in sorted_labels}
    group_rows = [
        [
            group,
            mask.sum(),
            format_with_interval(estimate_fraction(is_detected[mask]), ".0%"),
            f"{is_detected_by_reference[mask].mean():.0%}",
            format_with_interval(estimate_fraction(statuses[mask] == FaceStatus.OK), ".0%"),
        ]
        for group, mask in group_masks.items()
    ]
    status_rows = [
        [status, (statuses == status).sum()] for status in FaceStatus if status in statuses
    ]
    return [
        ReportSection(
            "Who is found (FairFace)",
            header=["Group", "Photographs", "Found", "Found by MediaPipe's models", "Scored"],
            rows=group_rows,
        ),
        ReportSection(
            "Why FairFace photographs are refused",
            header=["Status", "Photographs"],
            rows=status_rows,
        ),
    ]
