"""Parse labels and task names, in cells and file names. The words are those of the kiosk."""

import difflib
import re
from functools import lru_cache

from makeaface.locales.expression_names import (
    EXPRESSIONS_BY_WORD,
    UnknownExpressionError,
    parse_expressions,
)
from makeaface.locales.words import split_words
from makeaface_models.expressions import Expression

_TASK_ALIASES = {"on request": "request", "imitation": "imitate"}
_CONTEMPT_TOKENS = frozenset({"contempt", "contemptuous"})
_MIN_TYPO_SIMILARITY = 0.75


def _tokenize_text(text: str) -> list[str]:
    """Split `text` into comparable words, also at digits and at camelCase boundaries."""
    return split_words(re.sub(r"\d+|(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])", " ", text))


def find_expressions(text: str) -> tuple[Expression, ...]:
    """Return the expressions that `text` mentions, in order: two for `S4_fear-surprise_1`."""
    return parse_label(
        " ".join(word for word in _tokenize_text(text) if word in EXPRESSIONS_BY_WORD)
    )


@lru_cache(maxsize=1024)
def parse_label(text: str) -> tuple[Expression, ...]:
    """Like `find_expressions`, but return () if `text` has any other word, as in "not happy"."""
    try:
        return parse_expressions(" ".join(_tokenize_text(text)))
    except UnknownExpressionError:
        return ()


def has_contempt_token(text: str) -> bool:
    return not _CONTEMPT_TOKENS.isdisjoint(_tokenize_text(text))


@lru_cache(maxsize=1024)
def is_other_label(text: str) -> bool:
    """Whether `text` names a class outside the seven, such as "contempt" or "bored".

    Numbers, and text that contains or resembles an expression name ("not sad", "hapy"), are not.
    """
    tokens = _tokenize_text(text)
    return has_contempt_token(text) or (
        any(len(token) > 2 for token in tokens)
        and not any(
            difflib.get_close_matches(token, EXPRESSIONS_BY_WORD, 1, _MIN_TYPO_SIMILARITY)
            for token in tokens
        )
    )


def normalize_task_name(text: str) -> str:
    name = re.sub(r"[\s_-]+", " ", text.lower())
    return _TASK_ALIASES.get(name, name)
