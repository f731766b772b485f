"""Queries on pupils and their picture codes."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from makeaface.domain.pupils import PICTURE_CODES, Pupil, PupilProfile, build_pupil_labels
from makeaface.domain.records import generate_id
from makeaface.storage.database.connection import transaction
from makeaface.storage.database.errors import StoreError


class PupilSummary(NamedTuple):
    label: str
    round_count: int
    last_round_date: str | None
    kiosk_id: str
    pupil_id: str


def list_pupils(connection: sqlite3.Connection) -> list[Pupil]:
    rows = connection.execute("SELECT id, code FROM pupils ORDER BY number")
    return [Pupil(*row) for row in rows]


def list_active_pupils(connection: sqlite3.Connection) -> list[Pupil]:
    """Return one pupil per code: this kiosk's own, or else the only merged pupil who holds it."""
    rows = connection.execute("""
        SELECT id, code FROM pupils WHERE number IN (
            SELECT coalesce(
                min(number) FILTER (WHERE kiosk = (SELECT id FROM kiosk)),
                CASE count(*) WHEN 1 THEN min(number) END
            ) FROM pupils GROUP BY code
        ) ORDER BY number""")
    return [Pupil(*row) for row in rows]


def list_free_codes(connection: sqlite3.Connection) -> list[str]:
    """Return the codes that can be issued: unused, then other kiosks', then freed ones."""
    active_codes = {pupil.code for pupil in list_active_pupils(connection)}
    held_codes = {pupil.code for pupil in list_pupils(connection)}
    freed_ranks = {code: rank for rank, code in enumerate(list_freed_codes(connection), 1)}
    free_codes = (code for code in PICTURE_CODES if code not in active_codes)
    return sorted(free_codes, key=lambda code: (freed_ranks.get(code, 0), code in held_codes))


def list_freed_codes(connection: sqlite3.Connection) -> list[str]:
    """Return the codes that erased pupils held, in order of erasure."""
    rows = connection.execute("SELECT code_index FROM freed_codes ORDER BY number")
    return [PICTURE_CODES[index] for (index,) in rows]


def load_profiles(connection: sqlite3.Connection) -> dict[str, PupilProfile]:
    """`profiles.sticker_count` holds the stickers that were awarded before store version 3."""
    rows = connection.execute("""
        SELECT pupil, avatar, map_position,
            sticker_count + (SELECT count(*) FROM stickers WHERE pupil = profiles.pupil)
        FROM profiles""")
    return {pupil_id: PupilProfile(*values) for pupil_id, *values in rows}


def update_profile(
    connection: sqlite3.Connection, pupil_id: str, avatar: str | None, map_position: int | None
) -> None:
    """A value of None keeps the stored one."""
    connection.execute(
        """INSERT INTO profiles (pupil, avatar, map_position, sticker_count)
        SELECT id, ?2, coalesce(?3, 0), 0 FROM pupils WHERE id = ?1 ON CONFLICT DO UPDATE
        SET avatar = coalesce(?2, avatar), map_position = coalesce(?3, map_position),
            revision = revision + 1""",
        [pupil_id, avatar, map_position],
    )


def award_sticker(connection: sqlite3.Connection, pupil_id: str, round_id: str) -> None:
    update_profile(connection, pupil_id, None, None)
    query = "INSERT OR IGNORE INTO stickers SELECT id, ? FROM pupils WHERE id = ?"
    connection.execute(query, [round_id, pupil_id])


def list_pupil_summaries(connection: sqlite3.Connection) -> list[PupilSummary]:
    labels = build_pupil_labels(list_pupils(connection))
    rows = connection.execute("""
        SELECT count(rounds.number), max(date), pupils.kiosk, pupils.id
        FROM pupils LEFT JOIN rounds ON pupil = pupils.id AND undone = 0
        GROUP BY pupils.number ORDER BY pupils.number""")
    return [PupilSummary(labels[row[-1]], *row) for row in rows]


def insert_pupil(connection: sqlite3.Connection, pupil: Pupil) -> None:
    connection.execute(
        "INSERT OR IGNORE INTO pupils (id, kiosk, code) SELECT ?, id, ? FROM kiosk",
        [pupil.id, pupil.code],
    )


def add_pupils(connection: sqlite3.Connection, count_or_codes: int | Sequence[str]) -> list[str]:
    """Add that many pupils, or one for each code, in one transaction. Return their codes."""
    with transaction(connection):
        free_codes = list_free_codes(connection)
        if not isinstance(count_or_codes, int):
            codes = list(count_or_codes)
        elif count_or_codes <= len(free_codes):
            codes = free_codes[:count_or_codes]
        else:
            raise StoreError(f"only {len(free_codes)} codes are free; erasing a pupil frees one")
        for code in codes:
            if code not in free_codes:
                raise StoreError(f"{code!r} is taken, so no pupil was added")
            free_codes.remove(code)
            insert_pupil(connection, Pupil(generate_id(), code))
    return codes
