import datetime
import re
import string

import pytest

from makeaface.domain.records import UNSEEN_OUTCOMES
from makeaface.domain.stories import STORIES
from makeaface.game.activities.rules import ACTIVITIES
from makeaface.game.text import Text
from makeaface.locales import LANGUAGES, load_translator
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
    return " ".join([*translator.spoken.values(), *translator.written.values()])


def test_translations_each_language_has_english_keys_and_placeholders(translator):
    assert get_placeholders(translator.spoken) == get_placeholders(ENGLISH.spoken)
    assert get_placeholders(translator.written) == get_placeholders(ENGLISH.written)


def test_translations_each_language_avoids_forbidden_phrases(translator):
    assert not re.search(FORBIDDEN_PATTERN, join_translations(translator), re.IGNORECASE)


@pytest.mark.parametrize("is_bold", [True, False])
def test_font_each_language_has_all_glyphs(translator, is_bold):
    assert None not in load_font(20, is_bold).metrics(join_translations(translator))


def test_translations_split_by_screens_contain_separators(translator):
    assert len(translator("date.months").split()) == 12
    assert len(translator("date.weekdays").split()) == 7
    assert ". " in translator("pause.closing")
    assert "!" in translator("finished.thanks")  # The summary screen's heading ends there.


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
