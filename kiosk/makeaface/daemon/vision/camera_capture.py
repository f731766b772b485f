"""The camera thread's jobs."""

from collections.abc import Callable, Iterator

from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.daemon.vision.capture_session import CaptureSession
from makeaface.domain.faults import Component
from makeaface_firmware.camera.base import Camera
from makeaface_firmware.errors import DeviceError

DISCONNECTED_FAULT_KEY = "disconnected"
UNRESPONSIVE_FAULT_KEY = "unresponsive"  # A connection check cannot clear it; a frame does.


class CameraCapture:
    """Owned by the camera thread. The callbacks run on that thread."""

    def __init__(
        self,
        camera: Camera,
        faults: FaultRegistry,
        on_frame_ready: Callable[[CaptureSession], None],
        on_failure: Callable[[CaptureSession], None],
    ) -> None:
        self._camera = camera
        self._faults = faults
        self._on_frame_ready = on_frame_ready
        self._on_failure = on_failure

    def set_camera(self, camera: Camera) -> None:
        self._camera = camera

    def check_connection(self) -> bool:
        try:
            self._camera.check_connection()
        except DeviceError as error:
            self._faults.post_fault(Component.CAMERA, error, DISCONNECTED_FAULT_KEY)
            self._faults.post_fault(Component.CAMERA, None, UNRESPONSIVE_FAULT_KEY)
            return False
        self._faults.post_fault(Component.CAMERA, None, DISCONNECTED_FAULT_KEY)
        return True

    def capture_frames(self, session: CaptureSession) -> Iterator[None]:
        """Capture until `session.stop_event` is set, yielding after each frame.

        A read error restarts the camera. The session fails if a start produces no frame.
        The camera is stopped however the generator ends.
        """
        try:
            while not session.stop_event.is_set():
                yield from self._stream_frames(session)
        except DeviceError as error:
            if self.check_connection():
                self._faults.post_fault(Component.CAMERA, error, UNRESPONSIVE_FAULT_KEY)
            self._on_failure(session)

    def _stream_frames(self, session: CaptureSession) -> Iterator[None]:
        """Start the camera, capture until a stop or a read error, and stop the camera.

        Raises:
            DeviceError: If the start or the first read fails.
        """
        try:
            self._camera.start()
            self._capture_frame(session)
            for fault_key in (DISCONNECTED_FAULT_KEY, UNRESPONSIVE_FAULT_KEY):
                self._faults.post_fault(Component.CAMERA, None, fault_key)
            yield
            while not session.stop_event.is_set():
                try:
                    self._capture_frame(session)
                except DeviceError:
                    break
                yield
        finally:
            self._camera.stop()
        if not session.stop_event.is_set():
            yield  # The restart gets its own stall timeout.

    def _capture_frame(self, session: CaptureSession) -> None:
        if metering := session.metering.pop_value():
            self._camera.set_metering(metering)
        if session.frames.put_value(self._camera.read()):
            self._on_frame_ready(session)
