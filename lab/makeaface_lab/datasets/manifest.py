"""Read a study's manifest: one row per file, or one row per file and rater."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from makeaface_lab.console import print_notice
from makeaface_lab.datasets.columns import COLUMN_ALIASES, ManifestColumns, resolve_columns
from makeaface_lab.datasets.csv_io import MISSING_VALUES, CsvRow, read_csv, report_unused_columns
from makeaface_lab.datasets.label_aliases import normalize_task_name
from makeaface_lab.datasets.sample import SPLITS, Sample, Split, compute_vote_fractions
from makeaface_lab.errors import DatasetError
from makeaface_lab.metrics import ScoreMatrix
from makeaface_models.expressions import EXPRESSIONS, Expression

MANIFEST_FILE_NAME = "manifest.csv"
# The columns that `lab label` and `lab segment` write.
_COMMON_HEADER = ("file", "subject", "site", "expression", "task", "prompt")
FRAME_MANIFEST_HEADER = (*_COMMON_HEADER, "time", "modality", "activity")
CLIP_MANIFEST_HEADER = (
    *_COMMON_HEADER,
    "stimulus",
    "start",
    "onset",
    "peak",
    "modality",
    "activity",
)

_SPLIT_ALIASES: dict[str, Split] = {
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
    "testing": "test",
    "holdout": "test",
    **{split: split for split in SPLITS},
}


def read_manifest(path: Path) -> list[Sample]:
    """Read the samples, whose paths are relative to `path`. Unlabeled rows are kept for rating."""
    rows = read_csv(path, "file", COLUMN_ALIASES)
    if not rows:
        raise DatasetError(f"{path} lists no files")
    if "expression" not in rows[0].cells:
        raise DatasetError(f"{path} has no column 'expression'")
    columns = resolve_columns(path, rows)
    _report_columns(path, rows, columns)
    rows_by_file = _group_rows_by_file(rows, path.parent.resolve(), columns)
    samples = [
        _merge_samples([_parse_sample(row, media_path, columns) for row in file_rows], file_rows)
        for media_path, file_rows in rows_by_file.items()
    ]
    _validate_subjects(samples, [file_rows[0] for file_rows in rows_by_file.values()])
    return samples


def _report_columns(path: Path, rows: Sequence[CsvRow], columns: ManifestColumns) -> None:
    is_numbered = all(re.fullmatch(r"ratings? ?\d*", name) for name in columns.ratings)
    if not is_numbered and columns.ratings != ("quality",):
        print_notice(f"{path}: quality is the mean of {rows[0].format_headers(columns.ratings)}")
    if tuple(rows[0].cells) not in (FRAME_MANIFEST_HEADER, CLIP_MANIFEST_HEADER):
        report_unused_columns(path, rows, columns.unused, "used only by --by and --fold-by")


def _group_rows_by_file(
    rows: Sequence[CsvRow], directory: Path, columns: ManifestColumns
) -> dict[Path, list[CsvRow]]:
    rows_by_file: dict[Path, list[CsvRow]] = defaultdict(list)
    for row in rows:
        media_path = row.parse_path("file", directory)
        if not media_path.is_file():
            raise row.create_error(f"there is no file {row['file']!r} in {directory}")
        raters = [other.parse_code(columns.rater).casefold() for other in rows_by_file[media_path]]
        if row.parse_code(columns.rater).casefold() in raters:
            raise row.create_error(
                f"{row['file']} is listed twice; give each file one row, or one per 'rater'"
            )
        rows_by_file[media_path].append(row)
    return rows_by_file


def _parse_sample(row: CsvRow, media_path: Path, columns: ManifestColumns) -> Sample:
    labels = row.parse_label("expression")
    other_label = "" if labels else row.get_text("expression").casefold()
    targets = row.parse_label("prompt")
    split = _parse_split(row, columns.split) if columns.split else "train"
    return Sample(
        media_path,
        compute_vote_fractions(labels),
        subject=row.parse_code(columns.subject),
        site=row.get_text("site").casefold(),
        task=normalize_task_name(row.get_text("task")),
        quality=None if other_label else _parse_quality(row, columns.ratings, labels or targets),
        target=targets[0] if len(targets) == 1 else None,
        peak_seconds=row.parse_number("peak") if row.get_text("peak") else None,
        split=split,
        split_source="manifest" if columns.split else "subject",
        other_label=other_label,
        attributes={name: row.parse_code(name).casefold() for name in row.cells},
    )


def _parse_split(row: CsvRow, column: str) -> Split:
    if split := _SPLIT_ALIASES.get(row.get_text(column).lower()):
        return split
    raise row.create_error(f"{column} must be train, validation or test, got {row[column]!r}")


def _merge_samples(samples: Sequence[Sample], rows: Sequence[CsvRow]) -> Sample:
    """Combine the raters' rows for one file: labels become votes, and qualities are averaged."""
    first = samples[0]
    if len(samples) == 1:
        return first
    for sample, row in zip(samples, rows, strict=True):
        for column in ("subject", "site", "task", "prompt", "split"):
            if sample.get_attribute(column) != first.get_attribute(column):
                raise row.create_error(f"{column} differs from an earlier row of {row['file']}")
    votes = [sample.votes for sample in samples if sample.votes.any() or sample.other_label]
    qualities = [sample.quality for sample in samples if sample.quality is not None]
    return replace(
        first,
        votes=np.mean(votes, 0, np.float32) if votes else first.votes,
        quality=np.mean(qualities, 0, np.float32) if qualities else None,
        attributes={
            name: value
            for name, value in first.attributes.items()
            if all(sample.attributes[name] == value for sample in samples)
        },
    )


