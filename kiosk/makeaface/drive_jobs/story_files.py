"""Where the stories and recordings are on a drive, and the example files that show it."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from makeaface.drive_jobs.context import JobContext
from makeaface.drives.drive import OWN_DIRECTORY_NAME, Drive
from makeaface.locales import LANGUAGES, load_language_info, load_translator
from makeaface.locales.words import split_words
from makeaface.tables import TEXT_TABLE_SUFFIXES
from makeaface_models.expressions import EXPRESSIONS

# Apple's format is unreadable, and is listed so that it is named on the screen.
SPREADSHEET_SUFFIXES = (*TEXT_TABLE_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_HIDDEN_PREFIXES = (".", "~$", "$")  # macOS metadata, Office lock files and recycle bins.


def select_files(paths: Iterable[str], directory_key: str) -> list[PurePosixPath]:
    """Return the visible files below a directory whose name has the word `drive_file.KEY`."""
    words = {load_translator(language)(f"drive_file.{directory_key}") for language in LANGUAGES}
    return [
        path
        for path in map(PurePosixPath, paths)
        if not any(part.startswith(_HIDDEN_PREFIXES) for part in path.parts)
        and not words.isdisjoint(split_words(str(path.parent)))
    ]


def save_example_files(drive: Drive, context: JobContext) -> str:
    """Save the list of prompts and, unless there is one, a spreadsheet; return its directory."""
    translate = context.translate_file_text
    translator = load_translator(context.config.language)
    paths = drive.list_files()
    prompts_path = f"{OWN_DIRECTORY_NAME}/{translate('voice')}/{translate('prompts')}.csv"
    if prompts_path not in paths:
        header = (translate("file_name"), translate("prompt_text"))
        _upload_csv(drive, prompts_path, [header, *translator.spoken.items()], translator.language)
    for path in select_files(paths, "stories"):
        if path.suffix.lower() in SPREADSHEET_SUFFIXES and path.parts[0] == OWN_DIRECTORY_NAME:
            return str(path.parent)
    directory = f"{OWN_DIRECTORY_NAME}/{translate('stories')}"
    words = ", ".join(translator(f"word.{expression}") for expression in EXPRESSIONS)
    rows = [
        [translate("example_title")],
        [translate("example_faces", faces=words)],
        [translate("example_row")],
        [],
        [translate(column) for column in ("sentence", "expressions", "image", "recording")],
    ]
    _upload_csv(drive, f"{directory}/{translate('stories')}.csv", rows, translator.language)
    return directory


def _upload_csv(drive: Drive, path: str, rows: Iterable[Sequence[str]], language: str) -> None:
    """Excel needs a byte order mark."""
    text = io.StringIO()
    csv.writer(text, delimiter=load_language_info(language).csv_delimiter).writerows(rows)
    drive.upload_file(path, io.BytesIO(text.getvalue().encode("utf-8-sig")))
