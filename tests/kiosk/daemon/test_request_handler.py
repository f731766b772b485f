"""Socket requests, passed directly to the handler on a simulated clock."""

import pytest

from makeaface.daemon.request_handler import RequestHandler
from makeaface.ipc.protocol import RequestError
from makeaface.ipc.server import Request
from makeaface.storage import BufferedStore
from makeaface_firmware.controls import Button
from tests.support.storage import add_pupil


@pytest.fixture
def handler(kiosk):
    return RequestHandler(kiosk.start().controller)


@pytest.fixture
def request_sender(kiosk, handler):
    def submit_request(request_type, **parameters):
        request = Request({"request": request_type, **parameters})
        handler.on_request(request)
        kiosk.run_for(0.1)
        return request

    return submit_request


def test_status_has_released_keys(request_sender):
    status = request_sender("status").response.result(0)
    expected_keys = "state message in_round faults frames_per_second language scorer model"
    assert list(status) == [*expected_keys.split(), "version", "pid"]
    assert (status["state"], status["scorer"], status["model"]) == ("ready", "network", "m1")


@pytest.mark.parametrize(("hold_seconds", "expected_screen"), [(1, "activities"), (2.5, "menu")])
def test_press_holds_button_on_loop_clock(kiosk, request_sender, hold_seconds, expected_screen):
    request_sender("press", button="ok", seconds=hold_seconds).response.result(0)
    assert kiosk.run_for(3).screen_name == expected_screen
    assert not kiosk.state.press_times


@pytest.mark.parametrize("hold_seconds", [-1, 61, float("nan"), "1"])
def test_press_with_invalid_duration_is_rejected(kiosk, request_sender, hold_seconds):
    with pytest.raises(RequestError, match="seconds must be between 0 and 60, got"):
        request_sender("press", button="request", seconds=hold_seconds).response.result(0)
    assert kiosk.screen_name == "rest"


def test_lease_waits_for_round_and_its_writes(kiosk, request_sender):
    kiosk.run_until_second_attempt()
    response = request_sender("lease", resource="store").response
    kiosk.press_buttons(Button.BREAK).run_for(2)
    assert not response.done()
    outcomes_at_grant = []
    response.add_done_callback(lambda _: outcomes_at_grant.extend(kiosk.stored_outcomes))
    kiosk.press_buttons(Button.NEXT).run_until(response.done)
    assert outcomes_at_grant == ["scored", "interrupted"]


def test_store_lease_disables_buttons_until_its_holder_disconnects(kiosk, handler, request_sender):
    lease_request = request_sender("lease", resource="store")
    handler.on_request_finished(request_sender("status"))
    assert kiosk.press_buttons(Button.REQUEST).status_text == "Lent to a command"
    assert kiosk.screen_name == "rest" and not kiosk.leds.is_request_lit
    assert handler.get_status()["in_round"]
    handler.on_request_finished(lease_request)
    kiosk.assert_recovery(timeout_seconds=0.1)


def test_device_lease_keeps_devices_closed_until_released(kiosk, handler, request_sender):
    lease_request = request_sender("lease", resource="devices")
    assert lease_request.response.result(0) == {"is_leased": True}
    camera_checks = []
    kiosk.camera.check_connection = lambda: camera_checks.append(kiosk.now)
    kiosk.run_for(40)
    assert not kiosk.controller.display.is_open and not camera_checks
    handler.on_request_finished(lease_request)
    kiosk.assert_recovery(timeout_seconds=0.1)
    assert len(set(kiosk.screen_pixels)) > 50


@pytest.mark.parametrize("request_type", [None, "press", "lease"])
def test_incomplete_request_is_rejected(request_sender, request_type):
    with pytest.raises(RequestError, match="unsupported request"):
        request_sender(request_type).response.result(0)


def test_store_lease_release_reloads_classroom_immediately(kiosk, handler, request_sender):
    lease_request = request_sender("lease", resource="store")
    with BufferedStore(kiosk.data_directory) as store:
        pupil = add_pupil(store)
    handler.on_request_finished(lease_request)
    assert kiosk.run_for(0.1).state.classroom.pupils == (pupil,)
