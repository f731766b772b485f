"""Shutdown, Break and reload with each worker on its own thread."""

import threading
import time

import pytest

from makeaface.daemon.request_handler import RequestHandler
from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.game.events import ButtonPressed, ButtonReleased
from makeaface.ipc.server import Request
from makeaface_firmware.controls import Button
from tests.support.daemon import DaemonHarness


@pytest.fixture
def kiosk(tmp_path):
    """A kiosk in a round, whose `camera_events` lists each start and stop with the lamp's level."""
    harness = DaemonHarness(tmp_path / "data", event_loop=EventLoop(), fps=100)
    harness.camera_events = []
    camera = harness.camera
    start_camera = camera.start
    stop_camera = camera.stop
    close_panel = harness.panel.close

    def record_start():
        harness.camera_events.append(("start", harness.leds.is_camera_lit))
        start_camera()

    def record_stop():
        time.sleep(0.02)  # Gives the main thread time to turn the lamp off too early.
        harness.camera_events.append(("stop", harness.leds.is_camera_lit))
        stop_camera()

    def record_close():
        harness.camera_events.append(("panel closed", camera.is_on))
        close_panel()

    camera.start = record_start
    camera.stop = record_stop
    harness.start()
    harness.panel.close = record_close
    send_presses(harness, Button.REQUEST)
    harness.run_until(lambda: harness.controller.vision.latest_frame)
    yield harness
    harness.stop()


def send_presses(kiosk, *buttons):
    """Queue presses for one loop iteration, so that no timeout can fall between them."""
    for button in buttons:
        kiosk.controller.send_event(ButtonPressed(button))
        kiosk.controller.send_event(ButtonReleased(button))
    kiosk.controller.run_once()


def test_shutdown_during_round_stops_camera_before_lamp(kiosk):
    send_presses(kiosk, Button.NEXT, Button.NEXT)
    kiosk.stop()
    assert kiosk.camera_events == [("start", True), ("stop", True), ("panel closed", False)]
    assert kiosk.stored_outcomes[0] == "skipped"


def test_shutdown_with_stalled_camera_leaves_lamp_lit(kiosk, monkeypatch):
    monkeypatch.setattr("makeaface.daemon.runtime.event_loop.JOIN_TIMEOUT_SECONDS", 0.05)
    stall_event = threading.Event()
    resume_event = threading.Event()
    read_frame = kiosk.camera.read

    def read_after_stall():
        stall_event.set()
        resume_event.wait()
        return read_frame()

    kiosk.camera.read = read_after_stall
    assert stall_event.wait(60)
    try:
        kiosk.stop()
        assert kiosk.camera.is_on and kiosk.leds.is_camera_lit
    finally:
        resume_event.set()


def test_break_stops_camera_before_lamp_and_ok_restarts_it(kiosk):
    kiosk.panel.set_button(Button.BREAK, is_pressed=True)
    kiosk.run_until(lambda: not kiosk.leds.is_camera_lit)
    assert kiosk.screen_name == "break" and not kiosk.camera.is_on
    assert kiosk.controller.vision.latest_frame is None
    send_presses(kiosk, Button.OK)
    kiosk.run_until(lambda: kiosk.controller.vision.latest_frame)
    assert kiosk.camera_events == [("start", True), ("stop", True), ("start", True)]


def test_repeated_break_and_resume_never_overlaps_camera_runs(kiosk):
    for _ in range(10):
        send_presses(kiosk, Button.BREAK, Button.OK)
        kiosk.run_for(0.01)
    kiosk.run_until(lambda: kiosk.controller.vision.latest_frame).stop()
    run_count = len(kiosk.camera_events) // 2
    assert run_count >= 2
    assert kiosk.camera_events[:-1] == [("start", True), ("stop", True)] * run_count


def test_reload_is_applied_after_round_ends_and_camera_stops(kiosk):
    assert kiosk.reload_config(language="fr").controller.config.language == "en"
    send_presses(kiosk, Button.BREAK, Button.NEXT)
    kiosk.run_until(lambda: kiosk.controller.config.language == "fr")
    assert not kiosk.camera.is_on
    send_presses(kiosk, Button.REQUEST)
    played_clips = kiosk.speaker.played_clips
    kiosk.run_until(
        lambda: any(path.match("fr/voice/intro.request.ogg") for path in list(played_clips))
    )


def test_device_lease_closes_panel_only_after_camera_stops(kiosk):
    request = Request({"request": "lease", "resource": "devices"})
    RequestHandler(kiosk.controller).on_request(request)
    send_presses(kiosk, Button.BREAK, Button.NEXT)
    kiosk.run_until(request.response.done)
    assert kiosk.camera_events == [("start", True), ("stop", True), ("panel closed", False)]
