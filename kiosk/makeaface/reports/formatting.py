"""Localized dates and counts for the printed pages."""

import datetime

from makeaface.locales import Translator
from makeaface.reports.statistics import DayStatistics


def format_day(day: DayStatistics, translator: Translator, *, has_year: bool = True) -> str:
    date = datetime.date.fromisoformat(day.date)
    return translator.format_date(date, has_year=has_year, is_trusted=day.is_date_trusted)


def get_count_label(name: str, count: int, translator: Translator) -> str:
    """Return the translation of `paper.NAME`, or of `paper.one_NAME` if it exists and fits."""
    singular_label = translator.written.get(f"paper.one_{name}")
    return singular_label if singular_label and count == 1 else translator(f"paper.{name}")
