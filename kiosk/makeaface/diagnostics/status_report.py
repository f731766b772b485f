"""The report that `makeaface status` prints and the support file includes."""

from pathlib import Path

from makeaface.fault_history import FaultHistoryEntry, load_fault_history
from makeaface.ipc.protocol import Response
from makeaface_firmware import board

_STOPPED_STATUS = {"state": "stopped", "message": "Not running", "in_round": False, "faults": []}
_MAX_HISTORY_ROWS = 5


def create_status_report(status: Response | None, data_directory: Path) -> Response:
    """Add the board's state and the fault history to the daemon's `status`, if it is running."""
    return {
        **(status or _STOPPED_STATUS),
        "temperature_celsius": board.read_temperature_celsius(),
        "throttling": board.read_throttling_flags(),
        "disk_free_mb": board.get_free_megabytes(data_directory),
        "last_faults": load_fault_history(data_directory),
    }


def format_status_report(report: Response) -> str:
    rows = [("State", report["message"])]
    for fault in report["faults"]:
        if fault["message"] not in report["message"]:
            rows.append(("Fault", fault["message"]))
    if report["state"] != "stopped":
        fps = report["frames_per_second"]
        rows.append(("Frame rate", f"{fps:.1f} a second" if fps else "no round played yet"))
        rows.append(("Scorer", f"{report['scorer']} ({report['model'] or 'not loaded'})"))
    celsius = report["temperature_celsius"]
    rows.append(("Temperature", "unknown" if celsius is None else f"{celsius:.0f} °C"))
    flags = report["throttling"]
    rows.append(("Throttling", "unknown" if flags is None else ", ".join(flags) or "none"))
    rows.append(("Disk", f"{report['disk_free_mb']:,} MB free"))
    recent_entries = reversed(report["last_faults"][-_MAX_HISTORY_ROWS:])
    history_lines = [_format_history_entry(entry) for entry in recent_entries] or ["none"]
    rows += [("" if index else "Last faults", line) for index, line in enumerate(history_lines)]
    return "\n".join(f"{label:13}{value}" for label, value in rows)


def _format_history_entry(entry: FaultHistoryEntry) -> str:
    suffix = f" ({entry['times']} times)" if entry["times"] > 1 else ""
    return f"{entry['date']}  {entry['message']}{suffix}"
