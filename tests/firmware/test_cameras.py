import numpy as np
import pytest

from makeaface_firmware.camera.base import RotatedCamera
from makeaface_firmware.camera.webcam import Webcam
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.playback import VideoFileCamera
from tests.support.devices import YELLOW


class FakeClock:
    def __init__(self, start_time):
        self.now = start_time

    def get_time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def test_video_file_camera_loops_at_native_frame_rate(video_path):
    clock = FakeClock(50)
    with VideoFileCamera(video_path, clock.get_time, clock.sleep) as camera:
        timestamps = [camera.read().timestamp for _ in range(7)]
    assert timestamps == pytest.approx(50 + np.arange(7) / 10)
    assert clock.now == pytest.approx(50.6)


def test_video_file_camera_after_slow_reader_delivers_no_burst(video_path):
    clock = FakeClock(0)
    with VideoFileCamera(video_path, clock.get_time, clock.sleep) as camera:
        camera.read()
        clock.sleep(5)
        assert [camera.read().timestamp for _ in range(2)] == pytest.approx([5, 5.1])


@pytest.mark.parametrize("content", [None, b"", b"not a video"])
def test_video_file_camera_with_invalid_file_raises_device_error(tmp_path, content, capfd):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    camera = VideoFileCamera(tmp_path / "bad.mp4")
    with pytest.raises(DeviceError, match=r"bad\.mp4"):
        camera.check_connection()
    with pytest.raises(DeviceError, match=r"bad\.mp4"), camera:
        camera.read()
    assert capfd.readouterr().err == ""


def test_rotated_camera_moves_top_half_to_bottom(video_path):
    with RotatedCamera(VideoFileCamera(video_path)) as camera:
        assert camera.read().image[-5, 5] == pytest.approx(YELLOW, abs=6)


def test_webcam_without_device_raises():
    with pytest.raises(DeviceError, match="Webcam 987"):
        Webcam(987).start()
