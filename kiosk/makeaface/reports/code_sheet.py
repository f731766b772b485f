"""The teacher's sheet of picture codes, with blanks for the names, which are never stored."""

from collections.abc import Sequence

from makeaface.locales import load_translator
from makeaface.locales.picture_codes import translate_picture_code
from makeaface.reports.html import render_page


def render_code_sheet(picture_codes: Sequence[str], language: str) -> str:
    translator = load_translator(language)
    return render_page(
        "code_sheet.html",
        translator,
        title=translator("paper.sheet"),
        subtitle=translator("paper.sheet_line"),
        cards=[(code, translate_picture_code(code, language)) for code in picture_codes],
    )
