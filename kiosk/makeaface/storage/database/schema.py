"""The schema, as a list of migrations. docs/privacy.md gives the purpose of every column.

A store's version is the number of migrations applied to it. Never edit a migration: append one,
and declare any new table in `tables`.
"""

import binascii
import sqlite3

from makeaface.domain.records import generate_id
from makeaface.storage.database.tables import list_declared_tables

APPLICATION_ID = 0x4D414643  # "MAFC"

MIGRATIONS: list[tuple[str, ...]] = [
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE kiosk (
            id TEXT NOT NULL,
            settings TEXT NOT NULL DEFAULT '{}',
            running_seconds REAL NOT NULL DEFAULT 0,
            offset_days INTEGER NOT NULL DEFAULT 0,
            last_sure TEXT CHECK (last_sure IS date(last_sure)),
            counted_to TEXT CHECK (counted_to IS date(counted_to)),
            last_leap TEXT CHECK (last_leap IS date(last_leap))
        )""",
        """CREATE TABLE pupils (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            kiosk TEXT NOT NULL,
            code TEXT NOT NULL,
            settings TEXT NOT NULL DEFAULT '{}'
        )""",
        """CREATE TABLE rounds (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            kiosk TEXT NOT NULL,
            pupil TEXT,
            date TEXT NOT NULL CHECK (date IS date(date)),
            date_trusted INTEGER NOT NULL,
            activity TEXT NOT NULL,
            seed INTEGER,
            undone INTEGER NOT NULL DEFAULT 0,
            revision INTEGER NOT NULL DEFAULT 0,
            running_day INTEGER NOT NULL,
            certain_by TEXT
        )""",
        "CREATE INDEX rounds_by_pupil ON rounds (pupil, undone)",
        """CREATE TABLE tries (
            round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
            place INTEGER NOT NULL,
            attempt INTEGER NOT NULL,
            task TEXT NOT NULL,
            target TEXT NOT NULL,
            level TEXT NOT NULL,
            avatar TEXT,
            modality TEXT,
            outcome TEXT NOT NULL,
            score REAL CHECK (score BETWEEN 0 AND 10),
            corrected INTEGER NOT NULL,
            not_at_rest INTEGER NOT NULL,
            counts INTEGER NOT NULL,
            scorer TEXT NOT NULL,
            model TEXT NOT NULL,
            PRIMARY KEY (round, place, attempt),
            CHECK ((score IS NOT NULL) = (outcome = 'scored'))
        ) WITHOUT ROWID""",
        "CREATE TABLE erased (id TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID",
        """CREATE TABLE copies (
            path TEXT NOT NULL UNIQUE,
            running_day INTEGER NOT NULL,
            certain_by TEXT
        )""",
    ),
    (
        "CREATE TABLE use_days (number INTEGER PRIMARY KEY, date TEXT NOT NULL)",
        "CREATE TABLE former_ids (id TEXT PRIMARY KEY, pupil TEXT NOT NULL) WITHOUT ROWID",
        "ALTER TABLE kiosk DROP COLUMN last_leap",
        "ALTER TABLE kiosk ADD COLUMN overruled_source INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE kiosk ADD COLUMN retention_days INTEGER NOT NULL DEFAULT 180",
        "ALTER TABLE kiosk ADD COLUMN vacuum_pending INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE kiosk ADD COLUMN installation TEXT",
        "ALTER TABLE kiosk ADD COLUMN backup_id TEXT NOT NULL DEFAULT ''",
        "UPDATE kiosk SET counted_to = NULL, overruled_source = (offset_days != 0)",
        "ALTER TABLE rounds ADD COLUMN use_day INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE copies RENAME TO version_1_copies",
        """CREATE TABLE copies (
            number INTEGER PRIMARY KEY,
            path TEXT NOT NULL,
            backup_id TEXT NOT NULL DEFAULT '',
            pending_erasure INTEGER NOT NULL DEFAULT 0,
            running_day INTEGER NOT NULL,
            use_day INTEGER NOT NULL DEFAULT 0,
            certain_by TEXT,
            UNIQUE (path, backup_id)
        )""",
        # Version 1 did not record which copies an erasure had reached.
        """INSERT INTO copies (path, pending_erasure, running_day, certain_by)
        SELECT path, path NOT LIKE 'damaged/%' AND EXISTS (SELECT 1 FROM erased),
            running_day, certain_by
        FROM version_1_copies""",
        "DROP TABLE version_1_copies",
        "ALTER TABLE kiosk ADD COLUMN preferences TEXT NOT NULL DEFAULT '{}'",
        "ALTER TABLE tries ADD COLUMN prompt_level TEXT",
        "ALTER TABLE tries ADD COLUMN baseline_gain REAL",
        "ALTER TABLE tries ADD COLUMN pass_threshold REAL",
        "ALTER TABLE tries ADD COLUMN passed INTEGER",
        "ALTER TABLE tries ADD COLUMN rejected INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE tries ADD COLUMN try_undone INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE tries ADD COLUMN try_revision INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX assessments_by_pupil ON rounds (pupil) WHERE activity = 'assessment'",
        """CREATE TABLE answers (
            round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
            question INTEGER NOT NULL,
            question_type TEXT NOT NULL,
            target TEXT NOT NULL,
            distractor TEXT NOT NULL,
            answer TEXT NOT NULL,
            level TEXT NOT NULL,
            avatar TEXT NOT NULL,
            PRIMARY KEY (round, question)
        ) WITHOUT ROWID""",
        """CREATE TABLE profiles (
            pupil TEXT NOT NULL PRIMARY KEY,
            avatar TEXT,
            map_position INTEGER NOT NULL,
            sticker_count INTEGER NOT NULL,
            revision INTEGER NOT NULL DEFAULT 0
        ) WITHOUT ROWID""",
        """CREATE TABLE goals (
            pupil TEXT NOT NULL,
            id TEXT NOT NULL,
            position INTEGER NOT NULL,
            target TEXT NOT NULL,
            task TEXT NOT NULL,
            max_prompt_level TEXT NOT NULL,
            min_level TEXT NOT NULL,
            pass_percent INTEGER NOT NULL,
            min_trial_count INTEGER NOT NULL,
            day_count INTEGER NOT NULL,
            start_date TEXT,
            met_date TEXT,
            state TEXT NOT NULL DEFAULT 'open',
            revision INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (pupil, id)
        ) WITHOUT ROWID""",
        "CREATE TABLE freed_codes (number INTEGER PRIMARY KEY, code_index INTEGER NOT NULL UNIQUE)",
    ),
    (
        "DROP TABLE use_days",
        "ALTER TABLE kiosk DROP COLUMN running_seconds",
        "ALTER TABLE kiosk DROP COLUMN offset_days",
        "ALTER TABLE kiosk DROP COLUMN counted_to",
        "ALTER TABLE kiosk RENAME COLUMN last_sure TO last_date",
        "ALTER TABLE kiosk RENAME COLUMN overruled_source TO is_clock_overruled",
        "ALTER TABLE kiosk ADD COLUMN previous_date TEXT",
        "ALTER TABLE kiosk ADD COLUMN undated_start_count INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE kiosk ADD COLUMN backup_count INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE kiosk ADD COLUMN is_recovered INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE kiosk ADD COLUMN schema_checksum INTEGER",
        """UPDATE kiosk SET installation = nullif(installation, ''),
            is_clock_overruled = is_clock_overruled > 0""",
        "ALTER TABLE rounds DROP COLUMN running_day",
        "ALTER TABLE rounds DROP COLUMN use_day",
        "ALTER TABLE rounds RENAME COLUMN certain_by TO retention_start_date",
        """CREATE TABLE backups (
            number INTEGER PRIMARY KEY,
            location TEXT NOT NULL,
            path TEXT NOT NULL,
            backup_id TEXT NOT NULL,
            pending_erasure INTEGER NOT NULL DEFAULT 0,
            retention_start_date TEXT,
            UNIQUE (location, path, backup_id)
        )""",
        """INSERT OR IGNORE INTO backups
        SELECT number, iif(path GLOB 'drive:*', 'drive',
                iif(substr(path, 1, 8) IN ('backups/', 'damaged/') AND path NOT GLOB '*/*/*',
                    substr(path, 1, 7), 'external')),
            iif(path GLOB 'drive:*', substr(path, 7), path), backup_id, pending_erasure, certain_by
        FROM copies""",
        "DROP TABLE copies",
        """CREATE TABLE stickers (
            pupil TEXT NOT NULL, round_id TEXT NOT NULL, PRIMARY KEY (pupil, round_id)
        ) WITHOUT ROWID""",
        """CREATE TABLE library (
            name TEXT NOT NULL UNIQUE,
            removal_count INTEGER NOT NULL DEFAULT 0,
            details TEXT,
            image BLOB,
            recording BLOB
        )""",
        # Version 2 gave new ids to the pupils of a moved card. See `merging.aliases`.
        "ALTER TABLE former_ids ADD COLUMN reissue_date TEXT",
        """UPDATE former_ids SET reissue_date = (SELECT coalesce(
            (SELECT min(date) FROM rounds WHERE rounds.kiosk = kiosk.id), last_date) FROM kiosk)""",
        # A merge may since have doubled such a pupil. They become one, unless both were in use.
        """UPDATE former_ids SET pupil = id WHERE id IN (SELECT id FROM pupils) AND (
            pupil NOT IN (SELECT id FROM pupils)
            OR EXISTS (SELECT 1 FROM rounds WHERE pupil = former_ids.id AND date > reissue_date)
        )""",
        *(
            f"""UPDATE OR IGNORE {table} SET pupil = former_ids.pupil FROM former_ids
            WHERE {table}.pupil = former_ids.id"""
            for table in ("rounds", "profiles", "goals")
        ),
        "DELETE FROM pupils WHERE id IN (SELECT id FROM former_ids WHERE id != pupil)",
        "DELETE FROM profiles WHERE pupil NOT IN (SELECT id FROM pupils)",
        "DELETE FROM goals WHERE pupil NOT IN (SELECT id FROM pupils)",
        # Version 1 stored no pass mark. These are the ones that it applied.
        """UPDATE tries SET (pass_threshold, passed) = (SELECT mark, score >= mark FROM (
            SELECT json_extract('{
                "gentle": {"neutral": 3.9, "happy": 4.1, "sad": 3.0, "angry": 3.0,
                    "surprised": 3.0, "scared": 3.0, "disgusted": 3.5, "movement": 3.5},
                "usual": {"neutral": 5.8, "happy": 8.0, "sad": 4.7, "angry": 4.9,
                    "surprised": 5.7, "scared": 4.4, "disgusted": 4.1, "movement": 5.0},
                "tricky": {"neutral": 7.6, "happy": 9.0, "sad": 6.7, "angry": 7.3,
                    "surprised": 8.2, "scared": 5.9, "disgusted": 5.3, "movement": 7.0}
            }', '$."' || level || '"."' || iif(scorer = 'movement', scorer, target) || '"') AS mark
        )) WHERE pass_threshold IS NULL AND passed IS NULL""",
    ),
]


def get_schema_version(connection: sqlite3.Connection, schema: str = "main") -> int:
    return int(connection.execute(f"PRAGMA {schema}.user_version").fetchone()[0])


def list_tables(connection: sqlite3.Connection, schema: str = "main") -> list[str]:
    rows = connection.execute(f"SELECT name FROM {schema}.sqlite_master WHERE type = 'table'")
    return [name for (name,) in rows]


def list_columns(connection: sqlite3.Connection, table: str, schema: str = "main") -> list[str]:
    return [row[1] for row in connection.execute(f"PRAGMA {schema}.table_info({table})")]


def apply_migrations(connection: sqlite3.Connection, version: int | None = None) -> None:
    """Migrate atomically to `version`, which defaults to the latest."""
    version = version or len(MIGRATIONS)
    if get_schema_version(connection) >= version:
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for statements in MIGRATIONS[get_schema_version(connection) : version]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(
            "INSERT INTO kiosk (id) SELECT ? WHERE NOT EXISTS (SELECT 1 FROM kiosk)",
            [generate_id()],
        )
        if version == len(MIGRATIONS):
            save_schema_checksum(connection)
        connection.execute(f"PRAGMA user_version = {version}")


def save_schema_checksum(connection: sqlite3.Connection) -> None:
    connection.execute("UPDATE main.kiosk SET schema_checksum = ?", [_hash_schema(connection)])


def is_schema_intact(connection: sqlite3.Connection) -> bool:
    """Return whether the definitions are as the last migration left them."""
    if get_schema_version(connection) < len(MIGRATIONS):
        return "kiosk" in list_tables(connection)
    return "schema_checksum" in list_columns(connection, "kiosk") and connection.execute(
        "SELECT schema_checksum FROM kiosk"
    ).fetchall() == [(_hash_schema(connection),)]


def _hash_schema(connection: sqlite3.Connection) -> int:
    """Tables and indexes that a user has added are left out."""
    names = {*list_declared_tables(), "rounds_by_pupil", "assessments_by_pupil"}
    rows = connection.execute(
        "SELECT name, CAST(sql AS BLOB) FROM main.sqlite_master ORDER BY name"
    )
    return binascii.crc_hqx(b"".join(sql or b"" for name, sql in rows if name in names), 0)
