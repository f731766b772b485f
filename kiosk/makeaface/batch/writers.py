"""Writes records as a table, JSON Lines or CSV."""

import csv
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from makeaface.batch.inputs import is_video
from makeaface.batch.records import EXPRESSION_NAMES, Record, Row
from makeaface.tables import FORMULA_PREFIXES

_COLUMN_WIDTHS = [max(len(name), 4) for name in EXPRESSION_NAMES]
_TABLE_HEADER = " ".join([*map(str.rjust, EXPRESSION_NAMES, _COLUMN_WIDTHS), " file"])


def write_json_lines(records: Iterable[Record], output: TextIO) -> None:
    for record in records:
        output.write(json.dumps(record) + "\n")


def write_csv(rows: Iterable[Row], output: TextIO) -> None:
    """Write `rows`, which all have the same keys, under a header."""
    writer = csv.writer(output, lineterminator="\n")
    for index, row in enumerate(rows):
        if index == 0:
            writer.writerow(row)
        file_name = _get_printable_name(row)
        if file_name.startswith(FORMULA_PREFIXES):  # The same path, but never a formula.
            file_name = f"./{file_name}"
        writer.writerow((row | {"file": file_name}).values())


def write_table(records: Iterable[Record], output: TextIO) -> None:
    for index, record in enumerate(records):
        description = _describe_source(record)
        if is_video(Path(record["file"])):
            description += f" at {record['time']:.2f} s"
        scores = record.get("scores")
        cells = _format_scores(list(scores.values())) if scores else record["status"]
        _write_table_row(output, index, cells, description)


def write_summary_table(rows: Iterable[Row], output: TextIO) -> None:
    """Write the mean scores of each row of `summarize_records`."""
    for index, row in enumerate(rows):
        cells = _format_scores([row[f"mean_{name}"] for name in EXPRESSION_NAMES])
        counts = f"mean of {row['frames_ok']} of {row['frames']} frames"
        _write_table_row(output, index, cells, f"{_describe_source(row)}: {counts}")


def _write_table_row(output: TextIO, row_index: int, cells: str, description: str) -> None:
    if row_index == 0:
        output.write(_TABLE_HEADER + "\n")
    output.write(f"{cells:<{sum(_COLUMN_WIDTHS) + len(_COLUMN_WIDTHS)}} {description}\n")


def _format_scores(scores: Sequence[float | None]) -> str:
    texts = ["-" if score is None else f"{score:.1f}" for score in scores]
    return " ".join(map(str.rjust, texts, _COLUMN_WIDTHS))


def _describe_source(record: Record) -> str:
    track_id = record.get("track_id")
    return _get_printable_name(record) + ("" if track_id is None else f", face {track_id}")


def _get_printable_name(record: Record) -> str:
    return os.fsencode(record["file"]).decode(errors="replace")
