"""A display with a recording indicator, and a camera that saves only while that is shown."""

from collections.abc import Callable
from dataclasses import replace

import pygame

from makeaface.locales import load_translator
from makeaface.ui import palette
from makeaface.ui.text import draw_text
from makeaface_firmware.camera.base import Camera, Frame
from makeaface_firmware.display import Display
from makeaface_lab.recording.timeline import Recording, Span
from makeaface_lab.recording.video_writer import VideoWriter

RECORDING_FPS = 25  # As in LIRIS-CSE.
_INDICATOR_HEIGHT_FRACTION = 0.09


class RecordingIndicatorDisplay(Display):
    """Reserves a strip at the top of the window for the indicator; `surface` is the rest."""

    def __init__(self, kind: str, size: tuple[int, int], language: str) -> None:
        super().__init__(kind, size)
        translator = load_translator(language)
        self._indicator_texts = {
            False: translator("recording.off"),
            True: translator("recording.on"),
        }
        self._content_surface = pygame.Surface((1, 1), depth=32)
        self.should_record: Callable[[], bool] = lambda: False
        self.is_indicator_on = False  # True only while the presented frame says "Recording".

    @property
    def surface(self) -> pygame.Surface:
        width, height = super().surface.size
        size = (width, height - round(height * _INDICATOR_HEIGHT_FRACTION))
        if self._content_surface.size != size:
            self._content_surface = pygame.Surface(size, depth=32)
        return self._content_surface

    def present_frame(self) -> None:
        window = super().surface
        is_recording = self.should_record()
        self.is_indicator_on &= is_recording
        rect = pygame.Rect(0, 0, window.width, window.height - self.surface.height)
        window.blit(self.surface, rect.bottomleft)
        window.fill(palette.ORANGE if is_recording else palette.SECONDARY_TEXT, rect)
        text = self._indicator_texts[is_recording]
        draw_text(window, rect, text, rect.height // 2, True, palette.WHITE, 0.5)
        if is_recording:
            for x in (rect.height, rect.width - rect.height):
                pygame.draw.aacircle(window, palette.WHITE, (x, rect.centery), rect.height / 4)
        super().present_frame()
        self.is_indicator_on = is_recording

    def close(self) -> None:
        self.is_indicator_on = False
        super().close()


class RecordingCamera(Camera):
    """Writes frames to a video, repeating or dropping them to keep a constant frame rate.

    Intervals in which the indicator is off are left out of the video.
    """

    def __init__(
        self, camera: Camera, display: RecordingIndicatorDisplay, recording: Recording
    ) -> None:
        self._camera = camera
        self._display = display
        self.recording = recording
        self.video_writer = VideoWriter(recording.video_path, RECORDING_FPS)
        self._origin_timestamp: float | None = None  # The camera time of video time 0.
        self._open_span: Span | None = None

    @property
    def recorded_seconds(self) -> float:
        return self.video_writer.frame_count / RECORDING_FPS

    def check_connection(self) -> None:
        self._camera.check_connection()

    def start(self) -> None:
        self._origin_timestamp = None
        self._camera.start()

    def read(self) -> Frame:
        frame = self._camera.read()
        if not self._display.is_indicator_on:
            self._origin_timestamp = None
            return frame
        if self._origin_timestamp is None:
            self._origin_timestamp = frame.timestamp - self.recorded_seconds
        last_frame_index = (frame.timestamp - self._origin_timestamp) * RECORDING_FPS + 0.5
        while self.video_writer.frame_count <= last_frame_index:
            self.video_writer.write_frame(frame.image)
        return frame

    def stop(self) -> None:
        self._camera.stop()

    def set_span(self, span: Span | None) -> None:
        """Close the open span, saving the timeline, and open `span` at the current video time."""
        seconds = self.recorded_seconds
        if self._open_span and seconds > self._open_span.start_seconds:
            spans = (*self.recording.spans, replace(self._open_span, end_seconds=seconds))
            self.recording = replace(self.recording, spans=spans)
            self.recording.write_timeline()
        self._open_span = span and replace(span, start_seconds=seconds)
