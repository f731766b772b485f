"""Device errors, and diagnosis of import failures that must not be mistaken for them."""

from importlib import import_module
from types import ModuleType

_NUMPY_MISMATCH_MARKERS = ("numpy", "dtype size", "_array_api")


class DeviceError(Exception):
    """A device is missing or has failed. The message includes the remedy."""


class CameraMissingError(DeviceError):
    """No camera is connected."""


class CameraPermissionError(DeviceError):
    """The user may not open the camera."""


class CameraStartingError(DeviceError):
    """The camera's driver has not loaded yet."""


class CameraBusyError(DeviceError):
    """The camera is connected and cannot be opened."""


class CameraUnresponsiveError(DeviceError):
    """The camera has stopped delivering frames."""


class CameraFormatError(DeviceError):
    """The camera delivers a pixel format that is not supported."""


class VideoReadError(Exception):
    """A video file is missing or cannot be decoded."""


def is_numpy_mismatch(error: BaseException) -> bool:
    """Return whether `error`, raised during an import, indicates a numpy ABI mismatch.

    The mismatch surfaces as ImportError, ValueError or AttributeError, depending on the library.
    """
    return any(marker in str(error).lower() for marker in _NUMPY_MISMATCH_MARKERS)


def describe_import_error(error: BaseException, package_name: str = "A library") -> str:
    """Return the message of `error`, or the remedy if it is a numpy ABI mismatch."""
    if not is_numpy_mismatch(error):
        return str(error)
    cause = str(error).strip().splitlines()[0]
    return (
        f"{package_name} was built for another numpy than the one installed ({cause}): "
        "remove the numpy that pip added, or reinstall makeaface, and restart"
    )


def import_system_package(module_name: str) -> ModuleType:
    """Import a module that Raspberry Pi OS provides through apt.

    Raises:
        DeviceError: If the package is not installed or fails to load.
    """
    package_name = module_name.partition(".")[0]
    try:
        return import_module(module_name)
    except Exception as error:
        if is_numpy_mismatch(error):
            message = describe_import_error(error, package_name)
        elif isinstance(error, ModuleNotFoundError) and error.name == package_name:
            message = f"{package_name} is not installed: sudo apt install python3-{package_name}"
        else:
            message = (
                f"{package_name} cannot be loaded ({error}): "
                f"sudo apt reinstall python3-{package_name}"
            )
        raise DeviceError(message) from error
