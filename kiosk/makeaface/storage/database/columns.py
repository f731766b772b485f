"""The record field that each column holds. Insert, load, validation and export read this."""

from dataclasses import fields
from typing import Any, NamedTuple, get_args

from makeaface.domain.records import AttemptRecord, RecognitionAnswer


class Column(NamedTuple):
    field_name: str
    value_type: Any  # From the field's annotation.
    is_nullable: bool


def _describe_columns(record_type: Any, **field_names: str) -> dict[str, Column]:
    types = {field.name: get_args(field.type) or (field.type,) for field in fields(record_type)}
    return {
        column: Column(name, types[name][0], is_nullable=len(types[name]) > 1)
        for column, name in field_names.items()
    }


# By column name, in the order of the export. Both are released formats: only append.
ATTEMPT_COLUMNS = _describe_columns(
    AttemptRecord,
    task="task",
    target="target",
    place="cue_number",
    attempt="attempt_number",
    level="level",
    avatar="avatar",
    modality="modality",
    outcome="outcome",
    score="score",
    corrected="is_baseline_corrected",
    not_at_rest="is_baseline_rejected",
    counts="is_accepted",
    scorer="scorer",
    model="model",
    try_undone="is_undone",
    prompt_level="prompt_level",
    baseline_gain="baseline_gain",
    pass_threshold="pass_threshold",
    passed="is_passed",
    rejected="is_rejected",
)
ANSWER_COLUMNS = _describe_columns(
    RecognitionAnswer,
    question="question_number",
    question_type="question_type",
    target="target",
    distractor="distractor",
    answer="answer",
    level="level",
    avatar="avatar",
)
ROUND_COLUMNS = _describe_columns(
    AttemptRecord,
    id="round_id",
    pupil="pupil_id",
    kiosk="kiosk_id",
    date="date",
    date_trusted="is_date_trusted",
    activity="activity",
    seed="seed",
)
