"""Judges what was observed of each device, for `doctor` and the on-screen set-up alike.

Each function returns the observation, or raises an error that names the remedy.
"""

from collections.abc import Collection

from makeaface.diagnostics.results import CheckWarning
from makeaface.domain.checks import LED_TESTS, ButtonPresses, CameraObservation
from makeaface_firmware.controls import Button
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.panel.pins import ButtonPins, LedPins
from makeaface_models.preprocessing import DARK_FRAME_MEAN

_MIN_FPS = 10


def check_camera_observation(camera: CameraObservation) -> str:
    description = f"{camera.width}x{camera.height}, {camera.fps:.0f} frames per second"
    if camera.mean_level < DARK_FRAME_MEAN or camera.fps < _MIN_FPS:
        raise CheckWarning(
            f"{description}, dark or slow: uncover the lens, and light the child's face"
        )
    return description


def check_sound_answer(*, is_heard: bool) -> str:
    if not is_heard:
        raise DeviceError(
            "Nothing heard: turn the monitor up, or set speaker.card to a name from `aplay -L`"
        )
    return "the voice was heard"


def describe_led(led_name: str) -> str:
    """`led_name` is a key of LED_TESTS."""
    if step := LED_TESTS[led_name].gauge_steps:
        return f"gauge step {step}"
    return f"the {led_name.upper() if led_name in tuple(Button) else led_name} lamp"


def check_led_answers(unlit_leds: Collection[str], pins: LedPins) -> str:
    failures = [
        f"{describe_led(name)} (GPIO {pin})"
        for name, pin in zip(LED_TESTS, pins.list_pins(), strict=True)
        if name in unlit_leds
    ]
    if failures:
        raise DeviceError(f"{', '.join(failures)}: check the wire and the LED's polarity")
    return "every LED lights"


def check_button_presses(presses: ButtonPresses, pins: ButtonPins | None) -> str:
    """`pins` is None for a keyboard or USB switches."""
    failures = []
    for button, pressed_button in zip(Button, presses, strict=True):
        if pressed_button != button:
            symptom = f"acts as {pressed_button.upper()}" if pressed_button else "does nothing"
            if pins:
                remedy = f"wire it between GPIO {pins.get_pin(button)} and ground"
            else:
                remedy = "check which key it sends"
            failures.append(f"{button.upper()} {symptom}: {remedy}")
    if failures:
        raise DeviceError("; ".join(failures))
    return "every button works"
