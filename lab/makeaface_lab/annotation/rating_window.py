"""The rater's window: an image or a looping clip, and the responses to choose from."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path

import pygame

from makeaface.locales import load_translator
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface_firmware.display import Display
from makeaface_firmware.errors import VideoReadError
from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.console import print_notice
from makeaface_lab.datasets.ratings import UNDECIDED, Rating
from makeaface_lab.recording.video_writer import draw_fitted_image
from makeaface_models.errors import ImageReadError
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.image_io import VIDEO_SUFFIXES, load_downscaled_image
from makeaface_models.types import Image

_FrameStream = Iterator[tuple[Image, float]]  # An endless series of (image, frames per second).

_WINDOW_SIZE = (1100, 660)
_STILL_IMAGE_FPS = 30
_IMAGE_BOX = Box(12, 12, 576, 400)
_LABEL_CHOICES = {str(key): str(label) for key, label in enumerate(EXPRESSIONS, 1)} | {
    "u": UNDECIDED
}
_QUALITY_CHOICES = {str(quality): "" for quality in range(10)} | {
    "0": "not recognised",
    "5": "not credible",
    "t": "ten: credible",
}
# Keyed by scancode, because the digits of a French keyboard need Shift.
_DIGITS_BY_SCANCODE = {
    getattr(pygame, f"KSCAN_{prefix}{digit}"): str(digit)
    for digit in range(10)
    for prefix in ("", "KP_")
}


def collect_ratings(
    paths: Sequence[Path], total_count: int, should_rate_quality: bool
) -> Iterator[tuple[Path, Rating]]:
    """Yield each file's rating as it is given, until the rater quits.

    `total_count` includes the files that were rated in earlier sessions.
    """
    with Display("window", _WINDOW_SIZE) as display:
        for number, path in enumerate(paths, total_count - len(paths) + 1):
            progress = f"{number} of {total_count}"
            try:
                rating = _request_rating(
                    display, _stream_frames(path), progress, should_rate_quality
                )
            except (ImageReadError, VideoReadError) as error:
                print_notice(f"Left out: {error}")
                continue
            if not rating:
                return
            yield path, rating


def _stream_frames(path: Path) -> _FrameStream:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        video = VideoReader(path)
        yield from ((frame.image, video.fps) for frame in video.loop_frames())
    else:
        image, _ = load_downscaled_image(path, _WINDOW_SIZE[0])
        yield from repeat((image, _STILL_IMAGE_FPS))


def _request_rating(
    display: Display, frames: _FrameStream, progress: str, should_rate_quality: bool
) -> Rating | None:
    while key := _wait_for_choice(
        display, frames, f"{progress}. Which face is this?", _LABEL_CHOICES
    ):
        if _LABEL_CHOICES[key] == UNDECIDED:
            return Rating(None, 0 if should_rate_quality else None)
        label = EXPRESSIONS[int(key) - 1]
        if not should_rate_quality:
            return Rating(label)
        question = f"{progress}. How credible is it as {label}? (Backspace goes back)"
        key = _wait_for_choice(display, frames, question, _QUALITY_CHOICES, extra_key="backspace")
        if key != "backspace":
            return Rating(label, 10 if key == "t" else int(key)) if key else None
    return None


def _wait_for_choice(
    display: Display,
    frames: _FrameStream,
    question: str,
    choices: Mapping[str, str],
    extra_key: str | None = None,
) -> str | None:
    """Return the selected key of `choices` or `extra_key`, or None if the rater quits."""
    clock = pygame.Clock()
    displayed_image = None
    for image, fps in frames:
        if image is not displayed_image:
            button_rects = _draw_window(display, image, question, choices)
            displayed_image = image
        while (event := pygame.event.poll()).type != pygame.NOEVENT:
            if event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
                displayed_image = None
            key = _get_event_key(event, button_rects)
            if event.type == pygame.QUIT or key == "escape":
                return None
            if key and key in (*choices, extra_key):
                return key
        clock.tick(fps)
    return None


def _get_event_key(event: pygame.Event, button_rects: Mapping[str, pygame.Rect]) -> str | None:
    if event.type == pygame.KEYDOWN:
        return _DIGITS_BY_SCANCODE.get(event.scancode) or pygame.key.name(event.key)
    if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
        return next(
            (key for key, rect in button_rects.items() if rect.collidepoint(event.pos)), None
        )
    return None


def _draw_window(
    display: Display, image: Image, question: str, choices: Mapping[str, str]
) -> dict[str, pygame.Rect]:
    """Draw one frame, and return each choice's button rectangle in window pixels."""
    canvas = Canvas(display.surface.size, load_translator("en"))
    canvas.draw_rounded_rect(canvas.bounds, palette.BACKGROUND, 0)
    canvas.add_command(_IMAGE_BOX, lambda surface, rect: draw_fitted_image(surface, rect, image))
    canvas.draw_text(Box(12, 418, 576, 32), question, 22)
    instructions = "Press a key or click. Escape stops; answers are kept."
    canvas.draw_caption(Box(12, 450, 576, 22), instructions, 14)
    row_height = 460 / len(choices)
    button_rects = {}
    for row, (key, text) in enumerate(choices.items()):
        box = Box(600, 12 + row * row_height, 188, row_height - 5)
        canvas.draw_rounded_rect(box, palette.WHITE, 12)
        button_rects[key] = pygame.Rect(canvas.commands[-1].rect)
        canvas.draw_text(box._replace(width=44), key.upper(), 20, palette.BLUE)
        canvas.draw_text(box._replace(x=box.x + 44, width=138), text, 18, alignment=0)
    canvas.execute_commands(display.surface)
    display.present_frame()
    return button_rects
