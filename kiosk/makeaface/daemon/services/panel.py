"""Debounces the panel's buttons, sets its LEDs, and reopens it after a failure."""

import math
from collections.abc import Callable
from functools import partial

from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.domain.faults import Component
from makeaface_firmware.controls import ButtonEdge, LedState
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.panel.base import Panel
from makeaface_firmware.panel.debouncer import DEBOUNCE_SECONDS, Debouncer

_REOPEN_INTERVAL_SECONDS = 3.0


class PanelController:
    """Owned by the main thread."""

    def __init__(
        self,
        event_loop: EventLoop,
        faults: FaultRegistry,
        send_edge: Callable[[ButtonEdge], None],
        panel: Panel,
    ) -> None:
        self._event_loop = event_loop
        self._faults = faults
        self._send_edge = send_edge
        self._panel = panel
        self._is_open = False
        self._next_open_time = -math.inf
        self._debouncer = Debouncer()
        self._led_state: LedState | None = None

    @property
    def has_buttons(self) -> bool:
        return self._panel.has_buttons

    @property
    def poll_interval_seconds(self) -> float:
        """The maximum delay before the next `poll_input`."""
        return DEBOUNCE_SECONDS if self._debouncer.is_settling else math.inf

    def check_device(self, now: float) -> None:
        """Open the panel if it is closed, and raise or clear the fault for stuck buttons."""
        if not self._is_open and now >= self._next_open_time:
            self._next_open_time = now + _REOPEN_INTERVAL_SECONDS
            self._open_panel(now)
        names = " and ".join(button.upper() for button in self._debouncer.get_stuck_buttons(now))
        error = DeviceError(f"Button stuck down ({names}): free it, or check its wires")
        self._faults.set_fault(Component.PANEL, error if names else None, "stuck")

    def poll_input(self, now: float) -> None:
        for edge in self._debouncer.resync_levels(self._panel.get_pressed_buttons, now):
            self._send_edge(edge)

    def set_leds(self, led_state: LedState) -> None:
        if led_state != self._led_state:
            self._led_state = led_state
            self._panel.set_leds(led_state)

    def set_panel(self, panel: Panel) -> None:
        self.close()
        self._panel = panel

    def close(self) -> None:
        """Release the pins until the next `check_device`."""
        self._panel.close()
        self._is_open = False
        self._next_open_time = -math.inf
        self._debouncer = Debouncer()

    def _open_panel(self, now: float) -> None:
        try:
            self._panel.open(self._post_edge)
        except DeviceError as error:
            self._faults.set_fault(Component.PANEL, error)
        else:
            self._is_open = True
            self._led_state = None
            self._debouncer.reset_levels(self._panel.get_pressed_buttons(), now)
            self._faults.set_fault(Component.PANEL, None)

    def _post_edge(self, edge: ButtonEdge) -> None:
        """Runs on the GPIO library's thread."""
        self._event_loop.call_soon_threadsafe(partial(self._on_edge, edge))

    def _on_edge(self, edge: ButtonEdge) -> None:
        for debounced_edge in self._debouncer.filter_edge(edge, self._event_loop.get_time()):
            self._send_edge(debounced_edge)
