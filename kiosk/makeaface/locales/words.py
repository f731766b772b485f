"""Splits text that a person typed into comparable words."""

import re
import unicodedata


def split_words(text: str) -> list[str]:
    """Return the runs of letters and digits in `text`, in lower case and without accents."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return re.findall(r"[^\W_]+", "".join(c for c in decomposed if not unicodedata.combining(c)))
