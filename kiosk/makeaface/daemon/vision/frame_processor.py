"""The inference thread's jobs."""

from collections.abc import Callable

from makeaface.daemon.vision.capture_session import CaptureSession
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scoring.baseline import FaceBaseline


class FrameProcessor:
    """Owned by the inference thread. `on_result_ready` runs on that thread."""

    def __init__(self, on_result_ready: Callable[[CaptureSession], None]) -> None:
        self._on_result_ready = on_result_ready
        self._pipeline: FacePipeline | None = None
        self._baseline: FaceBaseline | None = None

    def set_pipeline(self, pipeline: FacePipeline) -> None:
        self._pipeline = pipeline

    def set_baseline(self, baseline: FaceBaseline | None) -> None:
        self._baseline = baseline

    def reset_tracking(self) -> None:
        if self._pipeline:
            self._pipeline.reset_tracking()

    def process_latest_frame(self, session: CaptureSession) -> None:
        frame = session.frames.pop_value()
        if frame is None or self._pipeline is None or session.stop_event.is_set():
            return
        result = self._pipeline.process_frame(frame.image, frame.timestamp, self._baseline)
        if session.results.put_value((frame, result)):
            self._on_result_ready(session)
