import datetime
import re
import string

import pytest

from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.domain.records import UNSEEN_OUTCOMES
from makeaface.domain.stories import STORIES
from makeaface.game.text import Text
from makeaface.locales import LANGUAGES, load_language_info, load_translator
from makeaface.locales.expression_names import parse_expressions
from makeaface.ui.menu_text import format_text
from makeaface.ui.text import load_font
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.scoring.hints import Hint

ENGLISH = load_translator("en")
# Text must not attribute a feeling to a child, judge the child, or suggest a medical purpose.
FORBIDDEN_PATTERN = (
    r"you look (sad|happy|angry|cross|scared)|you (are|seem) (sad|happy|angry)|feel|wrong|normal"
    r"|therap|diagnos|tu as l’air|tu es (triste|fâché|joyeux)|ressen|faux|raté|thérap"
)


@pytest.fixture(params=LANGUAGES)
def translator(request):
    return load_translator(request.param)


def get_placeholders(templates):
    parse = string.Formatter().parse
    return {key: {name for _, name, _, _ in parse(text) if name} for key, text in templates.items()}


def join_translations(translator):
    """Return the texts of the screens. tests/kiosk/reports checks those of the printed pages."""
    texts = translator.spoken | translator.written
    return " ".join(text for key, text in texts.items() if not key.startswith("paper."))


def test_translations_each_language_has_english_keys_and_placeholders(translator):
    assert get_placeholders(translator.spoken) == get_placeholders(ENGLISH.spoken)
    assert get_placeholders(translator.written) == get_placeholders(ENGLISH.written)


def test_translations_each_language_avoids_forbidden_phrases(translator):
    assert not re.search(FORBIDDEN_PATTERN, join_translations(translator), re.IGNORECASE)


@pytest.mark.parametrize("is_bold", [True, False])
def test_font_each_language_has_all_glyphs(translator, is_bold):
    assert None not in load_font(20, is_bold).metrics(join_translations(translator))


def test_translations_list_every_month_and_weekday(translator):
    assert len(translator("date.months").split()) == 12
    assert len(translator("date.weekdays").split()) == 7
    assert len(translator("date.short_months").split()) == 12


@pytest.mark.parametrize(("group", "name"), [("pause", "closing"), ("finished", "thanks")])
def test_heading_and_text_equal_the_spoken_line(translator, group, name):
    displayed_text = f"{translator(f'{group}.heading')} {translator(f'{group}.text')}"
    assert displayed_text == translator(f"{group}.{name}")


def test_language_names_every_expression_and_spreadsheet_column(translator):
    info, english_info = load_language_info(translator.language), load_language_info("en")
    assert info.column_words.keys() == english_info.column_words.keys()
    for expression in EXPRESSIONS:
        text = f"{translator(f'word.{expression}')} {info.expression_words[expression]}"
        assert parse_expressions(text) == (expression,)


def test_spoken_prompts_cover_all_cues_hints_and_warnings():
    prefixes = ("ask", "girl", "boy")
    expected_keys = {f"{prefix}.{target}" for prefix in prefixes for target in EXPRESSIONS}
    expected_keys |= {f"hint.{hint}" for hint in Hint}
    expected_keys |= {f"framing.{outcome}" for outcome in UNSEEN_OUTCOMES}
    expected_keys |= {f"{group}.{key}" for group in ("story", "outcome") for key in STORIES}
    expected_keys |= {f"{group}.{key}" for group in ("question", "answer") for key in EXPRESSIONS}
    expected_keys |= {f"intro.{name}" for name in ACTIVITIES}
    assert expected_keys <= set(ENGLISH.spoken)


@pytest.mark.parametrize(
    ("language", "expected"), [("en", "Monday 11 January 2027"), ("fr", "lundi 11 janvier 2027")]
)
def test_format_date_each_language_names_weekday_and_month(language, expected):
    assert (
        format_text(load_translator(language), Text("date.full", date=datetime.date(2027, 1, 11)))
        == expected
    )
