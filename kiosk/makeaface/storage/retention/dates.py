"""The dates that the kiosk has accepted, and the date from which each row's age counts."""

import datetime
import sqlite3
from dataclasses import astuple, dataclass, replace

from makeaface.domain.dates import is_expected_date, parse_stored_date
from makeaface.storage.database.tables import AGED_TABLES

_COLUMNS = "last_date, previous_date, is_clock_overruled, undated_start_count"
_MIN_WRONG_YEAR_GAP = datetime.timedelta(365)


@dataclass(frozen=True)
class AcceptedDate:
    date: datetime.date
    is_from_network: bool = False
    overrules_clock: bool = False  # Staff gave it, and the clock chip shows another.
    is_correction: bool = False  # It replaces a date that was accepted earlier today.


@dataclass(frozen=True)
class DateHistory:
    """The dates of the last two days of use, of which at most one is assumed to be wrong."""

    last_date: datetime.date | None = None
    previous_date: datetime.date | None = None
    is_clock_overruled: bool = False
    undated_start_count: int = 0  # Since a date was last accepted.

    @property
    def retention_reference_date(self) -> datetime.date | None:
        """The date that both days have reached."""
        return self.previous_date and self.last_date and min(self.previous_date, self.last_date)

    @property
    def last_trusted_date(self) -> datetime.date | None:
        """`last_date`, unless it was a jump that no later day has confirmed."""
        if self.last_date and is_expected_date(self.last_date, self.previous_date):
            return self.last_date
        return self.previous_date or self.last_date

    def add_date(self, accepted: AcceptedDate) -> "DateHistory":
        previous_date = self.last_date
        if accepted.is_from_network:
            previous_date = accepted.date
        elif accepted.is_correction or accepted.date == self.last_date:
            previous_date = self.previous_date
            if not previous_date and self.last_date and accepted.date < self.last_date:
                previous_date = (
                    self.last_date
                )  # The only evidence that the correction is too early.
        return DateHistory(accepted.date, previous_date, accepted.overrules_clock)

    def add_undated_start(self) -> "DateHistory":
        return replace(self, undated_start_count=self.undated_start_count + 1)


def load_date_history(connection: sqlite3.Connection) -> DateHistory:
    last, previous, is_overruled, count = connection.execute(
        f"SELECT {_COLUMNS} FROM main.kiosk"
    ).fetchone()
    return DateHistory(parse_stored_date(last), parse_stored_date(previous), is_overruled, count)


def record_undated_start(connection: sqlite3.Connection) -> None:
    _save_history(connection, load_date_history(connection).add_undated_start())


def record_date(connection: sqlite3.Connection, accepted: AcceptedDate) -> None:
    """Store a day of use, and start the age of the rows that have no reliable date.

    Those are rows from a day with no date, a date that was corrected, either of two dates
    that are out of order, or a first date a year before the second. They existed by today, so
    counting from today never deletes early.
    """
    old = load_date_history(connection)
    new = old.add_date(accepted)
    _save_history(connection, new)
    # Unless the last date was a step forward, rows of earlier days may share it.
    is_last_date_unique = (old.previous_date or datetime.date.min) < (
        old.last_date or datetime.date.min
    )
    if old.last_date not in (None, accepted.date) and is_last_date_unique:
        assert old.last_date
        if accepted.is_correction:
            query = "UPDATE rounds SET date_trusted = false WHERE date = ?"
            connection.execute(query, [str(old.last_date)])
        is_first_year_suspect = (
            not old.previous_date and accepted.date - old.last_date >= _MIN_WRONG_YEAR_GAP
        )
        if accepted.is_correction or accepted.date < old.last_date or is_first_year_suspect:
            _move_retention_start(connection, old.last_date, None)
    if accepted.date >= (new.previous_date or accepted.date):
        start_retention(connection, accepted.date)


def start_retention(connection: sqlite3.Connection, date: datetime.date) -> None:
    """Count from `date` the age of every row whose age does not count yet."""
    _move_retention_start(connection, None, date)


def _move_retention_start(
    connection: sqlite3.Connection, old_date: datetime.date | None, date: datetime.date | None
) -> None:
    for table in AGED_TABLES:
        connection.execute(
            f"UPDATE {table} SET retention_start_date = ? WHERE retention_start_date IS ?",
            [date and str(date), old_date and str(old_date)],
        )


def _save_history(connection: sqlite3.Connection, history: DateHistory) -> None:
    last, previous, *values = astuple(history)
    connection.execute(
        f"UPDATE main.kiosk SET ({_COLUMNS}) = (?, ?, ?, ?)",
        [last and str(last), previous and str(previous), *values],
    )