def _validate_subjects(samples: Sequence[Sample], rows: Sequence[CsvRow]) -> None:
    """Refuse a manifest that could put one subject in both the train and the test split."""
    has_subjects = any(sample.subject for sample in samples)
    splits: dict[str, Split] = {}
    for sample, row in zip(samples, rows, strict=True):
        if has_subjects and not sample.subject:
            raise row.create_error(
                "no subject; without one, a child could be in both the train and the test split"
            )
        if (split := splits.setdefault(sample.group_key, sample.split)) != sample.split:
            raise row.create_error(
                f"subject {sample.subject} is in the splits {split} and {sample.split}; "
                "keep each subject in one split"
            )


def _parse_quality(
    row: CsvRow, columns: Sequence[str], expressions: tuple[Expression, ...]
) -> ScoreMatrix | None:
    """Return the mean rating for `expressions` and, as in JEMImE, 0 for the other expressions."""
    ratings = [
        row.parse_number(column, 10, text)
        for column in columns
        for text in _split_ratings(row, column)
        if text.lower() not in MISSING_VALUES
    ]
    if not ratings:
        return None
    if not expressions:
        raise row.create_error("the row has ratings but no expression or prompt")
    mean_rating = sum(ratings) / len(ratings)
    return np.array([mean_rating * (item in expressions) for item in EXPRESSIONS], np.float32)


def _split_ratings(row: CsvRow, column: str) -> list[str]:
    cell = row[column].strip("[]()")
    if cell.isdigit():
        return [cell]
    if re.fullmatch(r"\d+,\d+", cell):
        if column.startswith("ratings"):
            raise row.create_error(
                f"ratings {cell!r} could be one rating or two: "
                f"write {cell.replace(',', '.')} or {cell.replace(',', ';')}"
            )
        return [cell]
    texts = re.split(r",?\s+|\s*[;|]\s*", re.sub(r"\s*([;|])\s*", r"\1", cell))
    return texts if len(texts) > 1 else cell.split(",")


def validate_replaceable_manifest(path: Path) -> None:
    """Raise DatasetError unless `path` is absent, or is a manifest from `lab label`."""
    rows = read_csv(path, "file") if path.exists() else []
    if rows and not {*_COMMON_HEADER, "time"} <= set(rows[0].cells) <= set(FRAME_MANIFEST_HEADER):
        raise DatasetError(
            f"{path} has other columns, which would be lost: choose another directory"
        )
