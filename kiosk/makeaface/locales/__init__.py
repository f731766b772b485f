"""One directory for each language: its texts, its voice clips and `language.toml`."""

import datetime
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

LOCALES_DIRECTORY = Path(__file__).parent
_LANGUAGE_FILE_NAME = "language.toml"
LANGUAGES = tuple(
    sorted(path.parent.name for path in LOCALES_DIRECTORY.glob(f"*/{_LANGUAGE_FILE_NAME}"))
)


class PictureCodeWords(TypedDict):
    format: str
    colors: dict[str, str]
    animals: dict[str, str]


class LanguageInfo(NamedTuple):
    """The content of `language.toml`. The English one explains each key."""

    name: str
    csv_delimiter: str
    csv_encoding: str
    voice: str
    filler_words: str
    empty_cell_words: str
    expression_words: Mapping[str, str]
    column_words: Mapping[str, str]
    picture_codes: Sequence[PictureCodeWords]


@dataclass(frozen=True, eq=False)
class Translator:
    """Maps a key of the form `group.name` to a format string, and formats it when called."""

    language: str
    spoken: Mapping[str, str]  # Each key has a voice clip, voice/KEY.ogg.
    written: Mapping[str, str]

    def __call__(self, key: str, /, **values: object) -> str:
        return (self.spoken.get(key) or self.written[key]).format(**values)

    def format_number(self, value: float) -> str:
        """Format `value` with one decimal."""
        return f"{value:.1f}".replace(".", self("menu.decimal_separator"))

    def format_date(
        self, date: datetime.date, *, has_year: bool = True, is_trusted: bool = True
    ) -> str:
        """Format `date` with a short month, and a trailing question mark if it is not trusted."""
        month = self("date.short_months").split()[date.month - 1]
        key = "date.with_year" if has_year else "date.short"
        return self(key, day=date.day, month=month, year=date.year) + ("" if is_trusted else "?")


@cache
def load_language_info(language: str) -> LanguageInfo:
    path = LOCALES_DIRECTORY / language / _LANGUAGE_FILE_NAME
    return LanguageInfo(**tomllib.loads(path.read_text("utf-8")))


@cache
def load_translator(language: str) -> Translator:
    """Load the texts of `language`, and every language's own name as `language.CODE`."""
    names = {f"language.{code}": load_language_info(code).name for code in LANGUAGES}
    texts: dict[str, dict[str, str]] = {"spoken": {}, "written": names}
    for path in sorted((LOCALES_DIRECTORY / language).glob("*.toml")):
        if path.name != _LANGUAGE_FILE_NAME:
            for kind, groups in tomllib.loads(path.read_text("utf-8")).items():
                for group_name, group in groups.items():
                    texts[kind] |= {f"{group_name}.{name}": text for name, text in group.items()}
    return Translator(language, texts["spoken"], texts["written"])
