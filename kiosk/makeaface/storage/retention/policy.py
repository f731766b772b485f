"""Which rows have expired."""

import datetime
import sqlite3
from dataclasses import dataclass

from makeaface.storage.database.connection import get_value
from makeaface.storage.retention.dates import load_date_history


@dataclass(frozen=True)
class RetentionPolicy:
    retention_days: int
    reference_date: datetime.date | None  # Ages count up to this date. None: nothing expires.

    def build_condition(self, alias: str) -> str:
        """Return SQL that is true if the row `alias` has expired, and is never NULL."""
        if self.reference_date is None:
            return "false"
        ordinal = max(self.reference_date.toordinal() - self.retention_days, 1)
        return f"(({alias}.retention_start_date < '{datetime.date.fromordinal(ordinal)}') IS TRUE)"


def load_retention_policy(connection: sqlite3.Connection) -> RetentionPolicy:
    retention_days = get_value(connection, "SELECT retention_days FROM main.kiosk")
    return RetentionPolicy(retention_days, load_date_history(connection).retention_reference_date)


def save_retention_days(connection: sqlite3.Connection, retention_days: int) -> None:
    """Store the configured period, for the commands that read no config."""
    query = "UPDATE main.kiosk SET retention_days = ?1 WHERE retention_days != ?1"
    connection.execute(query, [retention_days])
