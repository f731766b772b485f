"""What staff choose on the kiosk's own screen. A restore applies them only to a new card."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KioskPreferences:
    """Field names are stored as JSON keys, so never rename one. Values must be JSON scalars."""

    language: str | None = None  # None means the config's.
    staff_code_hash: str | None = None  # None until a code is chosen, and after a reset.
    staff_code_failure_count: int = 0
    mains_frequency_hz: int | None = None
    sound_output: str | None = None
    is_setup_complete: bool = False
