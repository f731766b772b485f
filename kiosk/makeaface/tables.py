"""Tables as spreadsheets save them: any delimiter, title rows, and any spelling of a header."""

import csv
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

TEXT_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")  # A spreadsheet evaluates such a cell.
MAX_TITLE_ROW_COUNT = 20
_DELIMITERS = ",;\t|"


class CsvHeader(NamedTuple):
    line_index: int
    delimiter: str
    cells: list[str]


def normalize_column_name(header: str) -> str:
    """Convert `Child_ID`, `childId`, `child.id` and `child-id` to `child id`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return re.sub(r"[\s_.:-]+", " ", spaced).strip().lower()


def find_csv_header(
    lines: Sequence[str], is_header: Callable[[list[str]], bool]
) -> CsvHeader | None:
    """Return the first line whose cells, split at some delimiter, satisfy `is_header`."""
    for line_index, line in enumerate(lines[:MAX_TITLE_ROW_COUNT]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if is_header(cells):
                return CsvHeader(line_index, delimiter, cells)
    return None
