"""The most recent faults, kept in a file because a Pi's journal is lost at every boot."""

import datetime
import json
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from makeaface.files import chown_to_directory_owner, write_atomically

FAULT_HISTORY_FILE_NAME = "faults.json"
_MAX_ENTRY_COUNT = 20


class FaultHistoryEntry(TypedDict):
    """The keys are released names, in the file and in `status --json`."""

    date: str  # ISO date of the last occurrence. A time of day could identify a round.
    part: str  # A Component value.
    message: str
    times: int


def load_fault_history(data_directory: Path) -> list[FaultHistoryEntry]:
    """Return the entries, oldest first, or an empty list if the file is missing or corrupt."""
    try:
        return [
            {
                "date": entry["date"],
                "part": entry["part"],
                "message": entry["message"],
                "times": int(entry["times"]),
            }
            for entry in json.loads((data_directory / FAULT_HISTORY_FILE_NAME).read_bytes())
        ]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def append_fault_history(data_directory: Path, component: str, message: str) -> None:
    """Durably record a fault under today's date, merging it with an identical earlier one.

    Does nothing if the disk is full or read-only; the journal still has the fault.
    """
    entries = []
    occurrence_count = 1
    for entry in load_fault_history(data_directory):
        if (entry["part"], entry["message"]) == (component, message):
            occurrence_count += entry["times"]
        else:
            entries.append(entry)
    today = datetime.date.today().isoformat()
    entries.append(
        {"date": today, "part": component, "message": message, "times": occurrence_count}
    )
    history_path = data_directory / FAULT_HISTORY_FILE_NAME
    with suppress(OSError), write_atomically(history_path) as temporary_path:
        temporary_path.write_text(json.dumps(entries[-_MAX_ENTRY_COUNT:], indent=1))
    # After `sudo makeaface run`, the service reads it.
    chown_to_directory_owner(data_directory, [FAULT_HISTORY_FILE_NAME])
