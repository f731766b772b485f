"""Board temperature, throttling, clock battery and free disk space.

The values come from sysfs, because the service's sandbox does not allow vcgencmd.
"""

import os
import shutil
from pathlib import Path

SYSFS_DIRECTORY = Path("/sys")
# Bits 0 to 3 of get_throttled are the current state; bits 16 to 19 are sticky since boot.
_THROTTLING_CAUSES = ("low voltage", "capped frequency", "throttled", "temperature limit")
_STICKY_BIT_OFFSET = 16
_LOW_VOLTAGE_FLAG = 1
# An estimate: a usable cell has 2.5 to 3 V, and an empty socket reads near 0 V.
_MIN_RTC_BATTERY_MICROVOLTS = 1_500_000

_latched_alarm_paths: set[Path] = set()


def read_temperature_celsius() -> float | None:
    """Return the SoC temperature, or None if there is no thermal zone."""
    millidegrees = _read_sysfs_integer("class/thermal/thermal_zone0/temp")
    return None if millidegrees is None else round(millidegrees / 1000, 1)


def read_throttling_flags() -> list[str] | None:
    """Return the causes of throttling since boot, or None if the board does not report them.

    A cause that is not currently active has the suffix " earlier".
    """
    flags = _read_sysfs_integer("devices/platform/soc*/*firmware/get_throttled", base=16)
    # get_throttled is deprecated, and absent from some kernels.
    if (voltage_flags := poll_voltage_alarm()) is not None:
        flags = (flags or 0) | voltage_flags
    if flags is None:
        return None
    return [
        cause if flags >> bit & 1 else f"{cause} earlier"
        for bit, cause in enumerate(_THROTTLING_CAUSES)
        if (flags >> bit | flags >> bit + _STICKY_BIT_OFFSET) & 1
    ]


def is_rtc_battery_missing(sysfs_directory: Path) -> bool:
    """Return whether the system's real-time clock measures its battery and finds none.

    A Pi 5's clock also runs without a battery, until the power is cut. Other clocks do not report
    a voltage.
    """
    microvolts = _read_integer(sysfs_directory / "class/rtc/rtc0/battery_voltage")
    return microvolts is not None and microvolts < _MIN_RTC_BATTERY_MICROVOLTS


def get_free_megabytes(directory: Path) -> int:
    """Return the free space on the file system of `directory` or its nearest existing ancestor."""
    candidates = (directory, *directory.absolute().parents)
    existing_path = next(path for path in candidates if os.path.lexists(path))
    return shutil.disk_usage(existing_path).free // 1_000_000


def poll_voltage_alarm() -> int | None:
    """Latch the alarm of the hwmon device rpi_volt; return it in the bit layout of get_throttled.

    The kernel clears the alarm every 2 seconds, so the daemon must call this at least that often.
    """
    for alarm_path in SYSFS_DIRECTORY.glob("class/hwmon/*/in0_lcrit_alarm"):
        if alarm_path.with_name("name").read_text().strip() != "rpi_volt":
            continue
        if _read_integer(alarm_path):
            _latched_alarm_paths.add(alarm_path)
            return _LOW_VOLTAGE_FLAG
        return _LOW_VOLTAGE_FLAG << _STICKY_BIT_OFFSET if alarm_path in _latched_alarm_paths else 0
    return None


def _read_sysfs_integer(pattern: str, base: int = 10) -> int | None:
    path = next(SYSFS_DIRECTORY.glob(pattern), None)
    return _read_integer(path, base) if path else None


def _read_integer(path: Path, base: int = 10) -> int | None:
    try:
        return int(path.read_text(), base)
    except (OSError, ValueError):
        return None
