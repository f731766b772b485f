"""Handles socket requests on the main thread, so a response proves that the main loop is alive."""

import os
from concurrent.futures import Future
from functools import partial
from importlib.metadata import version

from makeaface.daemon.controller import KioskController
from makeaface.daemon.status import ServiceState
from makeaface.game.events import ButtonPressed, ButtonReleased
from makeaface.ipc.protocol import MAX_HOLD_SECONDS, LeaseResource, RequestError, Response
from makeaface.ipc.server import Request
from makeaface_firmware.controls import Button


class RequestHandler:
    """Owned by the main thread; the connections' threads call only the `on_*` methods."""

    def __init__(self, controller: KioskController) -> None:
        self._controller = controller
        self._event_loop = controller.event_loop
        self._package_version = version("makeaface")
        self._lease_request: Request | None = None

    def on_request(self, request: Request) -> None:
        self._event_loop.call_soon_threadsafe(partial(self._dispatch_request, request))

    def on_request_finished(self, request: Request) -> None:
        self._event_loop.call_soon_threadsafe(partial(self.release_lease, request))

    def get_status(self) -> Response:
        """Return the daemon's part of `status --json`, whose keys are released names."""
        controller = self._controller
        summary = controller.get_status()
        return {
            "state": summary.state_name,
            "message": summary.text,
            "in_round": controller.is_in_round or controller.service_state is ServiceState.LEASED,
            "faults": [
                {"part": fault.component.value, "message": fault.message}
                for fault in controller.faults.list_faults()
            ],
            "frames_per_second": controller.vision.frames_per_second,
            "language": controller.config.language,
            "scorer": controller.state.scorer_name or controller.config.scorer,
            "model": controller.state.model_version,
            "version": self._package_version,
            "pid": os.getpid(),
        }

    def press_button(self, button: Button, hold_seconds: object) -> None:
        """Press `button` and release it after `hold_seconds`.

        Raises:
            RequestError: If `hold_seconds` is out of range or the button is disabled.
        """
        if not isinstance(hold_seconds, int | float) or not 0 <= hold_seconds <= MAX_HOLD_SECONDS:
            raise RequestError(
                f"seconds must be between 0 and {MAX_HOLD_SECONDS}, got {hold_seconds!r}"
            )
        if not self._controller.accepts_button(button):
            status_text = self._controller.get_status().text
            raise RequestError(f"the kiosk is not accepting the {button} button: {status_text}")
        self._controller.send_event(ButtonPressed(button))
        release_button = partial(self._controller.send_event, ButtonReleased(button))
        if hold_seconds:
            self._event_loop.call_later(hold_seconds, release_button)
        else:
            release_button()

    def acquire_lease(self, request: Request, resource: LeaseResource) -> None:
        """Grant `resource` to the client of `request`, unless another holds a lease."""
        if self._lease_request:
            request.response.set_exception(
                RequestError("another command is using the kiosk: try again when it has ended")
            )
            return
        self._lease_request = request
        self._send_when_done(self._controller.begin_lease(resource), request, {"is_leased": True})

    def release_lease(self, request: Request) -> None:
        """End the lease if `request` holds it."""
        if request is self._lease_request:
            self._lease_request = None
            self._controller.end_lease()

    def _dispatch_request(self, request: Request) -> None:
        try:
            match request.message:
                case {"request": "status"}:
                    request.response.set_result(self.get_status())
                case {"request": "refresh"}:
                    self._send_when_done(self._controller.storage.refresh_classroom(), request, {})
                case {"request": "press", "button": str(name)} if name in list(Button):
                    self.press_button(Button(name), request.message.get("seconds", 0))
                    request.response.set_result({})
                case {"request": "lease", "resource": "devices" | "store" as resource}:
                    self._controller.call_when_idle(partial(self.acquire_lease, request, resource))
                case _:
                    raise RequestError(f"unsupported request: {request.message!r}")
        except RequestError as error:
            request.response.set_exception(error)

    def _send_when_done(self, future: Future[None], request: Request, response: Response) -> None:
        self._event_loop.call_when_done(future, partial(request.response.set_result, response))
