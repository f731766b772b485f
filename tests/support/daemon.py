"""Harnesses for the daemon: in process with devices that fail on demand, and as a real process."""

import datetime
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygame

from makeaface.config.schema import Config, DisplayConfig, PanelConfig
from makeaface.daemon.controller import KioskController
from makeaface.daemon.runtime.event_loop import SimulatedEventLoop
from makeaface.daemon.runtime.systemd import SystemdNotifier
from makeaface.daemon.service import ConfigReloader
from makeaface.devices import Devices, create_pipeline
from makeaface.drive_jobs.context import DrivePaths
from makeaface.game.machine import MENU_HOLD_SECONDS
from makeaface.game.menu.navigation import get_entries
from makeaface.game.pages.confirmation_page import CONFIRMATION_HOLD_SECONDS
from makeaface.game.pages.staff_code_pages import EnterStaffCodePage
from makeaface.ipc.client import send_request
from makeaface.simulation.autoplayer import get_scripted_expression
from makeaface.storage import BufferedStore, ClockSample, ClockSource
from makeaface.ui.screen_names import get_screen_name
from makeaface_firmware.camera.base import Camera, Frame
from makeaface_firmware.controls import Button, LedState
from makeaface_firmware.display import Display
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.panel.gpio import MockPanel
from makeaface_firmware.speaker import FakeSpeaker
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.types import FaceStatus, FrameResult
from tests.support.game import FACE, STAFF_CODE, make_scores
from tests.support.storage import read_stored_attempts
from tests.support.videos import write_video
from tests.support.waiting import wait_until

MAKEAFACE_ARGV = [sys.executable, "-m", "makeaface"]
FAKE_CONFIG = Config(panel=PanelConfig("fake"), display=DisplayConfig("fake", (800, 480)))
FAKE_DEVICES_TOML = '[panel]\nkind = "fake"\n[display]\nkind = "fake"\n[speaker]\nkind = "fake"\n'
START_DATE = datetime.date(2027, 1, 4)
_READ_TIMEOUT_SECONDS = 2


def write_blank_video(directory):
    """Write a 160x120 video without a face, and return its path."""
    return write_video(directory / "room.avi", [np.full((120, 160, 3), 120, np.uint8)] * 5, 15)


def write_fake_config(directory, video_path=None):
    """Write a config with fake devices and `video_path` (default: a blank video) as the camera."""
    config_path = directory / "config.toml"
    video_path = video_path or write_blank_video(directory)
    config_path.write_text(f"{FAKE_DEVICES_TOML}[camera]\nsource = '{video_path}'\n")
    return config_path


def wait_for_status(data_directory, *, timeout_seconds=90, **expected):
    """Poll the daemon until its status contains every item of `expected`, and return it."""
    return wait_until(
        lambda: send_request(data_directory, "status") or {},
        lambda status: status and expected.items() <= status.items(),
        timeout_seconds,
    )


def send_presses(data_directory, *buttons):
    for button in buttons:
        send_request(data_directory, "press", button=button)


@contextmanager
def run_daemon(data_directory, *argv, argv_prefix=(), **popen_options):
    """Yield the `makeaface run ARGV` process once it is ready, and kill it afterwards."""
    command = [*argv_prefix, *MAKEAFACE_ARGV, "run", "--data-dir", data_directory, *argv]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **popen_options) as process:

        def get_state():
            assert process.poll() is None, process.stderr.read()
            return (send_request(data_directory, "status") or {}).get("state")

        try:
            wait_until(get_state, lambda state: state == "ready")
            yield process
        finally:
            process.kill()


class FaultyCamera(Camera):
    """Fails while not `is_connected`, and for the next `failing_read_count` reads."""

    def __init__(self, event_loop, fps):
        self.event_loop = event_loop
        self.fps = fps
        self.is_connected = True
        self.is_on = False
        self.failing_read_count = 0

    def check_connection(self):
        if not self.is_connected:
            raise DeviceError("Camera not found")

    def start(self):
        self.check_connection()
        self.is_on = True

    def read(self):
        assert self.is_on
        if self.failing_read_count or not self.is_connected:
            self.failing_read_count = max(self.failing_read_count - 1, 0)
            self.event_loop.sleep(_READ_TIMEOUT_SECONDS)
            raise DeviceError("Camera not answering: check the ribbon cable")
        self.event_loop.sleep(1 / self.fps)
        return Frame(np.zeros((48, 64, 3), np.uint8), self.event_loop.get_time())

    def stop(self):
        self.is_on = False


class FaultyDisplay(Display):
    is_connected = True

    def check_connection(self):
        if not self.is_connected:
            raise DeviceError("Screen not found")


class FaultySpeaker(FakeSpeaker):
    """Cannot play an empty file."""

    is_connected = True

    def check_connection(self):
        if not self.is_connected:
            raise DeviceError("No sound")

    def play_clip(self, clip_path):
        if not clip_path.stat().st_size:
            raise DeviceError(f"{clip_path} cannot be played")
        super().play_clip(clip_path)


class FakePipeline:
    """Returns the scores of a pupil who follows every prompt, without running a model."""

    version = "m1"

    def __init__(self, harness):
        self._harness = harness
        self.scorer = SimpleNamespace(name="network", expressions=EXPRESSIONS)
        self.is_tracking = False
        self.last_baseline = None

    def process_frame(self, image, timestamp, baseline):
        self.is_tracking = True
        self.last_baseline = baseline
        scores = make_scores(get_scripted_expression(self._harness.state, timestamp))
        return FrameResult(FaceStatus.OK, timestamp, FACE, scores)

    def reset_tracking(self):
        self.is_tracking = False


