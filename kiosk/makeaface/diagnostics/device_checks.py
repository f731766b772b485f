"""Checks of the panel, camera, screen and sound, and of each LED and button."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from makeaface.config.schema import Config
from makeaface.devices import Devices
from makeaface.diagnostics import verdicts
from makeaface.diagnostics.results import CheckWarning, run_check
from makeaface.domain.checks import (
    BUTTON_TEST_TIMEOUT_SECONDS,
    LED_TESTS,
    SOUND_TEST_VOICE_PROMPT_KEY,
    CameraObservation,
    CheckResult,
    CheckStatus,
)
from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.game.state import GameState
from makeaface.locales import load_translator
from makeaface.ui.renderer import Renderer
from makeaface.voice_clips import find_custom_recordings, get_bundled_clip_path
from makeaface_firmware.controls import Button, ButtonEdge, LedState
from makeaface_firmware.errors import DeviceError

_CAMERA_FRAME_COUNT = 20  # Enough for auto-exposure to converge.
_RELEASE_SETTLE_SECONDS = 0.1
_PANEL_DESCRIPTIONS = {"gpio": "every pin is free", "keyboard": "the keyboard", "fake": "a fake"}

AskQuestion = Callable[[str], bool]  # Asks the operator a yes-or-no question.


class DeviceChecker:
    """Runs the device checks. If `ask_question` is None, the interactive steps are skipped."""

    def __init__(self, config: Config, devices: Devices, ask_question: AskQuestion | None) -> None:
        self._config = config
        self._devices = devices
        self._ask_question = ask_question
        self._edges: SimpleQueue[ButtonEdge] = SimpleQueue()

    def run_checks(self) -> Iterator[CheckResult]:
        panel = self._devices.panel
        with closing(panel), closing(self._devices.speaker):
            # The panel is opened first, so that the camera LED is lit while the camera runs.
            panel_result = run_check("panel", self._check_panel)
            yield panel_result
            yield run_check("camera", self._check_camera)
            yield run_check("screen", self._check_screen)
            yield run_check("sound", self._check_sound)
            if panel_result.status == CheckStatus.OK and panel.has_buttons:
                yield run_check("leds", self._check_leds)
                yield run_check("buttons", self._check_buttons)

    def _is_denied(self, question: str) -> bool:
        """Return whether there is an operator who answers no to `question`."""
        return self._ask_question is not None and not self._ask_question(question)

    def _check_panel(self) -> str:
        self._devices.panel.open(self._edges.put)
        return _PANEL_DESCRIPTIONS[self._config.panel.kind]

    def _check_camera(self) -> str:
        self._devices.panel.set_leds(LedState(is_camera_lit=True))
        try:
            with self._devices.camera as camera:
                start_time = camera.read().timestamp
                for _ in range(_CAMERA_FRAME_COUNT):
                    frame = camera.read()
        finally:
            self._devices.panel.set_leds(LedState())
        fps = _CAMERA_FRAME_COUNT / max(frame.timestamp - start_time, 1e-3)
        height, width = frame.image.shape[:2]
        observation = CameraObservation(width, height, fps, float(frame.image.mean()))
        return verdicts.check_camera_observation(observation)

    def _check_screen(self) -> str:
        idle_state = GameState(
            classroom=ClassroomSnapshot(is_date_trusted=True),
            scorer_name="",
            model_version="",
            session_seed="",
        )
        renderer = Renderer(load_translator(self._config.language))
        with self._devices.display as display:
            renderer.draw_frame(display.surface, idle_state, 0)
            display.present_frame()
            if display.is_visible and self._is_denied("Does the screen show the game?"):
                raise DeviceError(
                    "Nothing on the screen: check the HDMI cable and the monitor's input"
                )
            width, height = display.surface.get_size()
            return f"{width}x{height} on {display.driver_name}"

    def _check_sound(self) -> str:
        config = self._config
        speaker = self._devices.speaker
        if config.speaker.kind != "card":
            return "switched off" if config.speaker.kind == "none" else "a fake"
        recordings = find_custom_recordings(config)
        for clip_path in recordings.values():  # Verifies that each file can be decoded.
            speaker.play_clip(clip_path)
            speaker.stop_playback()
        speaker.check_connection()
        if self._ask_question:  # A remote, unattended check must not play sound in a classroom.
            bundled_clip_path = get_bundled_clip_path(config.language, SOUND_TEST_VOICE_PROMPT_KEY)
            speaker.play_clip(recordings.get(SOUND_TEST_VOICE_PROMPT_KEY, bundled_clip_path))
        verdicts.check_sound_answer(is_heard=not self._is_denied("Did you hear a voice?"))
        voice_prompt_keys = load_translator(config.language).spoken.keys()
        if unknown_keys := sorted(recordings.keys() - voice_prompt_keys):
            raise CheckWarning(
                f"no prompt has the key {', '.join(unknown_keys)}: rename these recordings"
            )
        if recordings:
            return f"the card opens, with {len(recordings)} custom recordings"
        if recordings_directory := config.speaker.recordings_directory:
            raise CheckWarning(
                f"no recordings: put them in {recordings_directory / config.language}"
            )
        return "the card opens"

    def _check_leds(self) -> str:
        unlit_leds = []
        for name, led_state in LED_TESTS.items():
            self._devices.panel.set_leds(led_state)
            if self._is_denied(f"Is {verdicts.describe_led(name)} lit?"):
                unlit_leds.append(name)
        self._devices.panel.set_leds(LedState())
        if not self._ask_question:
            return "every LED can be driven; run on a terminal to see each one"
        return verdicts.check_led_answers(unlit_leds, self._config.panel.pins.leds)

    def _check_buttons(self) -> str:
        pins = self._config.panel.pins.buttons
        if stuck_buttons := sorted(self._devices.panel.get_pressed_buttons()):
            names = ", ".join(
                f"{button.upper()} (GPIO {pins.get_pin(button)})" for button in stuck_buttons
            )
            raise DeviceError(f"{names} stuck down: free it, or look for a short circuit")
        if not self._ask_question:
            return "no button is stuck; run on a terminal to test each one"
        presses = []
        for button in Button:
            print(f"Press {button.upper()}.", flush=True)
            presses.append(self._wait_for_press())
        return verdicts.check_button_presses(tuple(presses), pins)

    def _wait_for_press(self) -> Button | None:
        """Return the next pressed button once its release has settled, or None on a timeout."""
        deadline = time.monotonic() + BUTTON_TEST_TIMEOUT_SECONDS
        pressed_button = None
        with suppress(Empty):
            while True:
                if pressed_button and not self._devices.panel.get_pressed_buttons():
                    timeout_seconds = _RELEASE_SETTLE_SECONDS
                else:
                    timeout_seconds = max(deadline - time.monotonic(), 0)
                edge = self._edges.get(timeout=timeout_seconds)
                if pressed_button is None and edge.is_pressed:
                    pressed_button = edge.button
        return pressed_button
