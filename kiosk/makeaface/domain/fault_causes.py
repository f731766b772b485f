"""Why a component failed, so that the screen can explain it in any language."""

from enum import StrEnum, auto


class FaultCause(StrEnum):
    """The values are suffixes of the translation keys `fault_cause.*`."""

    STALLED = auto()
    CAMERA_MISSING = auto()
    CAMERA_PERMISSION = auto()
    CAMERA_STARTING = auto()
    CAMERA_BUSY = auto()
    CAMERA_UNRESPONSIVE = auto()
    CAMERA_FORMAT = auto()
    DISK_FAILING = auto()
    DISK_FULL = auto()
    DISK_READ_ONLY = auto()
    STORE_BUSY = auto()
    STORE_DAMAGED = auto()
    EXPRESSION_UNSUPPORTED = auto()
    MODEL_UNREADABLE = auto()
    OTHER = auto()
