"""Values shared by `doctor` and the on-screen set-up: what is observed, and each check's result."""

from dataclasses import dataclass
from enum import StrEnum

from makeaface_firmware.controls import GAUGE_STEP_COUNT, Button, LedState

BUTTON_TEST_TIMEOUT_SECONDS = 15.0
SOUND_TEST_VOICE_PROMPT_KEY = "ask.happy"
# The LEDs to light for each test, by the name of the one being tested.
LED_TESTS = {
    "request": LedState(is_request_lit=True),
    "imitate": LedState(is_imitate_lit=True),
    "camera": LedState(is_camera_lit=True),
    "fault": LedState(is_fault_lit=True),
    **{f"gauge_{step}": LedState(gauge_steps=step) for step in range(1, GAUGE_STEP_COUNT + 1)},
}

ButtonPresses = tuple[Button | None, ...]  # Received when each of Button was requested, in order.


class CheckStatus(StrEnum):
    OK = "ok"
    WARNING = "warning"  # Rounds can still be played.
    FAILED = "failed"


@dataclass(frozen=True)
class CheckResult:
    name: str
    status: CheckStatus
    message: str  # The observation, or the cause and remedy of a warning or failure.

    def to_json(self) -> dict[str, str]:
        """Return an element of `checks` in the output of `doctor --json`."""
        return {"check": self.name, "result": self.status.value, "message": self.message}


@dataclass(frozen=True)
class CameraObservation:
    width: int
    height: int
    fps: float
    mean_level: float  # Of the last frame, from 0 to 255.


@dataclass(frozen=True, kw_only=True)
class SetupObservations:
    """What the set-up saw and was told. None means that the device was not tested."""

    camera: CameraObservation | None = None
    button_presses: ButtonPresses = ()
    unlit_leds: tuple[str, ...] | None = None  # Keys of LED_TESTS.
    is_sound_heard: bool | None = None