class DaemonHarness:
    """The real controller with mock pins, on a simulated clock unless `event_loop` is given.

    Adjust its attributes, then call `start`. Actions return the harness, for chaining.
    """

    def __init__(self, data_directory, *, event_loop=None, fps=6):
        self.data_directory = data_directory
        self.drive_directory = data_directory and Path(f"{data_directory}-drive")
        self.config = FAKE_CONFIG
        self.event_loop = event_loop or SimulatedEventLoop()
        self.camera = FaultyCamera(self.event_loop, fps)
        self.panel = MockPanel(self.config.panel.pins)
        self.display = FaultyDisplay("fake", self.config.display.size)
        self.speaker = FaultySpeaker()
        self.pipeline = FakePipeline(self)
        self.clock_source = ClockSource.BATTERY
        self.systemd_messages = []
        self.start_date = START_DATE
        self.session_seed = "seed"  # Fixes the round ids and the order of the cues.
        self.setup_environment = None
        self._start_time = self.now
        self._exit_stack = ExitStack()

    def start(self, *, has_real_models=False):
        self.controller = KioskController(
            self.config,
            Devices(self.camera, self.panel, self.display, self.speaker),
            self._create_store,
            self.event_loop,
            SystemdNotifier(self.systemd_messages.append),
            history_directory=self.data_directory,
            drive_paths=self.data_directory
            and DrivePaths(self.data_directory, self.drive_directory),
            setup_environment=self.setup_environment,
            create_pipeline=create_pipeline if has_real_models else lambda name: self.pipeline,
        )
        self.controller.state = replace(self.state, session_seed=self.session_seed)
        self._exit_stack.enter_context(self.controller)
        return self.run_until(lambda: "READY=1" in self.systemd_messages)

    def stop(self):
        self._exit_stack.close()

    def restart(self, date=None):
        """Stop, and start again on a new simulated clock: on `date`, or else on the same date."""
        self.stop()
        self.event_loop = self.camera.event_loop = SimulatedEventLoop()
        self.start_date = date or self.start_date
        self._start_time = self.now
        self.session_seed += "+"
        self.systemd_messages.clear()
        return self.start()

    @property
    def now(self):
        return self.event_loop.get_time()

    @property
    def state(self):
        return self.controller.state

    @property
    def screen_name(self):
        return get_screen_name(self.state)

    @property
    def screen_pixels(self):
        return pygame.image.tobytes(self.display.surface, "RGB")

    @property
    def leds(self):
        return self.panel.get_led_state()

    @property
    def status_text(self):
        """The status as `systemctl status` shows it."""
        updates = [text for text in self.systemd_messages if text.startswith("STATUS=")]
        return updates[-1].removeprefix("STATUS=")

    @property
    def stored_attempts(self):
        return read_stored_attempts(self.data_directory)

    @property
    def stored_outcomes(self):
        return [record.outcome for record in self.stored_attempts]

    def press_buttons(self, *buttons, hold_seconds=0.12):
        for button in buttons:
            self.panel.set_button(button, is_pressed=True)
            self.run_for(hold_seconds)
            self.panel.set_button(button, is_pressed=False)
            self.run_for(0.05)
        return self

    def open_menu(self, *label_keys):
        """Open the staff menu, with STAFF_CODE if asked, and activate the entries in order."""
        self.press_buttons(Button.OK, hold_seconds=MENU_HOLD_SECONDS + 0.2)
        if isinstance(self.state.scene, EnterStaffCodePage):
            self.press_buttons(*STAFF_CODE)
        return self.select_entries(*label_keys)

    def select_entries(self, *label_keys):
        for label_key in label_keys:
            scene = self.state.scene
            page_keys = [entry.label.key for entry in get_entries(self.state, scene)]
            press_count = (page_keys.index(label_key) - scene.selected_index) % len(page_keys)
            self.press_buttons(*[Button.NEXT] * press_count, Button.OK)
        return self

    def confirm_by_holding(self):
        return self.press_buttons(Button.OK, hold_seconds=CONFIRMATION_HOLD_SECONDS + 0.2)

    def run_for(self, duration_seconds):
        end_time = self.now + duration_seconds
        self.controller.run_once(duration_seconds)
        while self.now < end_time:
            self.controller.run_once(max(end_time - self.now, 1e-6))
        return self

    def run_until(self, condition, timeout_seconds=200):
        """Run until `condition`, a screen name or a predicate, holds."""
        deadline = self.now + timeout_seconds
        while not (condition() if callable(condition) else self.screen_name == condition):
            assert self.now < deadline, f"timed out on {self.screen_name}: {self.status_text}"
            self.controller.run_once()
        return self

    def run_until_second_attempt(self):
        """Start a request round, finish its first attempt and start scoring the second."""
        self.press_buttons(Button.REQUEST, Button.NEXT)
        return self.run_until("result").run_until("trying")

    def assert_recovery(self, timeout_seconds=35):
        """Run until the status is "Ready", and assert that only the start LEDs are lit."""
        self.run_until(lambda: self.status_text == "Ready", timeout_seconds)
        assert self.leds == LedState(is_request_lit=True, is_imitate_lit=True)

    def reload_config(self, **changes):
        ConfigReloader(self.controller, lambda: replace(self.config, **changes)).reload_config()
        return self.run_for(0.5)

    def _create_store(self):
        def read_clock():
            elapsed = datetime.timedelta(seconds=self.now - self._start_time)
            return ClockSample(self.start_date + elapsed, self.now, self.clock_source)

        return BufferedStore(self.data_directory, self.config.retention_days, read_clock)
