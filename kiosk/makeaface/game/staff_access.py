"""The staff code: its hash, the rate limit on entering it, and how long it stays valid."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from makeaface_firmware.controls import Button

STAFF_CODE_LENGTH = 5  # 1024 codes, because Break is not a code button.
STAFF_MODE_SECONDS = 900  # Since the latest press that needed staff mode.
_FREE_FAILURE_COUNT = 2
_FIRST_LOCKOUT_SECONDS = 60
_MAX_LOCKOUT_SECONDS = 900


@dataclass(frozen=True)
class StaffAccess:
    unlock_end_time: float | None = None  # Monotonic end of staff mode; None while locked.
    failure_count: int = 0  # Consecutive. Duplicates the stored count, in case the disk fails.
    # Monotonic end of the current lockout. None until known: the store keeps only the failure
    # count, so after a restart the lockout starts again when the code page opens.
    lockout_end_time: float | None = None

    def extend_unlock(self, now: float) -> "StaffAccess":
        """Restart the timeout of staff mode. A locked kiosk stays locked."""
        if self.unlock_end_time is None:
            return self
        return replace(self, unlock_end_time=now + STAFF_MODE_SECONDS)


def hash_staff_code(buttons: Sequence[Button], salt: str) -> str:
    """Return "SALT:DIGEST". It hides the code, but does not resist brute force."""
    digest = hashlib.sha256(" ".join([salt, *buttons]).encode()).hexdigest()
    return f"{salt}:{digest}"


def verify_staff_code(buttons: Sequence[Button], code_hash: str) -> bool:
    return hash_staff_code(buttons, code_hash.partition(":")[0]) == code_hash


def get_lockout_seconds(failure_count: int) -> int:
    """Return the delay after `failure_count` consecutive failures; it doubles up to a limit."""
    if failure_count <= _FREE_FAILURE_COUNT:
        return 0
    doubling_count = failure_count - _FREE_FAILURE_COUNT - 1
    return min(_FIRST_LOCKOUT_SECONDS << doubling_count, _MAX_LOCKOUT_SECONDS)
