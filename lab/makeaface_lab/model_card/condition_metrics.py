"""How much of a clear face's score survives each classroom condition, or why it is refused."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.datasets.ferplus import load_ferplus
from makeaface_lab.datasets.sample import HeldOutSplit
from makeaface_lab.model_card.conditions import FacePainter, generate_luminance_noise
from makeaface_lab.model_card.face_warps import FaceWarper
from makeaface_lab.model_card.report import Metric, ReportSection
from makeaface_lab.training.data.face_mesh import FaceMesh
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.pipeline import FacePipeline
from makeaface_models.types import FaceStatus, Image

_TARGETS = DEFAULT_EXPRESSIONS[1:]
_FACES_PER_EXPRESSION = 50
_MIN_VOTE_FRACTION = 0.8
_CROP_SIZE = 144
_PADDING = 72
_MIN_SCORED_COUNT = 10  # Of one expression, to state its retention.


def measure_conditions(
    pipeline: FacePipeline, ferplus_directory: Path, split: HeldOutSplit
) -> list[ReportSection]:
    """Retention is the mean score under a condition over the same faces' mean score without it."""
    with suppress_native_stderr():
        face_mesh = FaceMesh()
    rng = np.random.default_rng(0)
    score_pairs: dict[tuple[str, Expression], list[tuple[float, float]]] = defaultdict(list)
    statuses: dict[str, Counter[FaceStatus]] = defaultdict(Counter)
    for target, frame in _load_frames(ferplus_directory, split):
        reference = pipeline.process_image(frame)
        if reference.face is None or reference.scores is None:
            continue
        landmarks = reference.face.landmarks
        roi = pipeline.face_finder.tracker.mean_shape.tracker_fitter.fit_roi(landmarks)
        noise = generate_luminance_noise(frame, rng)
        conditions = _apply_conditions(
            FacePainter(frame, landmarks), FaceWarper(face_mesh, frame, roi)
        )
        for name, changed_frame in conditions:
            result = pipeline.process_image((changed_frame + noise).clip(0, 255).astype(np.uint8))
            statuses[name][result.status] += 1
            if result.scores is not None:
                index = target.class_index
                score_pairs[name, target].append((reference.scores[index], result.scores[index]))
    retentions = {
        key: _compute_retention(pairs)
        for key, pairs in score_pairs.items()
        if len(pairs) >= _MIN_SCORED_COUNT
    }
    rows = [
        [
            name,
            *(f"{retentions[name, t]:.0%}" if (name, t) in retentions else "" for t in _TARGETS),
            _describe_refusals(counts),
        ]
        for name, counts in statuses.items()
    ]
    masks = statuses["a mask"]
    metrics = [
        Metric("Mean retention over the conditions", float(np.mean([*retentions.values()])), ".1%"),
        Metric("Masks that are refused", 1 - masks[FaceStatus.OK] / masks.total(), ".1%", "all"),
    ]
    header = ["Condition", *_TARGETS, "Refused"]
    return [
        ReportSection("Classroom conditions", metrics),
        ReportSection("Retention by condition", header=header, rows=rows),
    ]


def _load_frames(directory: Path, split: HeldOutSplit) -> Iterator[tuple[Expression, Image]]:
    """Yield enlarged FER+ faces with at least 8 votes for a target."""
    ferplus = load_ferplus(directory, split)
    for target in _TARGETS:
        images = ferplus.images[ferplus.votes[:, target.class_index] >= _MIN_VOTE_FRACTION]
        for image in images[:_FACES_PER_EXPRESSION]:
            crop = cv2.resize(image, (_CROP_SIZE, _CROP_SIZE), interpolation=cv2.INTER_CUBIC)
            yield target, np.dstack([np.pad(crop, _PADDING, "edge")] * 3)


def _apply_conditions(painter: FacePainter, warper: FaceWarper) -> Iterator[tuple[str, Image]]:
    yield "a window behind, 40% exposure", painter.add_backlight(0.4)
    yield "a window behind, 25% exposure", painter.add_backlight(0.25)
    yield "a window behind, 8% exposure", painter.add_backlight(0.08)
    yield "light from one side", painter.add_directional_light(0, 0.35)
    yield "camera 25° too high", warper.rotate_head(pitch_degrees=-25)
    yield "camera 25° too low", warper.rotate_head(pitch_degrees=25)
    yield "thick glasses", painter.add_thick_glasses()
    yield "a fringe", painter.add_fringe()
    yield "an eye patch", painter.add_eye_patch()
    yield "hair over one eye", painter.add_hair_over_eye()
    yield "a mask", painter.add_mask()
    yield "motion blur, a sixth of the eye distance", painter.add_motion_blur(1 / 6)
    yield "motion blur, a third of the eye distance", painter.add_motion_blur(1 / 3)
    yield "defocus, a twelfth of the eye distance", painter.add_defocus(1 / 12)


def _compute_retention(score_pairs: Sequence[tuple[float, float]]) -> float:
    reference_sum, changed_sum = np.sum(score_pairs, axis=0)
    return float(changed_sum / reference_sum)


def _describe_refusals(counts: Counter[FaceStatus]) -> str:
    return ", ".join(
        f"{count / counts.total():.0%} `{status}`"
        for status, count in counts.most_common()
        if status is not FaceStatus.OK
    )
