"""A school week on a manual clock, with real threads, models, video decoding and storage."""

import gc
import os
import threading
from pathlib import Path
from typing import NamedTuple

import pytest

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface_firmware.controls import Button
from makeaface_firmware.playback import VideoFileCamera
from makeaface_models.expressions import Expression
from tests.support.daemon import DaemonHarness
from tests.support.videos import write_video

DAY_COUNT = 5
ROUNDS_PER_DAY = 12
ATTEMPTS_PER_ROUND = 4


class ManualClockEventLoop(EventLoop):
    """Runs real threads on a clock that only the test advances."""

    current_time = 0.0

    def get_time(self):
        return self.current_time

    def wait_for_callbacks(self, timeout_seconds):
        return super().wait_for_callbacks(min(timeout_seconds, 0.001))


class ResourceUsage(NamedTuple):
    resident_megabytes: float
    object_count: int
    thread_count: int
    descriptor_count: int


def measure_resource_usage():
    gc.collect()
    page_count = int(Path("/proc/self/statm").read_text().split()[1])
    return ResourceUsage(
        page_count * os.sysconf("SC_PAGESIZE") / 1e6,
        len(gc.get_objects()),
        threading.active_count(),
        len(list(Path("/proc/self/fd").iterdir())),
    )


@pytest.fixture
def kiosk(tmp_path):
    harness = DaemonHarness(tmp_path / "data", event_loop=ManualClockEventLoop())
    yield harness
    harness.stop()


@pytest.mark.slow
def test_week_of_rounds_leaks_no_memory_threads_or_descriptors(kiosk, tmp_path):
    image = SyntheticPupil().render_frame(Expression.NEUTRAL, 0)
    event_loop = kiosk.event_loop
    frame_permits = threading.Semaphore(0)
    kiosk.camera = VideoFileCamera(
        write_video(tmp_path / "neutral.avi", [image] * 5, fps=4),
        event_loop.get_time,
        lambda seconds: frame_permits.acquire(timeout=0.02),
    )
    controller = kiosk.start(has_real_models=True).controller

    def press_buttons(*buttons):
        for button in buttons:
            for is_pressed in (True, False):
                event_loop.current_time += 0.1
                kiosk.panel.set_button(button, is_pressed=is_pressed)
                controller.run_once()

    def process_next_frame():
        event_loop.current_time += 0.25
        previous_frame = controller.vision.latest_frame
        frame_permits.release()
        kiosk.run_until(
            lambda: (
                controller.vision.latest_frame is not previous_frame or not controller.is_in_round
            )
        )

    def wait_for_workers():
        kiosk.run_until(lambda: not controller.vision.is_camera_active)
        kiosk.run_until(controller.storage.refresh_classroom().done)

    daily_usage = []
    for _ in range(DAY_COUNT):
        for round_index in range(ROUNDS_PER_DAY):
            press_buttons(Button.IMITATE if round_index % 2 else Button.REQUEST, Button.NEXT)
            for _ in range(18):  # Covers framing, the baseline and the start of an attempt.
                process_next_frame()
            press_buttons(Button.BREAK, Button.OK, Button.OK)
            while controller.is_in_round:
                press_buttons(Button.NEXT)
            wait_for_workers()
        event_loop.current_time += 86_400
        controller.run_once()
        wait_for_workers()
        daily_usage.append(measure_resource_usage())
    assert len(kiosk.stored_attempts) == DAY_COUNT * ROUNDS_PER_DAY * ATTEMPTS_PER_ROUND
    initial = daily_usage[1]  # The first day fills the caches.
    final = daily_usage[-1]
    assert final.resident_megabytes - initial.resident_megabytes < 10, daily_usage
    assert final.object_count - initial.object_count < 3000, daily_usage
    assert final.thread_count == initial.thread_count
    assert final.descriptor_count == initial.descriptor_count
