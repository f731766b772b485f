"""Reads the rows of a stories spreadsheet: Excel, OpenDocument or delimited text."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import python_calamine

from makeaface.domain.drives import ImportProblemKind
from makeaface.locales import LANGUAGES, load_language_info
from makeaface.locales.expression_names import (
    UnknownExpressionError,
    parse_expressions,
)
from makeaface.locales.words import split_words
from makeaface.stories.errors import ImportItemError, normalize_whitespace
from makeaface.tables import (
    MAX_TITLE_ROW_COUNT,
    TEXT_TABLE_SUFFIXES,
    normalize_column_name,
    read_text_table,
)
from makeaface_models.expressions import Expression

MAX_SENTENCE_LENGTH = 200
_LANGUAGE_INFOS = [load_language_info(language) for language in LANGUAGES]
_MAX_TEXT_MEGABYTES = 1
_MAX_CELL_COUNT = 10**6
_MAX_HEADING_WORD_COUNT = 6
# In order of precedence: "Story picture" is the image, and "Picture of the face" too.
# "story" is the sentence, unless another column is.
_COLUMN_WORDS = {
    column: {word for info in _LANGUAGE_INFOS for word in split_words(info.column_words[column])}
    for column in ("recording", "image", "expressions", "sentence", "story")
}
_EMOJI_PATTERN = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]")
_EMPTY_MARKERS = {"-", "–", "—"} | {
    word for info in _LANGUAGE_INFOS for word in info.empty_cell_words.lower().split()
}


@dataclass(frozen=True)
class StoryRow:
    number: int  # From 1, as a spreadsheet application displays it.
    sentence: str
    expressions: str
    image: str
    recording: str
    has_extra_cells: bool  # In delimited text, an unquoted delimiter has shifted the cells.


def read_story_rows(path: Path) -> list[StoryRow]:
    """Return the non-empty rows below the header of each sheet. Raises ImportItemError."""
    is_text = path.suffix.lower() in TEXT_TABLE_SUFFIXES
    try:
        sheets = [_read_text_table(path)] if is_text else _read_workbook(path)
    except (csv.Error, python_calamine.CalamineError) as error:
        raise ImportItemError(ImportProblemKind.INVALID_SPREADSHEET) from error
    headers = [(sheet, _find_header_index(sheet)) for sheet in sheets]
    if all(index is None for _, index in headers):
        raise ImportItemError(ImportProblemKind.NO_HEADER)
    return [
        row
        for sheet, index in headers
        if index is not None
        for row in _generate_rows(sheet, index, is_text)
    ]


def parse_sentence(text: str) -> str:
    """Drop emoji, which the screen's font would draw as boxes."""
    text = normalize_whitespace(_EMOJI_PATTERN.sub("", text))
    if not text:
        raise ImportItemError(ImportProblemKind.NO_SENTENCE)
    if len(text) > MAX_SENTENCE_LENGTH:
        raise ImportItemError(ImportProblemKind.SENTENCE_TOO_LONG, MAX_SENTENCE_LENGTH)
    return text


def parse_story_expressions(text: str) -> tuple[Expression, ...]:
    try:
        expressions = parse_expressions(text)
    except UnknownExpressionError as error:
        raise ImportItemError(ImportProblemKind.UNKNOWN_EXPRESSION, error.word) from error
    if not expressions:
        raise ImportItemError(ImportProblemKind.NO_EXPRESSION)
    return expressions


def _read_text_table(path: Path) -> list[list[str]]:
    if path.stat().st_size > _MAX_TEXT_MEGABYTES * 10**6:
        raise ImportItemError(ImportProblemKind.FILE_TOO_LARGE, _MAX_TEXT_MEGABYTES)
    table = read_text_table(path, _is_header)
    if not table:
        return []
    title_rows: list[list[str]] = [[]] * table.header_index
    return [*title_rows, table.header, *(cells for _, cells in table.rows)]


def _read_workbook(path: Path) -> list[list[list[str]]]:
    with python_calamine.CalamineWorkbook.from_path(path) as workbook:
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in workbook.sheet_names
        ]
        if sum(sheet.total_height * sheet.total_width for sheet in sheets) > _MAX_CELL_COUNT:
            raise ImportItemError(ImportProblemKind.TOO_MANY_CELLS)
        return [
            [list(map(_format_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
            for sheet in sheets
        ]


def _format_cell(value: object) -> str:
    """A workbook stores the file name 12 as 12.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _find_header_index(sheet: Sequence[list[str]]) -> int | None:
    rows = sheet[:MAX_TITLE_ROW_COUNT]
    return next((index for index, cells in enumerate(rows) if _is_header(cells)), None)


def _is_header(cells: list[str]) -> bool:
    return {"sentence", "expressions", "image"} <= set(_identify_columns(cells))


def _identify_columns(cells: list[str]) -> list[str]:
    columns = list(map(_identify_column, cells))
    story_column = "" if "sentence" in columns else "sentence"
    return [story_column if column == "story" else column for column in columns]


def _identify_column(heading: str) -> str:
    words = split_words(normalize_column_name(re.sub(r"\(.*\)", " ", heading)))
    stems = {word.rstrip("0123456789").removesuffix("s") for word in words} | set(words)
    if len(words) <= _MAX_HEADING_WORD_COUNT:
        for column, column_words in _COLUMN_WORDS.items():
            if not stems.isdisjoint(column_words):
                return column
    return ""


def _generate_rows(
    sheet: Sequence[list[str]], header_index: int, is_text: bool
) -> Iterator[StoryRow]:
    header = sheet[header_index]
    columns = _identify_columns(header)
    for index, column in enumerate(columns):  # "Face 1" and "Face 2" are merged.
        if column not in ("", "expressions") and column in columns[:index]:
            raise ImportItemError(ImportProblemKind.DUPLICATE_COLUMN, header[index])
    for number, cells in enumerate(sheet[header_index + 1 :], header_index + 2):
        texts = [normalize_whitespace(unicodedata.normalize("NFC", cell)) for cell in cells]
        values = [
            " ".join(
                text
                for column, text in zip(columns, texts, strict=False)
                if column == name and text and text.lower() not in _EMPTY_MARKERS
            )
            for name in ("sentence", "expressions", "image", "recording")
        ]
        if any(values) and cells != header:
            sentence, expressions, image, recording = values
            has_extra_cells = is_text and any(texts[len(columns) :])
            yield StoryRow(number, sentence, expressions, image, recording, has_extra_cells)
