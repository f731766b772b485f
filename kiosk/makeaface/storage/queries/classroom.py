"""Read the snapshot of the class. Every query uses an index, since the daemon polls it."""

import datetime
import sqlite3

from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.storage.database.connection import get_value
from makeaface.storage.queries.progress import load_due_goals
from makeaface.storage.queries.pupils import (
    list_active_pupils,
    list_free_codes,
    list_freed_codes,
    load_profiles,
)
from makeaface.storage.queries.rounds import load_last_round
from makeaface.storage.queries.settings import load_preferences, load_settings

_EXPIRY_WARNING_TIME = datetime.timedelta(14)


def load_classroom(connection: sqlite3.Connection, today: datetime.date) -> ClassroomSnapshot:
    settings, pupil_settings = load_settings(connection)
    free_codes = list_free_codes(connection)
    pending_paths = connection.execute("SELECT DISTINCT path FROM backups WHERE pending_erasure")
    return ClassroomSnapshot(
        pupils=tuple(list_active_pupils(connection)),
        settings=settings,
        pupil_settings=pupil_settings,
        last_round=load_last_round(connection),
        profiles=load_profiles(connection),
        due_goals=load_due_goals(connection, today),
        preferences=load_preferences(connection),
        free_codes=tuple(free_codes),
        freed_codes=frozenset(list_freed_codes(connection)).intersection(free_codes),
        played_this_week=_find_recent_players(connection, today),
        expiring_assessments=_find_expiring_assessments(connection, today),
        unerased_backups=tuple(path.rpartition("/")[2] for (path,) in pending_paths),
        is_store_recovered=bool(get_value(connection, "SELECT is_recovered FROM kiosk")),
    )


def _find_recent_players(connection: sqlite3.Connection, today: datetime.date) -> frozenset[str]:
    monday = today - datetime.timedelta(today.weekday())
    rows = connection.execute(
        """SELECT id FROM pupils WHERE (SELECT date FROM rounds
            WHERE pupil = pupils.id AND undone = 0 ORDER BY number DESC LIMIT 1) BETWEEN ? AND ?""",
        [str(monday), str(today)],
    )
    return frozenset(pupil_id for (pupil_id,) in rows)


def _find_expiring_assessments(
    connection: sqlite3.Connection, today: datetime.date
) -> dict[str, datetime.date]:
    rows = connection.execute("""
        SELECT pupil,
            date(min(retention_start_date), (SELECT retention_days + 1 FROM kiosk) || ' days')
        FROM rounds INDEXED BY assessments_by_pupil
        WHERE activity = 'assessment' AND pupil IS NOT NULL AND undone = 0 GROUP BY pupil""")
    return {
        pupil_id: max(datetime.date.fromisoformat(date), today)
        for pupil_id, date in rows
        if date and date <= str(today + _EXPIRY_WARNING_TIME)
    }
