"""Renders the game state, polls the keyboard, and reopens the display after a failure."""

import math
from collections.abc import Callable

from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.daemon.runtime.systemd import log_event
from makeaface.domain.faults import Component
from makeaface.game.state import GameState
from makeaface.locales import load_translator
from makeaface.ui.renderer import Renderer
from makeaface_firmware.camera.base import Frame
from makeaface_firmware.controls import Button, ButtonEdge
from makeaface_firmware.display import Display
from makeaface_firmware.errors import DeviceError

# SDL cannot wake the main loop on a key press, so the keyboard is polled.
_PRIMARY_KEYBOARD_POLL_SECONDS = 0.025
_SECONDARY_KEYBOARD_POLL_SECONDS = 0.1  # With a panel, a keyboard is rarely attached.
_REOPEN_INTERVAL_SECONDS = 3.0


class DisplayController:
    """Owned by the main thread."""

    def __init__(
        self,
        faults: FaultRegistry,
        send_edge: Callable[[ButtonEdge], None],
        display: Display,
        language: str,
    ) -> None:
        self.display = display
        self._faults = faults
        self._send_edge = send_edge
        self._language = language
        self._renderer: Renderer | None = None  # None while the display is closed.
        self._next_open_time = -math.inf

    @property
    def is_open(self) -> bool:
        return self._renderer is not None

    @property
    def needs_redraw(self) -> bool:
        return self.display.needs_redraw or bool(self._renderer and self._renderer.is_prefetching)

    @property
    def is_quit_requested(self) -> bool:
        return self.display.is_quit_requested

    def get_poll_interval_seconds(self, *, has_panel_buttons: bool) -> float:
        """Return the maximum delay before the next `poll_input`."""
        if not self.display.is_visible:
            return math.inf
        if has_panel_buttons:
            return _SECONDARY_KEYBOARD_POLL_SECONDS
        return _PRIMARY_KEYBOARD_POLL_SECONDS

    def check_device(self, now: float) -> None:
        """Detect a disconnected monitor, and open the display if it is closed."""
        if self.is_open:
            self._run_operation(self.display.check_connection)
        elif now >= self._next_open_time:
            self._next_open_time = now + _REOPEN_INTERVAL_SECONDS
            self._run_operation(self._open_display)

    def poll_input(self) -> None:
        if self.is_open:
            for edge in self.display.poll_key_events():
                self._send_edge(edge)

    def render_state(self, state: GameState, now: float, frame: Frame | None) -> None:
        if self._renderer:
            image = frame.image if frame else None
            has_changed = self._renderer.draw_frame(self.display.surface, state, now, image)
            if has_changed or self.display.needs_redraw:
                self._run_operation(self.display.present_frame)

    def set_display(self, display: Display) -> None:
        """Close the current display. The next `check_device` opens `display`."""
        self.close()
        self.display = display

    def set_language(self, language: str) -> None:
        """The next `render_state` redraws everything in `language`."""
        self._language = language
        if self.is_open:
            self._renderer = Renderer(load_translator(language))

    def close(self) -> None:
        """Release the display until the next `check_device`."""
        self._close_display()
        self._next_open_time = -math.inf

    def _open_display(self) -> None:
        self.display.open()
        self._renderer = Renderer(load_translator(self._language))
        if self.display.is_visible:
            width, height = self.display.surface.get_size()
            message = f"Screen: {self.display.driver_name}, {width}x{height}"
            log_event("screen", message, component=Component.SCREEN)
        self._faults.set_fault(Component.SCREEN, None)

    def _close_display(self) -> None:
        self._renderer = None
        self.display.close()
        for button in Button:  # A closed display reports no release of a held key.
            self._send_edge(ButtonEdge(button, is_pressed=False))

    def _run_operation(self, operation: Callable[[], None]) -> None:
        try:
            operation()
        except DeviceError as error:
            if self.is_open:
                # Pauses any round, which stops the camera.
                self._send_edge(ButtonEdge(Button.BREAK, is_pressed=True))
                self._close_display()
            self._faults.set_fault(Component.SCREEN, error)
