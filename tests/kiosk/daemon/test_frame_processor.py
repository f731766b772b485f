from unittest.mock import Mock

from makeaface.daemon.vision.capture_session import CaptureSession
from makeaface.daemon.vision.frame_processor import FrameProcessor
from makeaface_firmware.camera.base import Frame


def process_frames(session, timestamps):
    """Queue one frame for each timestamp, run one job, and return the processed timestamps."""
    pipeline = Mock()
    processor = FrameProcessor(on_result_ready=Mock())
    processor.set_pipeline(pipeline)
    for timestamp in timestamps:
        session.frames.put_value(Frame(None, timestamp))
    processor.process_latest_frame(session)
    assert session.frames.pop_value() is None
    return [call.args[1] for call in pipeline.process_frame.call_args_list]


def test_frame_processor_with_backlog_processes_only_latest_frame():
    assert process_frames(CaptureSession(), [1, 2, 3]) == [3]


def test_frame_processor_after_stop_discards_frame():
    session = CaptureSession()
    session.stop_event.set()
    assert process_frames(session, [1]) == []
