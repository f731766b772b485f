"""The limits of the rule by which the kiosk accepts a date. docs/privacy.md states the rule."""

import datetime

MAX_EXPECTED_GAP_DAYS = 21  # A guess: longer than any holiday but the summer's.
MAX_UNDATED_START_COUNT = 5
PLAUSIBLE_YEARS = range(2026, 2056)


def is_expected_date(date: datetime.date, last_date: datetime.date | None) -> bool:
    """Return whether `date` is 0 to MAX_EXPECTED_GAP_DAYS days after `last_date`."""
    return last_date is not None and 0 <= (date - last_date).days <= MAX_EXPECTED_GAP_DAYS


def parse_stored_date(text: str | None) -> datetime.date | None:
    return datetime.date.fromisoformat(text) if text else None
