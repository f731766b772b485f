"""Latency and resource use of the running kiosk: `python benchmarks/daemon.py [VIDEO]`.

Runs the real daemon with real threads, mock pins, a 1280×720 off-screen display and a video as
the camera. Run it on an idle machine: every figure except the CPU times is wall-clock time.
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from makeaface.config.loader import load_config
from makeaface.daemon.controller import KioskController
from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.systemd import SystemdNotifier
from makeaface.devices import create_devices
from makeaface.domain.records import generate_id
from makeaface.domain.store_commands import SaveAttempt
from makeaface.game.state import RoundScene
from makeaface.ipc.client import send_request
from makeaface.storage import BufferedStore
from makeaface.ui.screen_names import get_screen_name
from makeaface_firmware.controls import Button
from makeaface_firmware.panel.gpio import MockPanel
from makeaface_lab.paths import get_data_root

MAKEAFACE_ARGV = [sys.executable, "-m", "makeaface"]
FAKE_DEVICES_TOML = '[panel]\nkind = "fake"\n[display]\nkind = "fake"\n[speaker]\nkind = "fake"\n'
START_COUNT = 5
STATUS_COUNT = 11
IDLE_SECONDS = 35  # Longer than the longest timer interval.
WRITES_PER_SECOND = 5  # A real round writes once in five seconds.

PRESS_LATENCY = "button to changed screen"
PRESS_CPU = "  CPU time meanwhile"
FRAME_LATENCY = "frame captured to gauge moved"
FRAME_CPU = "  CPU time since the last frame"
BREAK_LATENCY = "Break to camera off"


def print_percentiles(label: str, durations_seconds: Sequence[float]) -> None:
    durations_ms = sorted(1000 * seconds for seconds in durations_seconds)
    median_ms = statistics.median(durations_ms)
    p99_ms = durations_ms[round(0.99 * (len(durations_ms) - 1))]
    print(f"{label:34}{median_ms:7.1f} ms median {p99_ms:7.1f} ms p99   (n = {len(durations_ms)})")


def read_cpu_seconds(pid: int) -> float:
    schedstat_paths = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in schedstat_paths) / 1e9


def time_command(argv: list[str]) -> tuple[float, float]:
    """Return the wall-clock and CPU seconds of running `argv`."""

    def read_child_cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start_time = time.monotonic()
    start_cpu_seconds = read_child_cpu_seconds()
    subprocess.run(argv, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - start_time, read_child_cpu_seconds() - start_cpu_seconds


def wait_until_ready(data_directory: Path, poll_interval_seconds: float) -> None:
    while (send_request(data_directory, "status") or {}).get("state") != "ready":
        time.sleep(poll_interval_seconds)


@contextmanager
def run_daemon(config_path: Path, data_directory: Path) -> Iterator[int]:
    """Yield the process id of a daemon that has become ready."""
    argv = [*MAKEAFACE_ARGV, "run", "--config", str(config_path), "--data-dir", str(data_directory)]
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until_ready(data_directory, 0.01)
            yield process.pid
        finally:
            process.terminate()


def measure_process(config_path: Path, data_directory: Path) -> None:
    """Print the startup time, the cost of `status` and the idle CPU use."""
    startup_seconds = []
    startup_cpu_seconds = []
    for _ in range(START_COUNT):
        start_time = time.monotonic()
        with run_daemon(config_path, data_directory) as pid:
            startup_seconds.append(time.monotonic() - start_time)
            startup_cpu_seconds.append(read_cpu_seconds(pid))
    print_percentiles("start to ready", startup_seconds)
    print_percentiles("  its CPU time", startup_cpu_seconds)
    with run_daemon(config_path, data_directory) as pid:
        status_argv = [*MAKEAFACE_ARGV, "status", "--data-dir", str(data_directory)]
        timings = [time_command(status_argv) for _ in range(STATUS_COUNT)]
        print_percentiles("makeaface status", [wall_seconds for wall_seconds, _ in timings])
        print_percentiles("  its CPU time", [cpu_seconds for _, cpu_seconds in timings])
        start_cpu_seconds = read_cpu_seconds(pid)
        time.sleep(IDLE_SECONDS)
        idle_fraction = (read_cpu_seconds(pid) - start_cpu_seconds) / IDLE_SECONDS
        print(f"{'idle':34}{100 * idle_fraction:7.2f} % of a core")


class ButtonScript:
    """Presses buttons at randomized times, on its own thread, and records when."""

    def __init__(self, controller: KioskController, panel: MockPanel) -> None:
        self.press_times: list[tuple[float, float]] = []  # Wall-clock and process CPU seconds.
        self.break_times: list[float] = []
        self._controller = controller
        self._panel = panel
        self._rng = random.Random(0)

    def play_rounds(self, round_count: int) -> None:
        time.sleep(1)
        for start_button in islice(cycle([Button.REQUEST, Button.IMITATE]), round_count):
            self._press_button(start_button, 0.3)
            self._press_button(Button.NEXT, 0.3)
            while get_screen_name(self._controller.state) != "trying":
                time.sleep(0.05)
            while self._controller.is_in_round:
                self._press_button(Button.BREAK, 0.6)
                self._press_button(Button.OK, 0.1)
                self._press_button(Button.OK, 0.8)
                self._press_button(Button.NEXT, 0.1)
        self._controller.event_loop.call_soon_threadsafe(self._controller.request_stop)

    def _press_button(self, button: Button, delay_seconds: float) -> None:
        time.sleep(delay_seconds + self._rng.random() / 10)
        self.press_times.append((time.monotonic(), time.process_time()))
        if button == Button.BREAK:
            self.break_times.append(time.monotonic())
        self._panel.set_button(button, is_pressed=True)
        time.sleep(0.12)
        self._panel.set_button(button, is_pressed=False)


def measure_main_loop(config_path: Path, data_directory: Path, round_count: int) -> None:
    """Print button and frame latencies under extra store writes. CPU times sum all threads."""
    config = load_config(config_path)
    devices = create_devices(config)
    assert isinstance(devices.panel, MockPanel)
    create_store = partial(BufferedStore, data_directory)
    controller = KioskController(config, devices, create_store, EventLoop(), SystemdNotifier())
    script = ButtonScript(controller, devices.panel)
    samples: dict[str, list[float]] = defaultdict(list)
    last_record = None
    last_write_time = 0.0
    last_frame_cpu_seconds = 0.0
    with controller:
        threading.Thread(target=script.play_rounds, args=[round_count], daemon=True).start()
        while not controller.is_stopping:
            previous_press_time = controller.state.last_press_time
            previous_frame = controller.vision.latest_frame
            controller.run_once()  # Returns after the screen is presented.
            now = time.monotonic()
            cpu_seconds = time.process_time()
            if controller.state.last_press_time != previous_press_time:
                press_time, press_cpu_seconds = script.press_times.pop()
                samples[PRESS_LATENCY].append(now - press_time)
                samples[PRESS_CPU].append(cpu_seconds - press_cpu_seconds)
            if script.break_times and not controller.vision.is_camera_active:
                samples[BREAK_LATENCY].append(now - script.break_times.pop())
            frame = controller.vision.latest_frame
            is_new_frame = frame is not previous_frame
            if frame and is_new_frame and get_screen_name(controller.state) == "trying":
                samples[FRAME_LATENCY].append(now - frame.timestamp)
                samples[FRAME_CPU].append(cpu_seconds - last_frame_cpu_seconds)
            if is_new_frame or not previous_frame:
                last_frame_cpu_seconds = cpu_seconds
            if isinstance(scene := controller.state.scene, RoundScene) and scene.round.attempts:
                last_record = scene.round.attempts[-1]
            if last_record and now - last_write_time > 1 / WRITES_PER_SECOND:
                last_write_time = now
                extra_record = replace(last_record, round_id=generate_id())
                controller.storage.apply_effect(SaveAttempt(extra_record))
    for label in (PRESS_LATENCY, PRESS_CPU, FRAME_LATENCY, FRAME_CPU, BREAK_LATENCY):
        print_percentiles(label, samples[label])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default_video_path = get_data_root() / "videos/rest_smile_rest.mp4"
    parser.add_argument("video", nargs="?", type=Path, default=default_video_path)
    parser.add_argument("--rounds", type=int, default=8)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory_name:
        config_path = Path(directory_name) / "config.toml"
        video_path = arguments.video.absolute()
        config_path.write_text(f"{FAKE_DEVICES_TOML}[camera]\nsource = '{video_path}'\n")
        data_directory = Path(directory_name) / "data"
        measure_process(config_path, data_directory)
        measure_main_loop(config_path, data_directory, arguments.rounds)


if __name__ == "__main__":
    main()
