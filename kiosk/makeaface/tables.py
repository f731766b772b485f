"""Tables as spreadsheets save them: any encoding, delimiter, title rows or header spelling."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from makeaface.locales import LANGUAGES, load_language_info

TEXT_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")  # A spreadsheet evaluates such a cell.
MAX_TITLE_ROW_COUNT = 20
_DELIMITERS = ",;\t|"


class TextTable(NamedTuple):
    delimiter: str
    header_index: int  # The number of lines above the header.
    header: list[str]
    rows: list[tuple[int, list[str]]]  # Each row below the header, with its last line's number.


def escape_formula(text: str) -> str:
    """Add a leading apostrophe if a spreadsheet would evaluate `text`."""
    return f"'{text}" if text.startswith(FORMULA_PREFIXES) else text


def normalize_column_name(header: str) -> str:
    """Convert `Child_ID`, `childId`, `child.id` and `child-id` to `child id`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return re.sub(r"[\s_.:-]+", " ", spaced).strip().lower()


def read_text_table(path: Path, is_header: Callable[[list[str]], bool]) -> TextTable | None:
    """Read from the first line whose cells, split at some delimiter, satisfy `is_header`.

    Returns None if there is no such line. Raises csv.Error if the text is malformed.
    """
    lines = list(io.StringIO(_decode_text(path.read_bytes()), newline=None))
    for index, line in enumerate(lines[:MAX_TITLE_ROW_COUNT]):
        for delimiter in _DELIMITERS:
            if is_header(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])):
                reader = csv.reader(lines[index:], delimiter=delimiter, skipinitialspace=True)
                header = next(reader)
                rows = [(index + reader.line_num, cells) for cells in reader]
                return TextTable(delimiter, index, header, rows)
    return None


def _decode_text(content: bytes) -> str:
    """Valid UTF-8 bypasses the detection, which takes some of it, such as "€1", for cp1252."""
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    import charset_normalizer  # Deferred: every export imports this module.

    encodings = ["utf_16", *sorted({load_language_info(name).csv_encoding for name in LANGUAGES})]
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1).best()
    return str(match or "")
