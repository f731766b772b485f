import pytest
from hypothesis import given
from hypothesis import strategies as st

from makeaface.domain.pupils import PICTURE_CODES
from makeaface.errors import KioskError
from makeaface.locales import LANGUAGES
from makeaface.locales.picture_codes import parse_picture_code, translate_picture_code


def test_picture_codes_first_twelve_differ_by_animal():
    assert len(set(PICTURE_CODES)) == 72
    assert len({code.split()[1] for code in PICTURE_CODES[:12]}) == 12


@pytest.mark.parametrize(
    ("code", "expected"), [("green fox", "renard vert"), ("green frog", "grenouille verte")]
)
def test_translate_picture_code_color_agrees_with_animal(code, expected):
    assert translate_picture_code(code, "fr") == expected


@given(
    st.sampled_from(PICTURE_CODES),
    st.sampled_from(LANGUAGES),
    st.sampled_from(["", " ", "-", "_", ", ", "\u00a0"]),
    st.sampled_from([str.upper, str.title, str.lower]),
)
def test_parse_picture_code_accepts_any_spelling(code, language, separator, convert_case):
    text = convert_case(translate_picture_code(code, language)).replace(" ", separator)
    assert parse_picture_code(f" {text} ") == (code, "")


@pytest.mark.parametrize("text", ["", "fox", "pink fox", "'; DROP TABLE pupils", "x" * 1000])
def test_parse_picture_code_rejects_other_text(text):
    with pytest.raises(KioskError, match="not a picture code"):
        parse_picture_code(text)
