"""A Raspberry Pi camera module, through picamera2."""

import math
import os
import time
from contextlib import suppress
from typing import Any

from makeaface_firmware.camera.base import Camera, Frame, Image, Metering
from makeaface_firmware.camera.exposure import ExposureController, get_flicker_period_microseconds
from makeaface_firmware.camera.isp import check_isp
from makeaface_firmware.errors import (
    CameraBusyError,
    CameraFormatError,
    CameraMissingError,
    CameraPermissionError,
    CameraUnresponsiveError,
    DeviceError,
    import_system_package,
)

_CAPTURE_TIMEOUT_SECONDS = 2.0  # picamera2 has no timeout by default.
_PIXEL_FORMAT = "BGR888"  # libcamera's names are reversed: BGR888 arrays are in RGB order.
# At a width of 640 pixels, a child's face at 1 m would be too small. Multiples of 128 need no
# row padding.
_DEFAULT_SIZE = (1024, 768)
_WIDESCREEN_WIDTH = 1280
_MAX_WIDESCREEN_ASPECT_RATIO = 0.7  # Height divided by width.
_MAX_FPS = 30
_FRAME_DURATION_LIMITS_MICROSECONDS = (33_333, 83_333)  # 30 fps, down to 12 fps in low light.
_AF_MODE_CONTINUOUS = 2
_AE_EXPOSURE_MODE_SHORT = 1
_AE_FLICKER_MODE_MANUAL = 1
_MAX_TIMESTAMP_AGE_SECONDS = 1.0
_MIN_FULL_VIEW_AREA_FRACTION = 0.98

SensorMode = dict[str, Any]  # An element of Picamera2.sensor_modes.


