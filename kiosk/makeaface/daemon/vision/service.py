"""Camera thread -> latest frame -> inference thread -> `FrameProcessed` on the main thread."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.daemon.vision.camera_capture import UNRESPONSIVE_FAULT_KEY, CameraCapture
from makeaface.daemon.vision.capture_session import CaptureSession
from makeaface.daemon.vision.face_meter import FaceMeter
from makeaface.daemon.vision.frame_processor import FrameProcessor
from makeaface.devices import PipelineFactory
from makeaface.domain.faults import Component
from makeaface.game.events import Event, FrameProcessed
from makeaface_firmware.camera.base import Camera, Frame, Metering
from makeaface_models.errors import ModelError
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scoring.baseline import FaceBaseline

_FRAME_RATE_WINDOW_FRAMES = 60
_MIN_FRAME_RATE_WINDOW_SECONDS = 0.5


class VisionService:
    """The main thread's interface to the camera and inference threads. No method blocks."""

    def __init__(
        self,
        event_loop: EventLoop,
        faults: FaultRegistry,
        send_event: Callable[[Event], None],
        camera: Camera,
        create_pipeline: PipelineFactory,
    ) -> None:
        self.latest_frame: Frame | None = None  # The last result's frame, for the self-view.
        self.frames_per_second: float | None = None
        self._event_loop = event_loop
        self._faults = faults
        self._send_event = send_event
        self._create_pipeline = create_pipeline
        self._session: CaptureSession | None = None
        self._capture_future: Future[None] | None = None
        self._baseline: FaceBaseline | None = None
        self._face_meter = FaceMeter()
        self._result_times: deque[float] = deque(maxlen=_FRAME_RATE_WINDOW_FRAMES)
        self._camera_worker = event_loop.create_worker(Component.CAMERA)
        self._inference_worker = event_loop.create_worker(Component.MODEL)
        self._processor = FrameProcessor(self._wrap_for_main_thread(self._on_result_ready))
        self._capture = CameraCapture(
            camera, faults, self._submit_frame, self._wrap_for_main_thread(self._on_capture_failed)
        )

    @property
    def is_camera_active(self) -> bool:
        """True from before the camera starts until its `stop` has returned."""
        return self._capture_future is not None and not self._capture_future.done()

    def set_capture_enabled(self, is_enabled: bool) -> None:
        """Call on every loop iteration: a start is deferred while the camera is still stopping."""
        if is_enabled and self._session is None and not self.is_camera_active:
            self._session = CaptureSession()
            iterations = self._capture.capture_frames(self._session)
            self._capture_future = self._camera_worker.submit_loop(iterations)
            self._event_loop.call_when_done(self._capture_future, lambda: None)  # Updates the lamp.
        elif not is_enabled and self._session:
            self._session.stop_event.set()
            self._session = None
            self.latest_frame = None
            self._face_meter = FaceMeter()
            self._result_times.clear()
            self.set_baseline(None)
            self._inference_worker.submit_job(self._processor.reset_tracking)

    def set_baseline(self, baseline: FaceBaseline | None) -> None:
        if baseline is not self._baseline:
            self._baseline = baseline
            self._inference_worker.submit_job(partial(self._processor.set_baseline, baseline))

    def update_metering(self, *, is_locked: bool) -> None:
        """Pass the latest face position, and whether to hold the exposure, to the camera thread."""
        if self._session:
            self._session.metering.put_value(Metering(self._face_meter.region, is_locked))

    def check_camera(self) -> Future[bool]:
        return self._camera_worker.submit_job(self._capture.check_connection)

    def set_camera(self, camera: Camera) -> None:
        self._camera_worker.submit_job(partial(self._capture.set_camera, camera))
        self._faults.set_fault(Component.CAMERA, None, UNRESPONSIVE_FAULT_KEY)
        self.check_camera()

    def load_pipeline(self, scorer_name: str) -> Future[FacePipeline]:
        """Load `scorer_name` on the inference thread. The future raises ModelError on failure."""
        return self._inference_worker.submit_job(
            partial(self._create_pipeline, scorer_name), expected_errors=(ModelError,)
        )

    def set_pipeline(self, pipeline: FacePipeline) -> None:
        """Transfer ownership of `pipeline` to the inference thread."""
        self._inference_worker.submit_job(partial(self._processor.set_pipeline, pipeline))

    def _wrap_for_main_thread(
        self, callback: Callable[[CaptureSession], None]
    ) -> Callable[[CaptureSession], None]:
        return lambda session: self._event_loop.call_soon_threadsafe(partial(callback, session))

    def _submit_frame(self, session: CaptureSession) -> None:
        """Runs on the camera thread, so that inference does not wait for the screen's repaint."""
        self._inference_worker.submit_job(partial(self._processor.process_latest_frame, session))

    def _on_result_ready(self, session: CaptureSession) -> None:
        frame_and_result = session.results.pop_value()
        if frame_and_result is None or session is not self._session:
            return
        self.latest_frame, result = frame_and_result
        self._face_meter.add_result(self.latest_frame, result)
        self._result_times.append(self._event_loop.get_time())
        window_seconds = self._result_times[-1] - self._result_times[0]
        if window_seconds > _MIN_FRAME_RATE_WINDOW_SECONDS:
            self.frames_per_second = round((len(self._result_times) - 1) / window_seconds, 1)
        self._send_event(FrameProcessed(result, self.latest_frame.is_exposure_settled))

    def _on_capture_failed(self, session: CaptureSession) -> None:
        # The registry sends only changes, but a round that meets a known fault must also end.
        if session is self._session:
            self._faults.notify_game(Component.CAMERA)
