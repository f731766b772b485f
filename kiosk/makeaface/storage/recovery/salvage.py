"""Read every reachable row of a corrupt database into memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any

from makeaface.domain.records import ID_ALPHABET
from makeaface.storage.database.connection import (
    MemoryDatabase,
    connect_read_only,
    create_memory_database,
    transaction,
)
from makeaface.storage.database.schema import (
    MIGRATIONS,
    apply_migrations,
    get_schema_version,
    list_columns,
    list_tables,
    save_schema_checksum,
)
from makeaface.storage.database.tables import ROUND_TABLES
from makeaface.storage.validation.values import CONTRADICTIONS, decode_text, repair_value

# Marks a round whose own row was lost, and which was rebuilt from the indexes and its attempts.
REBUILT_REVISION = -1
_MAX_UNIT_STEPS = 5000  # More keys than 100 pages hold; beyond this the step size doubles.
_MAX_KEY = 2**62

_Row = tuple[Any, ...]


@contextmanager
def salvage_store(path: Path) -> Iterator[MemoryDatabase]:
    """Yield a consistent store with the readable rows of `path`, which is not modified.

    `kiosk.id` is empty if that row could not be read.
    """
    store = create_memory_database()
    is_present = path.exists() and path.stat().st_size
    source = connect_read_only(path) if is_present else sqlite3.connect(":memory:")
    with closing(store.connection) as connection, closing(source):
        connection.execute("PRAGMA foreign_keys = OFF")
        source.text_factory = decode_text
        version = len(MIGRATIONS)
        with _suppress_corruption():
            source.execute("PRAGMA writable_schema = ON")  # Accepts a truncated file.
            version = min(get_schema_version(source) or version, version)
        apply_migrations(connection, max(version, 1))
        with transaction(connection):
            _copy_rows(connection, source)
        apply_migrations(connection)
        with transaction(connection):
            _rebuild_lost_rounds(connection, source)
        save_schema_checksum(connection)
        connection.execute("PRAGMA foreign_keys = ON")
        yield store


def _copy_rows(connection: sqlite3.Connection, source: sqlite3.Connection) -> None:
    """A row is left out if a column that requires a value has none that can be repaired."""
    connection.execute("DELETE FROM kiosk")
    for table in list_tables(connection):
        columns = list_columns(connection, table)
        rows = _scan_rows(source, f"{table} NOT INDEXED", columns[0], "*")
        connection.executemany(
            f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(columns))})",
            (tuple(map(repair_value, columns, row)) for row in rows if len(row) == len(columns)),
        )
    connection.execute("DELETE FROM kiosk WHERE rowid > (SELECT min(rowid) FROM kiosk)")
    connection.execute("INSERT INTO kiosk (id) SELECT '' WHERE NOT EXISTS (SELECT 1 FROM kiosk)")


def _rebuild_lost_rounds(connection: sqlite3.Connection, source: sqlite3.Connection) -> None:
    for table, condition in CONTRADICTIONS.items():
        connection.execute(f"DELETE FROM {table} WHERE {condition}")
    orphans = "round NOT IN (SELECT number FROM rounds)"
    tables = [table.name for table in ROUND_TABLES]
    lost_numbers = {
        number
        for table in tables
        for (number,) in connection.execute(f"SELECT round FROM {table} WHERE {orphans}")
    }
    if lost_numbers:
        id_index = "rounds INDEXED BY sqlite_autoindex_rounds_1"
        pupil_index = "rounds INDEXED BY rounds_by_pupil"
        owners = {
            number: (pupil_id, is_undone)
            for pupil_id, is_undone, number in _scan_rows(
                source, pupil_index, "pupil", "pupil, undone, number"
            )
        }
        for round_id, number in _scan_rows(source, id_index, "id", "id, number"):
            if number in lost_numbers:
                pupil_id, is_undone = owners.get(number, (None, False))
                ids = repair_value("id", round_id), repair_value("pupil", pupil_id)
                _rebuild_round(connection, number, *ids, bool(is_undone))
    for table in tables:
        connection.execute(f"DELETE FROM {table} WHERE {orphans}")


def _rebuild_round(
    connection: sqlite3.Connection,
    number: int,
    round_id: str,
    pupil_id: str | None,
    is_undone: bool,
) -> None:
    """Date the round like the next readable one, which is an upper bound, or else as unknown."""
    dates = connection.execute(
        """SELECT date, retention_start_date FROM (
            SELECT date, retention_start_date, number FROM rounds WHERE number > ? UNION ALL
            SELECT coalesce(last_date, date('now')), NULL, 9e18 FROM kiosk) ORDER BY number""",
        [number],
    ).fetchone()
    connection.execute(
        """INSERT OR IGNORE INTO rounds (number, id, pupil, undone, revision, date,
            retention_start_date, date_trusted, kiosk, activity)
        SELECT ?, ?, ?, ?, ?, ?, ?, false, id,
            coalesce((SELECT task FROM tries WHERE round = ?1), 'recognize')
        FROM kiosk""",
        [number, round_id, pupil_id, is_undone, REBUILT_REVISION, *dates],
    )


def _scan_rows(source: sqlite3.Connection, table: str, key: str, columns: str) -> list[_Row]:
    """Return the rows of `table`, seeking past each corrupt page. Rows may repeat.

    `key` is the leading key column, and the first of `columns`.
    """
    select = f"SELECT {columns} FROM {table}"
    rows: list[_Row] = []
    if _append_rows(source, f"{select} ORDER BY 1", [], rows):
        return rows
    if not _append_rows(source, f"{select} LIMIT 0", [], []):  # The schema is unreadable.
        return rows
    last_key = rows[-1][0] if rows else None
    while True:
        for start in _generate_seek_keys(last_key, is_text=key in ("id", "pupil", "path", "name")):
            row_count = len(rows)
            is_complete = _append_rows(
                source, f"{select} WHERE {key} >= ? ORDER BY 1", [start], rows
            )
            if is_complete or len(rows) > row_count:
                break
        else:
            _append_rows(source, f"{select} ORDER BY 1 DESC", [], rows)
            return rows
        new_key = rows[-1][0] if len(rows) > row_count else start
        # Rows between the corrupt page and `start` are reachable only from above.
        _append_rows(source, f"{select} WHERE {key} < ? ORDER BY 1 DESC", [start], rows)
        if is_complete:
            return rows
        is_ordered = isinstance(new_key, type(start)) and new_key > start
        last_key = new_key if is_ordered else start


def _generate_seek_keys(last_key: object, *, is_text: bool) -> Iterator[Any]:
    """Yield ascending keys above `last_key`."""
    if is_text:
        prefixes = ("".join(letters) for letters in product(ID_ALPHABET, repeat=3))
        yield from (prefix for prefix in prefixes if prefix > str(last_key or ""))
        return
    origin = last_key if isinstance(last_key, int) else 0
    distance = 1
    while origin + distance < _MAX_KEY:
        yield origin + distance
        distance += 1 if distance < _MAX_UNIT_STEPS else distance


def _append_rows(
    source: sqlite3.Connection, query: str, parameters: list[object], rows: list[_Row]
) -> bool:
    """Append the result of `query` up to the first corrupt page; return True if there is none."""
    row_count = 0
    with _suppress_corruption():
        for row in source.execute(query, parameters):
            rows.append(row)
            row_count += 1
        return True
    if "LIMIT" not in query:
        with _suppress_corruption():  # The cursor reads ahead, and drops the row before the error.
            rows += source.execute(f"{query} LIMIT 1 OFFSET {row_count}", parameters).fetchall()
    return False


@contextmanager
def _suppress_corruption() -> Iterator[None]:
    """Suppress the errors that bad content causes, but not a lock conflict or a lack of memory."""
    try:
        with suppress(UnicodeDecodeError):
            yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_NOMEM):
            raise
