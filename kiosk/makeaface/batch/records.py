"""The output schema: a nested record for JSON, and its flat form for CSV and the Python API."""

from collections.abc import Iterable
from typing import Any

from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.landmarks import LANDMARK_COUNT, FaceMeasurements, measure_face
from makeaface_models.scorers.base import Scorer
from makeaface_models.scoring.levels import get_passed_level
from makeaface_models.types import FaceLocation, FrameResult, Scores

Record = dict[str, Any]  # Nested. A key is absent where it has no value.
Row = dict[str, Any]  # Flat. Every row of a run has the same keys, with None for no value.

EXPRESSION_NAMES = tuple(map(str, EXPRESSIONS))
_BOX_KEYS = ("left", "top", "width", "height")
_POSE_KEYS = ("yaw", "pitch", "roll")
# In the order of FaceMeasurements. Listed here because they are an output format.
_MEASUREMENT_KEYS = (
    *("lip_corners", "mouth_width", "mouth_open", "upper_lip"),
    *("lids", "brows", "inner_brows", "brow_gap"),
)
assert len(_MEASUREMENT_KEYS) == len(FaceMeasurements._fields)
# The columns that each nested key becomes, in the order of its values.
_COLUMNS_BY_GROUP = {
    "scores": EXPRESSION_NAMES,
    "baseline_gain": tuple(f"baseline_gain_{name}" for name in EXPRESSION_NAMES),
    "level_passed": tuple(f"level_passed_{name}" for name in EXPRESSION_NAMES),
    "box": tuple(f"box_{key}" for key in _BOX_KEYS),
    "pose": _POSE_KEYS,
    "measurements": _MEASUREMENT_KEYS,
}
LANDMARK_COLUMNS = tuple(f"{axis}_{index}" for index in range(LANDMARK_COUNT) for axis in "xy")


def build_record(
    result: FrameResult, scorer: Scorer, *, has_landmarks: bool, pixel_scale: float = 1.0
) -> Record:
    """Describe `result`. `pixel_scale` converts its coordinates to those of the original image."""
    record: Record = {"status": str(result.status)}
    if result.scores is not None and result.uncorrected_scores is not None:
        record["scores"] = _label_values(result.uncorrected_scores, scorer)
        if result.gains is not None:
            record["baseline_gain"] = _label_values(result.gains, scorer)
            record["level_passed"] = _get_passed_levels(result.scores, result.gains, scorer)
    if result.location:
        record |= _describe_location(result.location, has_landmarks, pixel_scale)
    return record


def list_columns(
    leading_columns: Iterable[str], *, has_baseline: bool, has_landmarks: bool
) -> tuple[str, ...]:
    """Return the keys of every row of a run, in order."""
    omitted_groups = () if has_baseline else ("baseline_gain", "level_passed")
    columns = [*leading_columns, "status"]
    for group, group_columns in _COLUMNS_BY_GROUP.items():
        if group not in omitted_groups:
            columns += group_columns
    return (*columns, *(LANDMARK_COLUMNS if has_landmarks else ()))


def flatten_record(record: Record, columns: Iterable[str]) -> Row:
    row: Row = dict.fromkeys(columns)
    for key, value in record.items():
        if key in _COLUMNS_BY_GROUP:
            row.update(zip(_COLUMNS_BY_GROUP[key], value.values(), strict=True))
        elif key == "landmarks":
            coordinates = (coordinate for point in value for coordinate in point)
            row.update(zip(LANDMARK_COLUMNS, coordinates, strict=True))
        else:
            row[key] = value
    return row


def _label_values(values: Scores, scorer: Scorer) -> dict[str, float | None]:
    """Key `values` by expression, with None for an expression that `scorer` never learned."""
    return {
        name: round(value, 2) if name in scorer.expressions else None
        for name, value in zip(EXPRESSION_NAMES, values.tolist(), strict=True)
    }


def _get_passed_levels(scores: Scores, gains: Scores, scorer: Scorer) -> dict[str, str | None]:
    levels: dict[str, str | None] = dict.fromkeys(EXPRESSION_NAMES)
    for expression in scorer.expressions:
        score, gain = (float(values[expression.class_index]) for values in (scores, gains))
        if level := get_passed_level(expression, score, gain, scorer.name):
            levels[expression] = str(level)
    return levels


def _describe_location(location: FaceLocation, has_landmarks: bool, pixel_scale: float) -> Record:
    box = [value * pixel_scale for value in location.box]
    record: Record = {"box": _round_values(_BOX_KEYS, box, 1)}
    if pose := location.pose:
        record["pose"] = _round_values(_POSE_KEYS, (pose.yaw, pose.pitch, pose.roll), 1)
    if (landmarks := location.landmarks) is not None:
        record["measurements"] = _round_values(_MEASUREMENT_KEYS, measure_face(landmarks), 4)
        if has_landmarks:
            record["landmarks"] = (landmarks.astype(float) * pixel_scale).round(2).tolist()
    return record


def _round_values(keys: Iterable[str], values: Iterable[float], digits: int) -> dict[str, float]:
    return {key: round(float(value), digits) for key, value in zip(keys, values, strict=True)}