class PiCamera(Camera):
    """libcamera sets the first frame's exposure, and `ExposureController` that of the rest.

    Args:
        mains_frequency_hz: 50 or 60. Exposure times are multiples of the lamps' flicker period.
    """

    def __init__(self, mains_frequency_hz: int = 50) -> None:
        # At its default level, libcamera would log the start of every round.
        os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
        self._mains_frequency_hz = mains_frequency_hz
        self._camera: Any = None
        self._exposure_controller: ExposureController | None = None
        self._metering = Metering()
        # Cached because Picamera2.sensor_modes configures the sensor once per mode.
        self._modes_by_sensor: dict[str, SensorMode | None] = {}

    def check_connection(self) -> None:
        check_isp()
        if not import_system_package("picamera2").Picamera2.global_camera_info():
            raise CameraMissingError("Camera not found: switch off and check the ribbon cable")

    def start(self) -> None:
        self.check_connection()
        try:
            self._start_stream()
        except Exception as error:  # The exception types differ between picamera2 releases.
            self.stop()
            if isinstance(error, DeviceError):
                raise
            if isinstance(error, PermissionError):
                raise CameraPermissionError(
                    f"Camera not allowed ({error}): join the group video"
                ) from error
            raise CameraBusyError(
                f"Camera does not start ({error}): close other programs that use it, "
                "or check the ribbon cable"
            ) from error

    def read(self) -> Frame:
        try:
            with self._camera.captured_request(wait=_CAPTURE_TIMEOUT_SECONDS) as request:
                image = request.make_array("main")
                metadata = request.get_metadata()
        except Exception as error:
            raise CameraUnresponsiveError("Camera not answering: check the ribbon cable") from error
        now = time.monotonic()
        sensor_time = metadata.get("SensorTimestamp", 0) / 1e9
        is_plausible = 0 <= now - sensor_time < _MAX_TIMESTAMP_AGE_SECONDS
        return self._control_exposure(image, sensor_time if is_plausible else now, metadata)

    def set_metering(self, metering: Metering) -> None:
        self._metering = metering

    def stop(self) -> None:
        camera = self._camera
        self._camera = None
        if camera is not None:
            # After a timeout the capture job is still queued, and stop() would block on it.
            for shutdown_step in (camera.cancel_all_and_flush, camera.stop, camera.close):
                with suppress(Exception):
                    shutdown_step()

    def _start_stream(self) -> None:
        self._camera = import_system_package("picamera2").Picamera2()
        self._camera.configure(self._camera.create_preview_configuration(**self._build_settings()))
        pixel_format = self._camera.camera_configuration()["main"]["format"]
        if pixel_format not in (_PIXEL_FORMAT, "MJPEG"):  # picamera2 decodes MJPEG to RGB.
            raise CameraFormatError(
                f"Camera has the unsupported pixel format {pixel_format}: "
                "for a webcam, set camera.source to its index"
            )
        self._metering = Metering()
        self._exposure_controller = None
        controls = self._camera.camera_controls
        # A USB camera has no AeFlickerMode, reports no gain, and keeps its own auto-exposure.
        if {"AeFlickerMode", "AnalogueGain", "ExposureTime"} <= controls.keys():
            min_gain, max_gain, _default_gain = controls["AnalogueGain"]
            self._exposure_controller = ExposureController(
                self._mains_frequency_hz, min_gain, max_gain
            )
        self._camera.start()

    def _control_exposure(self, image: Image, timestamp: float, metadata: dict[str, Any]) -> Frame:
        controller = self._exposure_controller
        product = metadata.get("ExposureTime", 0) * metadata.get("AnalogueGain", 0)
        if controller is None or product <= 0:
            return Frame(image, timestamp)
        frame_stops = math.log2(product)
        if exposure := controller.update_exposure(image, timestamp, frame_stops, self._metering):
            # picamera2 switches both controls to manual mode when they are nonzero.
            self._camera.set_controls(
                {"ExposureTime": exposure.time_microseconds, "AnalogueGain": exposure.gain}
            )
        return Frame(image, timestamp, controller.is_settled, controller.is_at_maximum)

    def _build_settings(self) -> dict[str, Any]:
        """Return the keyword arguments of `create_preview_configuration`."""
        controls = {
            "FrameDurationLimits": _FRAME_DURATION_LIMITS_MICROSECONDS,
            "AfMode": _AF_MODE_CONTINUOUS,
            "AeExposureMode": _AE_EXPOSURE_MODE_SHORT,
            "AeFlickerMode": _AE_FLICKER_MODE_MANUAL,
            "AeFlickerPeriod": get_flicker_period_microseconds(self._mains_frequency_hz),
        }
        supported_controls = self._camera.camera_controls
        settings: dict[str, Any] = {
            "main": {"format": _PIXEL_FORMAT, "size": _DEFAULT_SIZE},
            "queue": False,
            "controls": {name: controls[name] for name in controls if name in supported_controls},
        }
        if mode := self._get_sensor_mode():
            settings["sensor"] = {"output_size": mode["size"], "bit_depth": mode["bit_depth"]}
            settings["main"]["size"] = _compute_output_size(mode)
        return settings

    def _get_sensor_mode(self) -> SensorMode | None:
        sensor_name = self._camera.camera_properties.get("Model", "")
        if sensor_name not in self._modes_by_sensor:
            has_modes = {"ScalerCrop", "FrameDurationLimits"} <= self._camera.camera_controls.keys()
            modes = self._camera.sensor_modes if has_modes else []
            self._modes_by_sensor[sensor_name] = _select_full_view_mode(modes)
        return self._modes_by_sensor[sensor_name]


def _select_full_view_mode(modes: list[SensorMode]) -> SensorMode | None:
    """Return the fastest, then smallest, uncropped mode. libcamera's default may be cropped."""
    modes = [mode for mode in modes if "crop_limits" in mode]
    min_area = _MIN_FULL_VIEW_AREA_FRACTION * max(map(_compute_crop_area, modes), default=0)
    return max(
        (mode for mode in modes if _compute_crop_area(mode) >= min_area),
        key=lambda mode: (min(mode["fps"], _MAX_FPS), -mode["size"][0]),
        default=None,
    )


def _compute_crop_area(mode: SensorMode) -> int:
    _, _, width, height = mode["crop_limits"]
    return int(width * height)


def _compute_output_size(mode: SensorMode) -> tuple[int, int]:
    """Return an even (width, height) with the mode's aspect ratio; any other would be cropped."""
    _, _, crop_width, crop_height = mode["crop_limits"]
    aspect_ratio = crop_height / crop_width
    width = _DEFAULT_SIZE[0] if aspect_ratio > _MAX_WIDESCREEN_ASPECT_RATIO else _WIDESCREEN_WIDTH
    return width, 2 * round(width * aspect_ratio / 2)
