"""Parse the names that people and data sets use for expressions and tasks."""

import difflib
import re
from functools import lru_cache

from makeaface.locales.expression_names import EXPRESSION_ALIASES
from makeaface_models.expressions import Expression

_TASK_ALIASES = {"on request": "request", "imitation": "imitate"}
_CONTEMPT_TOKENS = frozenset({"contempt", "contemptuous"})
_MIN_TYPO_SIMILARITY = 0.75


def _tokenize_text(text: str) -> list[str]:
    """Split `text` into lowercase alphabetic tokens, also at camelCase boundaries."""
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())


def find_expressions(text: str) -> tuple[Expression, ...]:
    """Return the expressions that `text` mentions, in order: two for `S4_fear-surprise_1`."""
    tokens = _tokenize_text(text)
    return tuple(
        dict.fromkeys(EXPRESSION_ALIASES[token] for token in tokens if token in EXPRESSION_ALIASES)
    )


@lru_cache(maxsize=1024)
def parse_expressions(text: str) -> tuple[Expression, ...]:
    """Like `find_expressions`, but return () if `text` has any other token, as in "not happy"."""
    is_label = all(token in EXPRESSION_ALIASES or token == "and" for token in _tokenize_text(text))
    return find_expressions(text) if is_label else ()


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
            difflib.get_close_matches(token, EXPRESSION_ALIASES, 1, _MIN_TYPO_SIMILARITY)
            for token in tokens
        )
    )


def normalize_task_name(text: str) -> str:
    name = re.sub(r"[\s_-]+", " ", text.lower())
    return _TASK_ALIASES.get(name, name)
