"""Read and write CSV files in the dialects that spreadsheets produce."""

import csv
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TextIO

from makeaface.files import SHARED_FILE_MODE, write_atomically
from makeaface.tables import (
    FORMULA_PREFIXES,
    TextTable,
    escape_formula,
    normalize_column_name,
    read_text_table,
)
from makeaface_lab.console import print_notice
from makeaface_lab.datasets.label_aliases import is_other_label, parse_label
from makeaface_lab.errors import DatasetError
from makeaface_models.expressions import EXPRESSIONS, Expression

MISSING_VALUES = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none", "undecided")

_MAX_FILE_BYTES = 200_000_000
_ESCAPE_PATTERN = re.compile(f"^'(?=[{re.escape(''.join(FORMULA_PREFIXES))}])")
_NUMBER_PATTERN = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")


@lru_cache(maxsize=4096)
def _normalize_text(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", cell).split()).rstrip(".")
    return "" if text.lower() in MISSING_VALUES else text


@lru_cache(maxsize=4096)
def _normalize_code(cell: str) -> str:
    integer_match = re.fullmatch(r"0*(\d+)([.,]0+)?", cell)
    return integer_match[1] if integer_match else _normalize_text(cell)


@dataclass(frozen=True)
class CsvRow:
    location: str  # File name and line number, for error messages.
    cells: Mapping[str, str]  # Keyed by normalized column name.
    headers: Mapping[str, str]  # Each normalized column name, as the file spells it.

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def create_error(self, message: str) -> DatasetError:
        return DatasetError(f"{self.location}: {message}")

    def format_headers(self, columns: Iterable[str]) -> str:
        return ", ".join(repr(self.headers[column]) for column in columns)

    def get_text(self, column: str) -> str:
        """Return the cell with normalized Unicode and whitespace, or "" for a missing value."""
        return _normalize_text(self[column])

    def parse_code(self, column: str) -> str:
        """Like `get_text`, and normalize integers: a spreadsheet rewrites 007 as 7 or 7.0."""
        return _normalize_code(self[column])

    def parse_path(self, column: str, directory: Path) -> Path:
        """Return the cell as a normalized path below `directory`, with either kind of slash."""
        if not self[column]:
            raise self.create_error(f"{column} is empty")
        return Path(os.path.normpath(directory / self[column].replace("\\", "/")))

    def parse_number(
        self, column: str, maximum: float = math.inf, text: str | None = None
    ) -> float:
        """Parse the cell, or its substring `text`, with a decimal point or a decimal comma.

        Raises:
            DatasetError: If the text is not a number from 0 to `maximum`.
        """
        text = unicodedata.normalize("NFKC", self[column] if text is None else text)
        if _NUMBER_PATTERN.fullmatch(text):
            value = float(text.replace(",", "."))
            if value <= maximum:
                return value
        valid_range = f"from 0 to {maximum:g}" if maximum < math.inf else "of 0 or more"
        raise self.create_error(f"{column} must be a number {valid_range}, got {text!r}")

    def parse_label(self, column: str) -> tuple[Expression, ...]:
        """Parse a label or a blend. An empty cell or a class outside the seven gives ().

        Raises:
            DatasetError: If the cell is neither, such as a misspelled name or a number.
        """
        text = self.get_text(column)
        expressions = parse_label(text)
        if text and not expressions and not is_other_label(text):
            raise self.create_error(
                f"{column} must be one or two of {', '.join(EXPRESSIONS)}, got {self[column]!r}"
            )
        return expressions


def read_csv(path: Path, key_column: str, aliases: Mapping[str, str] | None = None) -> list[CsvRow]:
    """Read the rows below the first line that has the column `key_column`, with any delimiter.

    Column names are normalized, and then mapped through `aliases`. Every row has every column.
    """

    def map_columns(cells: list[str]) -> list[str]:
        return [(aliases or {}).get(name, name) for name in map(normalize_column_name, cells)]

    def is_header(cells: list[str]) -> bool:
        columns = map_columns(cells)
        return key_column in columns and sum(map(bool, columns)) > 1

    if path.stat().st_size > _MAX_FILE_BYTES:
        raise DatasetError(f"{path} is larger than {_MAX_FILE_BYTES // 10**6} MB")
    try:
        table = read_text_table(path, is_header)
    except csv.Error as error:
        raise DatasetError(f'{path} cannot be read: save it as "CSV UTF-8" ({error})') from error
    if not table:
        raise DatasetError(
            f"{path} has no header line with a column {key_column!r} and at least one other, "
            'or is not text: save a workbook as "CSV UTF-8"'
        )
    return _parse_rows(path, table, map_columns(table.header))


def _parse_rows(path: Path, table: TextTable, columns: list[str]) -> list[CsvRow]:
    if duplicates := [column for column in columns if column and columns.count(column) > 1]:
        raise DatasetError(f"{path} has two columns that both mean {duplicates[0]!r}: rename one")
    delimiter, _, header, rows = table
    records = []
    for line_number, cells in rows:
        location = f"{path}, line {line_number}"
        texts = [_ESCAPE_PATTERN.sub("", cell.strip()) for cell in cells]
        if any(texts[len(columns) :]):
            raise DatasetError(
                f"{location}: more cells than columns; quote any cell that contains {delimiter!r}"
            )
        if any(texts) and cells != header:
            records.append((location, texts + [""] * (len(columns) - len(texts))))
    indices = {  # A column without a header is kept only if it has content.
        column or f"unnamed column {index + 1}": index
        for index, column in enumerate(columns)
        if column or any(texts[index] for _, texts in records)
    }
    headers = {column: header[index].strip() or column for column, index in indices.items()}
    return [
        CsvRow(location, {column: texts[index] for column, index in indices.items()}, headers)
        for location, texts in records
    ]


def report_unused_columns(
    path: Path, rows: Sequence[CsvRow], columns: Iterable[str], explanation: str
) -> None:
    if names := rows[0].format_headers(columns):
        print_notice(f"{path}: columns {explanation}: {names}")


def write_csv_rows(
    file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]], newline: str
) -> None:
    """Text that a spreadsheet would evaluate gets a leading `'`, which `read_csv` removes."""
    writer = csv.writer(file, lineterminator=newline)
    for row in chain([header], rows):
        writer.writerow(escape_formula(cell) if isinstance(cell, str) else cell for cell in row)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Replace `path` atomically."""
    with (
        write_atomically(path, mode=SHARED_FILE_MODE) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        write_csv_rows(file, header, rows, "\r\n")
