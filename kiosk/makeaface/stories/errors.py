"""The error that skips one file or spreadsheet row of an import."""

from makeaface.domain.drives import ImportProblem, ImportProblemKind
from makeaface.errors import KioskError

_MAX_DISPLAYED_LENGTH = 40


class ImportItemError(KioskError):
    def __init__(self, kind: ImportProblemKind, value: object = "") -> None:
        super().__init__(f"{kind}: {value}")
        self._kind = kind
        self._value = value
        self.file_name: str | None = None  # A media file, if the row itself is valid.

    def to_problem(self, file_name: str, row_number: int | None = None) -> ImportProblem:
        """`file_name` applies unless the error names a file of its own."""
        name = _shorten_text(self.file_name or file_name)
        return ImportProblem(self._kind, name, row_number, _shorten_text(str(self._value)))


def normalize_whitespace(text: str) -> str:
    """Collapse whitespace, and drop the control and invisible characters that no font can draw."""
    return " ".join("".join(c for c in text if c.isprintable() or c.isspace()).split())


def _shorten_text(text: str) -> str:
    """Keep the end, which has a file name's suffix."""
    text = normalize_whitespace(text)
    half = _MAX_DISPLAYED_LENGTH // 2
    return text if len(text) <= _MAX_DISPLAYED_LENGTH else f"{text[:half]}…{text[-half:]}"
