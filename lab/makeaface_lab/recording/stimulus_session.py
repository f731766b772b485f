"""LIRIS-CSE's protocol: record a child who watches the study's clips."""

from collections.abc import Callable, Iterator
from pathlib import Path

from makeaface.game.round.timing import INACTIVITY_TIMEOUT_SECONDS
from makeaface.locales import Translator
from makeaface.ui import palette
from makeaface.ui.canvas import STAGE_HEIGHT, STAGE_WIDTH, Box, Canvas
from makeaface_firmware.camera.base import Frame
from makeaface_firmware.controls import Button
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.speaker import NullSpeaker, Speaker
from makeaface_lab.console import print_notice
from makeaface_lab.recording.recording_devices import RecordingCamera, RecordingIndicatorDisplay
from makeaface_lab.recording.stimuli import Stimulus
from makeaface_lab.recording.timeline import Span
from makeaface_lab.recording.video_writer import draw_fitted_image
from makeaface_models.expressions import Expression

_BLANK_SECONDS = 2.0  # Before each clip, so that the face returns to neutral. An estimate.
_PAUSE_POLL_INTERVAL_SECONDS = 0.1


class StimulusSession:
    """Space starts the child's break, Enter replays the clip, → skips it, and Escape ends."""

    def __init__(
        self,
        camera: RecordingCamera,
        display: RecordingIndicatorDisplay,
        speaker: Speaker,
        translator: Translator,
        sleep: Callable[[float], None],
    ) -> None:
        self._camera = camera
        self._display = display
        self._speaker = speaker
        self._translator = translator
        self._sleep = sleep
        self._is_recording = False
        self._span: Span | None = None
        display.should_record = lambda: self._is_recording

    def get_scripted_expression(self) -> Expression:
        return (self._span and self._span.target) or Expression.NEUTRAL

    def play_stimuli(self, stimuli: list[Stimulus]) -> None:
        pending = list(stimuli)
        with self._display:
            while pending and not self._display.is_quit_requested:
                self._is_recording = True
                self._clear_screen()
                with self._camera:
                    while pending and self._play_stimulus(pending[0]):
                        pending.pop(0)
                if pending and not self._wait_for_resume():
                    return

    def _play_stimulus(self, stimulus: Stimulus) -> bool:
        """Return False if a break or Escape interrupted the clip."""
        self._clear_screen()
        for elapsed_seconds in self._capture_frames():
            if Button.BREAK in self._poll_buttons() or self._display.is_quit_requested:
                return False
            if elapsed_seconds >= _BLANK_SECONDS:
                break
        try:
            self._set_stimulus(stimulus.span, stimulus.audio_path)
            frames = iter(stimulus.video)
            frame: Frame | None = next(frames)
            for elapsed_seconds in self._capture_frames():
                while frame and frame.timestamp < elapsed_seconds:
                    frame = next(frames, None)
                buttons = self._poll_buttons()
                if Button.BREAK in buttons or self._display.is_quit_requested:
                    return False
                if frame is None or Button.NEXT in buttons:
                    break
                surface = self._display.surface
                draw_fitted_image(surface, surface.get_rect(), frame.image)
                self._display.present_frame()
            return True
        finally:
            self._set_stimulus(None, None)

    def _capture_frames(self) -> Iterator[float]:
        """Read camera frames indefinitely, yielding the seconds elapsed since the first."""
        start_timestamp = self._camera.read().timestamp
        while True:
            yield self._camera.read().timestamp - start_timestamp

    def _set_stimulus(self, span: Span | None, audio_path: Path | None) -> None:
        self._span = span
        self._camera.set_span(span)
        try:
            self._speaker.stop_playback()
            if audio_path:
                self._speaker.play_clip(audio_path)
        except DeviceError as error:
            print_notice(f"The clips play without sound. {error}")
            self._speaker = NullSpeaker()

    def _clear_screen(self) -> None:
        self._display.surface.fill(palette.TEXT)
        self._display.present_frame()

    def _poll_buttons(self) -> list[Button]:
        return [edge.button for edge in self._display.poll_key_events() if edge.is_pressed]

    def _wait_for_resume(self) -> bool:
        """Show the break screen. Return True on OK, and False on NEXT, Escape or a timeout."""
        self._is_recording = False
        for _ in range(round(INACTIVITY_TIMEOUT_SECONDS / _PAUSE_POLL_INTERVAL_SECONDS)):
            if self._display.is_quit_requested or Button.NEXT in (buttons := self._poll_buttons()):
                break
            if Button.OK in buttons:
                return True
            canvas = Canvas(self._display.surface.size, self._translator)
            canvas.draw_rounded_rect(canvas.bounds, palette.SKY, 0)
            _draw_break_screen(canvas)
            canvas.execute_commands(self._display.surface)
            self._display.present_frame()
            self._sleep(_PAUSE_POLL_INTERVAL_SECONDS)
        return False


def _draw_break_screen(canvas: Canvas) -> None:
    stage = Box(0, 0, STAGE_WIDTH, STAGE_HEIGHT)
    canvas.draw_badge(stage.get_square(140, 64), "break", palette.BLUE)
    canvas.draw_text(stage.get_band(222, 76, 20), canvas.translator("screen.break"), 54)
    canvas.draw_caption(stage.get_band(298, 40, 30), canvas.translator("screen.camera_off"), 25)
