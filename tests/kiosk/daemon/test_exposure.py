"""A round on a simulated sensor: the game, the pipeline and exposure control together."""

import sys
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from makeaface.daemon.vision.face_meter import FaceMeter
from makeaface.simulation.autoplayer import get_scripted_expression
from makeaface_firmware.camera import picamera
from makeaface_firmware.camera.base import Frame, Region
from makeaface_firmware.camera.picamera import PiCamera
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from makeaface_models.types import FaceLocation, FaceStatus, FrameResult
from tests.support.daemon import DaemonHarness
from tests.support.scenes import render_pupil
from tests.support.sensor import SimulatedSensor


@pytest.fixture
def harness(tmp_path):
    kiosk = DaemonHarness(tmp_path)
    yield kiosk
    kiosk.stop()


@cache
def create_backlit_scene(expression=Expression.NEUTRAL):
    """The synthetic pupil, with a window 5 stops brighter than the room on both sides."""
    radiance = (render_pupil(expression) / np.float32(255)) ** 2.2 / 4
    radiance[:, :180] = radiance[:, -180:] = 8
    return radiance


def test_face_meter_follows_refused_face_and_forgets_it_after_timeout():
    meter = FaceMeter()
    image = np.zeros((100, 200, 3), np.uint8)
    location = FaceLocation((20, 20, 40, 40))
    meter.add_result(Frame(image, 10), FrameResult(FaceStatus.BACKLIT, location=location))
    meter.add_result(Frame(image, 11), FrameResult(FaceStatus.NO_FACE))
    assert meter.region == Region(0.15, 0.3, 0.25, 0.5)
    meter.add_result(Frame(image, 13), FrameResult(FaceStatus.NO_FACE))
    assert meter.region is None


@pytest.mark.parametrize(("is_settled", "expected_seconds"), [(True, 1), (False, 4)])
def test_baseline_waits_for_exposure_to_settle_but_not_forever(
    harness, monkeypatch, is_settled, expected_seconds
):
    read_frame = harness.camera.read
    monkeypatch.setattr(
        harness.camera, "read", lambda: replace(read_frame(), is_exposure_settled=is_settled)
    )
    harness.start().press_buttons(Button.REQUEST).run_until("framing")
    start_time = harness.now
    harness.run_until("resting")
    assert harness.now - start_time == pytest.approx(expected_seconds, abs=0.5)


@pytest.mark.slow
def test_backlit_face_is_exposed_before_baseline_and_held_during_attempt(harness, monkeypatch):
    sensor = SimulatedSensor(create_backlit_scene())
    light = SimpleNamespace(intensity=1)

    def advance_scene(frame_seconds):
        harness.event_loop.sleep(3 * frame_seconds)  # 10 fps, for speed.
        expression = get_scripted_expression(harness.state, harness.now)
        sway_pixels = round(2 * np.sin(3 * harness.now))  # A motionless face is a poster.
        sensor.radiance = (
            np.roll(create_backlit_scene(expression), sway_pixels, 1) * light.intensity
        )

    sensor.sleep = advance_scene
    monkeypatch.setitem(sys.modules, "picamera2", sensor.create_module())
    monkeypatch.setattr(picamera, "time", SimpleNamespace(monotonic=lambda: harness.now))
    harness.camera = PiCamera()
    harness.start(has_real_models=True).press_buttons(Button.REQUEST, Button.NEXT)
    harness.run_until("resting", timeout_seconds=10)
    assert harness.controller.vision.latest_frame.is_exposure_settled
    baseline_start = len(sensor.exposures)
    assert np.prod(sensor.exposures[-1]) > 16 * np.prod(sensor.exposures[0])

    harness.run_until("trying")
    light.intensity = 2
    harness.run_until("result")
    assert len(set(sensor.exposures[baseline_start:])) == 1
    assert harness.state.scene.round.attempts[-1].outcome == "scored"
    harness.run_for(1.8)
    assert np.prod(sensor.exposures[-1]) < 0.75 * np.prod(sensor.exposures[baseline_start])
