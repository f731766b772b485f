"""The kiosk's exceptions, their causes, and those that commands report without a traceback."""

import errno
from enum import StrEnum, auto

from makeaface_firmware import errors as device_errors
from makeaface_firmware.errors import DeviceError, VideoReadError
from makeaface_models.errors import ImageReadError, ModelError


class FaultCause(StrEnum):
    """Why a component failed. The values are suffixes of the translation keys `fault_cause.*`."""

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


class KioskError(Exception):
    """Base class of the kiosk's and the lab's errors. The message names the cause and remedy."""

    fault_cause = FaultCause.OTHER

    def __init__(self, *arguments: object, fault_cause: FaultCause | None = None) -> None:
        super().__init__(*arguments)
        self.fault_cause = fault_cause or self.fault_cause


class ScoringError(KioskError):
    """An input, a baseline image or a scorer cannot be used. The message names it."""


class ConfigError(KioskError):
    """The config file is unreadable, or has an unknown key or an invalid value."""


# The firmware and models packages cannot import this module, so they have their own base classes.
REPORTED_ERRORS = (KioskError, DeviceError, VideoReadError, ModelError, ImageReadError, OSError)
_CAUSES_BY_TYPE = {
    device_errors.CameraMissingError: FaultCause.CAMERA_MISSING,
    device_errors.CameraPermissionError: FaultCause.CAMERA_PERMISSION,
    device_errors.CameraStartingError: FaultCause.CAMERA_STARTING,
    device_errors.CameraBusyError: FaultCause.CAMERA_BUSY,
    device_errors.CameraUnresponsiveError: FaultCause.CAMERA_UNRESPONSIVE,
    device_errors.CameraFormatError: FaultCause.CAMERA_FORMAT,
    ModelError: FaultCause.MODEL_UNREADABLE,
}
_CAUSES_BY_ERRNO = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), FaultCause.DISK_FULL),
    **dict.fromkeys((errno.EROFS, errno.EACCES), FaultCause.DISK_READ_ONLY),
    errno.EIO: FaultCause.DISK_FAILING,
}


def get_fault_cause(error: BaseException) -> FaultCause:
    if isinstance(error, KioskError):
        return error.fault_cause
    if isinstance(error, OSError):
        return _CAUSES_BY_ERRNO.get(error.errno or 0, FaultCause.OTHER)
    causes = (cause for kind, cause in _CAUSES_BY_TYPE.items() if isinstance(error, kind))
    return next(causes, FaultCause.OTHER)
