"""The GPIO line (BCM number) of each button and LED.

The defaults leave I²C free for a real-time clock, and the UART for a serial console.
"""

from dataclasses import dataclass, field

from makeaface_firmware.controls import Button


@dataclass(frozen=True)
class ButtonPins:
    """Each button connects its pin to ground when pressed."""

    request: int = 5
    imitate: int = 6
    next: int = 13
    ok: int = 19
    break_: int = 26

    def get_pin(self, button: Button) -> int:
        return {
            Button.REQUEST: self.request,
            Button.IMITATE: self.imitate,
            Button.NEXT: self.next,
            Button.OK: self.ok,
            Button.BREAK: self.break_,
        }[button]


@dataclass(frozen=True)
class LedPins:
    """Each LED is wired in series with a resistor between its pin and ground."""

    request: int = 17
    imitate: int = 27
    camera: int = 22
    fault: int = 23
    gauge: tuple[int, ...] = (24, 25, 12, 16, 20)  # Lowest step first.

    def list_pins(self) -> tuple[int, ...]:
        """Return the pins in the order of the fields of LedState."""
        return (self.request, self.imitate, self.camera, self.fault, *self.gauge)


@dataclass(frozen=True)
class PinConfig:
    chip_label: str = ""  # An empty label selects the chip of the Raspberry Pi's 40-pin header.
    buttons: ButtonPins = field(default_factory=ButtonPins)
    leds: LedPins = field(default_factory=LedPins)
