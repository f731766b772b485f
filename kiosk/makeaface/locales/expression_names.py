"""The names that people and data sets use for the expressions, in every language."""

import re
import unicodedata

from makeaface.errors import KioskError
from makeaface.locales import LANGUAGES, load_language_info, load_translator
from makeaface.locales.words import split_words
from makeaface_models.expressions import EXPRESSIONS, Expression

EXPRESSIONS_BY_WORD = {
    word: expression
    for language in LANGUAGES
    for expression in EXPRESSIONS
    for text in (
        load_translator(language)(f"word.{expression}"),
        load_language_info(language).expression_words[expression],
    )
    for word in split_words(text)
}
_FILLER_WORDS = {
    word
    for language in LANGUAGES
    for word in split_words(load_language_info(language).filler_words)
}


class UnknownExpressionError(KioskError):
    def __init__(self, word: str) -> None:
        super().__init__(f"{word!r} is not the name of an expression")
        self.word = word


def parse_expressions(text: str) -> tuple[Expression, ...]:
    """Return the expressions that `text` names, in any language and with any separator.

    Raises:
        UnknownExpressionError: For any other word, even "not".
    """
    expressions = []
    for written_word in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text)):
        word = "".join(split_words(written_word))
        if word in EXPRESSIONS_BY_WORD:
            expressions.append(EXPRESSIONS_BY_WORD[word])
        elif word not in _FILLER_WORDS:
            raise UnknownExpressionError(written_word)
    return tuple(dict.fromkeys(expressions))
