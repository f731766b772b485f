"""Decides whether the running kiosk knows today's date."""

import datetime
import math
import sqlite3
from collections.abc import Callable
from functools import partial

from makeaface.domain.dates import PLAUSIBLE_YEARS, is_expected_date
from makeaface.storage.database.files import SECONDS_PER_DAY
from makeaface.storage.retention.clock import ClockSample, ClockSource
from makeaface.storage.retention.dates import (
    AcceptedDate,
    DateHistory,
    record_date,
    record_undated_start,
)

DateWrite = Callable[[sqlite3.Connection], None]


class DateTracker:
    """Passes each change of `history` to `submit_write`, which must store them in order."""

    def __init__(
        self, read_clock: Callable[[], ClockSample], submit_write: Callable[[DateWrite], None]
    ) -> None:
        self.history: DateHistory | None = None  # None until the store has been read.
        self.accepted: AcceptedDate | None = None
        self._read_clock = read_clock
        self._submit_write = submit_write
        self._staff_sample: ClockSample | None = None  # Its date is the one that staff gave.
        self._undated_start_seconds = -math.inf

    @property
    def today(self) -> datetime.date:
        """The date accepted last, or the system date if there has never been one."""
        return (self.history and self.history.last_date) or self._read_clock().date

    def update_date(self) -> None:
        """Read the clock. Each day of running without a date counts as a start."""
        sample = self._read_clock()
        self.accepted = self._find_date(sample)
        history = self.history or DateHistory()
        if self.accepted:
            self._undated_start_seconds = -math.inf
            if history.add_date(self.accepted) != history:
                self._record_date(self.accepted)
        elif self.history and (
            sample.monotonic_seconds - self._undated_start_seconds >= SECONDS_PER_DAY
        ):
            self._undated_start_seconds = sample.monotonic_seconds
            self.history = history.add_undated_start()
            self._submit_write(record_undated_start)

    def set_date(self, date: datetime.date) -> None:
        """Accept a date from staff, unless the network gives one."""
        self.update_date()
        if not (self.accepted and self.accepted.is_from_network):
            sample = self._read_clock()
            overrules_clock = sample.source == ClockSource.BATTERY and sample.date != date
            is_confirmation = sample.source == ClockSource.BATTERY and not overrules_clock
            staff_sample = ClockSample(date, sample.monotonic_seconds, sample.source)
            self._staff_sample = None if is_confirmation else staff_sample
            self._record_date(AcceptedDate(date, False, overrules_clock, bool(self.accepted)))
            self.update_date()

    def _record_date(self, accepted: AcceptedDate) -> None:
        self.history = (self.history or DateHistory()).add_date(accepted)
        self._submit_write(partial(record_date, accepted=accepted))

    def _find_date(self, sample: ClockSample) -> AcceptedDate | None:
        history, staff_sample = self.history, self._staff_sample
        is_plausible = sample.date.year in PLAUSIBLE_YEARS
        if sample.source == ClockSource.NETWORK and is_plausible:
            self._staff_sample = None
            is_correction = bool(staff_sample and self.accepted)
            return AcceptedDate(sample.date, is_from_network=True, is_correction=is_correction)
        if history is None:
            return None
        if staff_sample:
            # The time of day is unknown, so the date is taken to have been given at noon.
            seconds = sample.monotonic_seconds - staff_sample.monotonic_seconds
            date = staff_sample.date + datetime.timedelta(round(seconds / SECONDS_PER_DAY))
            # An unexpected date must not confirm itself by running on into a second day of use.
            if date == history.last_date or (
                is_expected_date(history.last_date or date, history.previous_date)
                and is_expected_date(date, history.last_date)
            ):
                return AcceptedDate(date, overrules_clock=history.is_clock_overruled)
            self._staff_sample = None
        is_usable = sample.source == ClockSource.BATTERY and not history.is_clock_overruled
        is_expected = is_expected_date(sample.date, history.last_date or sample.date)
        return AcceptedDate(sample.date) if is_usable and is_plausible and is_expected else None
