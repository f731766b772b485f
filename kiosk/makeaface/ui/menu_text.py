"""Formatting of the staff menu's `Text` values."""

import datetime

from makeaface.domain.pupils import Pupil
from makeaface.game.text import Text
from makeaface.locales import Translator
from makeaface.locales.picture_codes import format_picture_code


def format_text(translator: Translator, text: Text) -> str:
    """Translate `text`. A date also fills `{weekday}`, `{day}`, `{month}` and `{year}`."""
    values = {name: _format_value(translator, value) for name, value in text.values}
    for _, value in text.values:
        if isinstance(value, datetime.date):
            values |= _get_date_fields(translator, value)
    return translator(text.key, **values)


def _format_value(translator: Translator, value: object) -> object:
    match value:
        case Text():
            return format_text(translator, value)
        case datetime.date():
            return translator("date.with_year", **_get_date_fields(translator, value))
        case Pupil():
            return format_picture_code(value.code, translator.language)
        case float():
            return translator.format_number(value)
        case tuple():
            return ", ".join(str(_format_value(translator, item)) for item in value)
    return value


def _get_date_fields(translator: Translator, date: datetime.date) -> dict[str, object]:
    return {
        "weekday": translator("date.weekdays").split()[date.weekday()],
        "day": date.day,
        "month": translator("date.months").split()[date.month - 1],
        "year": date.year,
    }
