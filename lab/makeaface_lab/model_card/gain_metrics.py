"""How often real attempts pass a level, and how often other changes to a resting face do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.datasets.muxspace import load_muxspace
from makeaface_lab.model_card.conditions import FacePainter, add_noise, transform_frame
from makeaface_lab.model_card.face_warps import FaceWarper
from makeaface_lab.model_card.london import LondonSubject, convert_to_frame
from makeaface_lab.model_card.report import Metric, ReportSection, estimate_fraction
from makeaface_lab.training.data.face_mesh import FaceMesh
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.image_io import load_image
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scoring.baseline import create_baseline
from makeaface_models.scoring.levels import get_passed_level
from makeaface_models.types import Face, FrameResult, Image

_FROWNS = Expression.SAD, Expression.ANGRY
_POSED_EXPRESSIONS = EXPRESSIONS[1:]
_VALIDATION_FACE_COUNT = 70
_MAX_FRONTAL_DEGREES = 10


def load_validation_resting_frames(pipeline: FacePipeline, directory: Path) -> list[Image]:
    """Return frontal, neutral photographs of different subjects in muxspace's validation split."""
    frames: dict[str, Image] = {}
    for photo in load_muxspace(directory, "validation"):
        if photo.expression is Expression.NEUTRAL and photo.subject not in frames:
            image = load_image(photo.path)
            if image.shape[0] != image.shape[1]:
                continue
            frame = convert_to_frame(image)
            face = pipeline.process_image(frame).face
            if face and max(abs(face.pose.yaw), abs(face.pose.pitch)) < _MAX_FRONTAL_DEGREES:
                frames[photo.subject] = frame
        if len(frames) == _VALIDATION_FACE_COUNT:
            break
    return list(frames.values())


def measure_smiles(pipeline: FacePipeline, subjects: Sequence[LondonSubject]) -> list[Metric]:
    results = [
        pipeline.process_image(
            subject.smiling_frame, create_baseline(pipeline.process_image(subject.neutral_frame))
        )
        for subject in subjects
    ]
    happy_passes = [_is_passed(pipeline, result, [Expression.HAPPY]) for result in results]
    frown_passes = [_is_passed(pipeline, result, _FROWNS) for result in results]
    return [
        Metric("London smiles that pass some level", estimate_fraction(happy_passes), ".1%", "90%"),
        _create_false_pass_metric("London smiles that pass for sad or angry", frown_passes),
    ]


def measure_guards(
    pipeline: FacePipeline, resting_frames: Sequence[Image]
) -> tuple[list[Metric], ReportSection]:
    """Change each resting face in ways that are no expression, and count the passes.

    A photograph stands for a change that is held.
    """
    with suppress_native_stderr():
        face_mesh = FaceMesh()
    rng = np.random.default_rng(0)
    frown_passes = defaultdict(list)
    any_passes = defaultdict(list)
    for frame in resting_frames:
        result = pipeline.process_image(frame)
        if not result.face:
            continue
        baseline = create_baseline(result)
        roi = pipeline.face_finder.tracker.mean_shape.tracker_fitter.fit_roi(result.face.landmarks)
        changes = _generate_changes(frame, result.face, FaceWarper(face_mesh, frame, roi), rng)
        for seed, (name, changed_frame) in enumerate(changes):
            changed_result = pipeline.process_image(add_noise(changed_frame, seed), baseline)
            frown_passes[name].append(_is_passed(pipeline, changed_result, _FROWNS))
            any_passes[name].append(_is_passed(pipeline, changed_result, _POSED_EXPRESSIONS))
    rows = [
        [name, f"{np.mean(frown_passes[name]):.0%}", f"{np.mean(any_passes[name]):.0%}"]
        for name in frown_passes
    ]
    metrics = [
        _create_false_pass_metric(name, np.concatenate(list(passes.values())).tolist())
        for name, passes in (
            ("Changed resting faces that pass for sad or angry", frown_passes),
            ("Changed resting faces that pass for anything", any_passes),
        )
    ]
    header = ["Change", "Passes for sad or angry", "Passes for any expression but neutral"]
    return metrics, ReportSection("Changed resting faces", header=header, rows=rows)


def _generate_changes(
    frame: Image, face: Face, warper: FaceWarper, rng: np.random.Generator
) -> Iterator[tuple[str, Image]]:
    painter = FacePainter(frame, face.landmarks)
    sign = int(rng.choice((-1, 1)))
    moved_frame = transform_frame(
        frame, angle_degrees=10 * sign, zoom=rng.uniform(0.85, 1.15), shift_x=rng.uniform(-40, 40)
    )
    relit_frame = cv2.convertScaleAbs(moved_frame, alpha=rng.uniform(0.4, 1.1))
    yield "rolled 10°, scaled up to 15% and relit", np.asarray(relit_frame, np.uint8)
    yield "turned 20°", warper.rotate_head(yaw_degrees=20 * sign)
    yield "raised 15°", warper.rotate_head(pitch_degrees=15)
    yield "lowered 15°", warper.rotate_head(pitch_degrees=-15)
    yield "lit from one side", painter.add_directional_light(90 + 90 * sign, 0.35)
    yield "lit from above or below", painter.add_directional_light(90 * sign, 0.45)
    yield "eyes closed", warper.close_eyes()
    yield "a fist on the chin", painter.add_fist(0, 0.75)
    yield "a fist on the cheek", painter.add_fist(0.9 * sign, 0)
    yield "mouth open", warper.open_mouth(rng.uniform(0.04, 0.14))


def _is_passed(pipeline: FacePipeline, result: FrameResult, targets: Sequence[Expression]) -> bool:
    """Whether `result` passes some level for any of `targets`."""
    if result.scores is None or result.gains is None:
        return False
    return any(
        get_passed_level(
            target,
            float(result.scores[target.class_index]),
            float(result.gains[target.class_index]),
            pipeline.scorer.name,
        )
        for target in targets
    )


def _create_false_pass_metric(name: str, passes: Sequence[bool]) -> Metric:
    return Metric(name, estimate_fraction(passes), ".1%", "under 5%", "lower")
