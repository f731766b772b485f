"""The wired panel, through gpiozero: on lgpio pins, or on mock pins."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gpiozero import DigitalInputDevice, DigitalOutputDevice
from gpiozero.pins.mock import MockFactory, MockPin

from makeaface_firmware.controls import GAUGE_STEP_COUNT, Button, ButtonEdge, LedState
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.panel.base import Panel
from makeaface_firmware.panel.lgpio_factory import (
    PI_5_REVISION,
    create_lgpio_factory,
    wrap_callback,
)
from makeaface_firmware.panel.pins import PinConfig

_BOUNCE_TIME_SECONDS = 0.02  # lgpio discards any press that is shorter than this.
_MAX_MOCK_HISTORY_LENGTH = 100


class GpioPanel(Panel):
    def __init__(self, pin_config: PinConfig) -> None:
        self._pin_config = pin_config
        self._pin_factory: Any = None
        self._inputs: dict[Button, Any] = {}
        self._outputs: list[Any] = []  # Request, imitate, camera, fault, then the gauge steps.

    def open(self, on_edge: Callable[[ButtonEdge], None]) -> None:
        self._pin_factory = self._create_pin_factory()
        try:
            for button in Button:
                pin = self._pin_config.buttons.get_pin(button)
                # gpiozero.Button would start one thread per pin to poll for holds.
                device = DigitalInputDevice(
                    pin,
                    pull_up=True,
                    bounce_time=_BOUNCE_TIME_SECONDS,
                    pin_factory=self._pin_factory,
                )
                self._inputs[button] = device
                device.when_activated = wrap_callback(partial(on_edge, ButtonEdge(button, True)))
                device.when_deactivated = wrap_callback(partial(on_edge, ButtonEdge(button, False)))
            for pin in self._pin_config.leds.list_pins():
                self._outputs.append(DigitalOutputDevice(pin, pin_factory=self._pin_factory))
        except Exception as error:  # lgpio.error does not derive from GPIOZeroError.
            self.close()
            raise DeviceError(
                f"GPIO {pin} cannot be used ({error}): stop the program that holds it, "
                "or choose another pin in the config"
            ) from error

    def get_pressed_buttons(self) -> frozenset[Button]:
        return frozenset(button for button, device in self._inputs.items() if device.is_active)

    def set_leds(self, led_state: LedState) -> None:
        levels = [
            led_state.is_request_lit,
            led_state.is_imitate_lit,
            led_state.is_camera_lit,
            led_state.is_fault_lit,
            *(step < led_state.gauge_steps for step in range(GAUGE_STEP_COUNT)),
        ]
        for output, is_lit in zip(self._outputs, levels, strict=False):  # Empty while closed.
            output.value = is_lit

    def close(self) -> None:
        self.set_leds(LedState())
        for device in (*self._inputs.values(), *self._outputs, self._pin_factory):
            if device is not None:
                device.close()
        self._inputs = {}
        self._outputs = []
        self._pin_factory = None

    def _create_pin_factory(self) -> Any:
        return create_lgpio_factory(self._pin_config.chip_label)


class MockPanel(GpioPanel):
    """A GpioPanel on gpiozero's mock pins, whose inputs can be driven and outputs read back."""

    def set_button(self, button: Button, *, is_pressed: bool) -> None:
        pin = self._inputs[button].pin
        if is_pressed:
            pin.drive_low()
        else:
            pin.drive_high()

    def get_led_state(self) -> LedState:
        """Return the state of the output pins."""
        request, imitate, camera, fault, *gauge = (bool(led.pin.state) for led in self._outputs)
        return LedState(request, imitate, camera, fault, sum(gauge))

    def _create_pin_factory(self) -> Any:
        return MockFactory(revision=f"{PI_5_REVISION:x}", pin_class=_BoundedHistoryPin)


class _BoundedHistoryPin(MockPin):  # type: ignore[misc]
    """MockPin records every state change, which would be a memory leak in a daemon."""

    def _change_state(self, value: bool) -> bool:
        del self.states[:-_MAX_MOCK_HISTORY_LENGTH]
        return bool(super()._change_state(value))
