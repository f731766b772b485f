"""The role of each table. Merge, restore, erasure, recovery and backup comparison read this.

A new column needs no entry: rows are copied with all their columns. A new table needs one.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChildTable:
    """A table whose rows belong to a round or to a pupil, and are deleted with it.

    When a merge finds a row in both stores, it keeps the target's, except that:

    - if `revision_column` is set, the row with the higher revision wins;
    - each of `flag_columns` is set if it is set in either store, while neither row has
      a revision (version 1 recorded none).
    """

    name: str
    key_columns: tuple[str, ...]  # The primary key, after its first column (`round` or `pupil`).
    flag_columns: tuple[str, ...] = ()
    revision_column: str | None = None


# First column: `round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE`.
ROUND_TABLES = [
    ChildTable("tries", ("place", "attempt"), ("counts",), "try_revision"),
    ChildTable("answers", ("question",)),
]
# First column: `pupil TEXT NOT NULL`, which holds `pupils.id`.
PUPIL_TABLES = [
    ChildTable("profiles", (), revision_column="revision"),
    ChildTable("stickers", ("round_id",)),
    ChildTable("goals", ("id",), revision_column="revision"),
]
# Tables with the column `retention_start_date`.
AGED_TABLES = ("rounds", "backups")
# Tables that describe this kiosk, and that a merge does not import.
_LOCAL_TABLES = ("kiosk", "backups", "freed_codes", "library")


def list_declared_tables() -> list[str]:
    """Return every table of the latest schema, parents before children."""
    child_tables = [table.name for table in (*PUPIL_TABLES, *ROUND_TABLES)]
    return [*_LOCAL_TABLES, "former_ids", "erased", "pupils", "rounds", *child_tables]
