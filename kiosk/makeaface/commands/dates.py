"""The argparse type of a date, as people write it."""

import argparse
import datetime
import re
from contextlib import suppress

from makeaface.locales import LANGUAGES, load_translator
from makeaface.locales.words import split_words

_MIN_MONTH_PREFIX_LENGTH = 3


def parse_date(text: str) -> datetime.date:
    """Accept 2027-03-14, 14/3/2027, 14 March 2027 or 14 mars 2027, but not 3/4/2027."""
    normalized = " ".join(split_words(text[:100]))
    normalized = re.sub(r"^\s*(\d{4})(\d\d)(\d\d)\s*$", r"\1-\2-\3", normalized)
    numbers = re.findall(r"\d+", normalized)
    words = re.findall(rf"[^\W\d]{{{_MIN_MONTH_PREFIX_LENGTH},}}", normalized)
    months = {
        month
        for word in words
        for language in LANGUAGES
        for month, name in enumerate(split_words(load_translator(language)("date.months")), 1)
        if name.startswith(word)
    }
    years = [number for number in numbers if len(number) == 4]
    values = [int(number) for number in numbers if number not in years]
    month_day_pairs = []
    if len(months) == len(values) == 1:
        month_day_pairs = [[*months, *values]]
    elif len(values) == 2 and not words:
        month_day_pairs = [values] if years == numbers[:1] else [values, values[::-1]]
    dates = set()
    for month, day in month_day_pairs if len(years) == 1 else []:
        with suppress(ValueError, OverflowError):
            dates.add(datetime.date(int(years[0]), month, day))
    if len(dates) > 1:
        raise argparse.ArgumentTypeError(
            f"{text!r} is ambiguous: write {' or '.join(sorted(map(str, dates)))}"
        )
    if not dates:
        raise argparse.ArgumentTypeError(f"must be a date such as 2027-03-14, got {text[:60]!r}")
    return dates.pop()
