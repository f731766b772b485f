"""systemd integration: readiness, status text, watchdog notifications and the journal."""

import logging
import math
import os
from collections.abc import Callable

from makeaface_firmware.errors import import_system_package
from makeaface_firmware.native_logs import duplicate_stderr

_DEFAULT_WATCHDOG_MICROSECONDS = 30_000_000
_NOTIFICATIONS_PER_WATCHDOG_PERIOD = 4


class SystemdNotifier:
    """Passes sd_notify messages to `send_message`. By default it discards them."""

    def __init__(self, send_message: Callable[[str], object] = lambda message: None) -> None:
        self._send_message = send_message
        self._status_text = ""
        self._last_watchdog_time = -math.inf
        period_seconds = int(os.environ.get("WATCHDOG_USEC", _DEFAULT_WATCHDOG_MICROSECONDS)) / 1e6
        self._watchdog_interval_seconds = period_seconds / _NOTIFICATIONS_PER_WATCHDOG_PERIOD

    def notify_ready(self) -> None:
        self._send_message("READY=1")

    def notify_stopping(self) -> None:
        self._send_message("STOPPING=1\nSTATUS=Stopped")

    def set_status(self, status_text: str) -> None:
        if status_text != self._status_text:
            self._status_text = status_text
            self._send_message("STATUS=" + " ".join(status_text.split()))

    def notify_watchdog(self, now: float) -> None:
        """Send a keep-alive notification if one is due."""
        if now - self._last_watchdog_time >= self._watchdog_interval_seconds:
            self._last_watchdog_time = now
            self._send_message("WATCHDOG=1")


def create_notifier() -> SystemdNotifier:
    """Return a notifier that is connected to systemd if systemd started this process."""
    if "NOTIFY_SOCKET" in os.environ:
        return SystemdNotifier(import_system_package("systemd.daemon").notify)
    return SystemdNotifier()


def configure_logging() -> None:
    """Log to the journal under systemd, and otherwise as plain lines to standard error."""
    handler: logging.Handler
    if "NOTIFY_SOCKET" in os.environ and "JOURNAL_STREAM" in os.environ:
        journal = import_system_package("systemd.journal")
        handler = journal.JournalHandler(SYSLOG_IDENTIFIER="makeaface")
    else:
        # Another thread may be suppressing file descriptor 2 when a line is logged.
        handler = logging.StreamHandler(duplicate_stderr())
    logger = logging.getLogger("makeaface")
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.INFO)


def log_event(
    event_name: str, message: str, *, component: str = "kiosk", level: int = logging.INFO
) -> None:
    """Log `message`, which must contain no picture code, score or other detail of a round."""
    fields = {"MAKEAFACE_EVENT": event_name, "MAKEAFACE_PART": str(component)}
    logging.getLogger("makeaface").log(level, "%s", message, extra=fields)
