"""The system date, and what set it."""

import datetime
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from makeaface_firmware.board import is_rtc_battery_missing

_MAX_RTC_DIFFERENCE_SECONDS = 3700


class ClockSource(IntEnum):
    """What set the system clock."""

    NONE = 0
    BATTERY = 1
    NETWORK = 2


@dataclass(frozen=True)
class ClockSample:
    date: datetime.date  # From the system clock.
    monotonic_seconds: float  # Includes time spent in suspend.
    source: ClockSource


def read_system_clock(root: Path = Path("/")) -> ClockSample:
    if sys.platform != "linux":  # A laptop, which has a battery.
        seconds = time.clock_gettime(time.CLOCK_MONOTONIC)
        return ClockSample(datetime.date.today(), seconds, ClockSource.BATTERY)
    source = ClockSource.NONE
    # Without a battery, the RTC restarts from 1970 and the system clock from the last shutdown.
    with suppress(OSError, ValueError):
        rtc_seconds = int((root / "sys/class/rtc/rtc0/since_epoch").read_text())
        if abs(rtc_seconds - time.time()) < _MAX_RTC_DIFFERENCE_SECONDS:
            source = ClockSource.BATTERY
    if is_rtc_battery_missing(root / "sys"):
        source = ClockSource.NONE
    with suppress(OSError):
        if (root / "run/systemd/timesync/synchronized").exists():
            source = ClockSource.NETWORK
    return ClockSample(datetime.date.today(), time.clock_gettime(time.CLOCK_BOOTTIME), source)
