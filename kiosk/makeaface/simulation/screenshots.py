"""Saves each screen of a scripted round as a PNG file."""

from pathlib import Path

import pygame

from makeaface.config.schema import Config
from makeaface.daemon.controller import KioskController
from makeaface.game.phases import MovementPhase, ScoringPhase, StepPhase
from makeaface.game.state import RoundScene
from makeaface.locales import load_translator
from makeaface.ui.renderer import Renderer
from makeaface.ui.screen_names import get_screen_name

# The time from a screen's first frame to its screenshot, in which its animation settles.
_DEFAULT_DELAY_SECONDS = 1.0
_DELAY_SECONDS_BY_SCREEN = {"framing": 0.8, "trying": 2.0}
_STEP_DELAY_SECONDS = 1.6


class ScreenshotRecorder:
    """An `on_iteration` callback that saves each new screen as `NNN-name.png`.

    An attempt or a guided movement is named with its prompt level: `005-symbol-trying.png`.
    It renders the screen again without the camera's frame, unless `is_camera_synthetic`.
    """

    def __init__(
        self, output_directory: Path, config: Config, *, is_camera_synthetic: bool
    ) -> None:
        output_directory.mkdir(parents=True, exist_ok=True)
        self.saved_count = 0
        self._output_directory = output_directory
        self._is_camera_synthetic = is_camera_synthetic
        self._renderer = Renderer(load_translator(config.language))
        self._surface = pygame.Surface(config.display.size, depth=32)
        self._screen_key: tuple[str, float | None] | None = None
        self._screen_start_time = 0.0
        self._is_screen_saved = False

    def __call__(self, controller: KioskController) -> None:
        now = controller.event_loop.get_time()
        screen_name = get_screen_name(controller.state)
        scene = controller.state.scene
        screen_key = (screen_name, scene.start_time if isinstance(scene, RoundScene) else None)
        if screen_key != self._screen_key:
            self._screen_key = screen_key
            self._screen_start_time = now
            self._is_screen_saved = False
        delay_seconds = _DELAY_SECONDS_BY_SCREEN.get(screen_name, _DEFAULT_DELAY_SECONDS)
        if isinstance(scene, RoundScene) and isinstance(scene.phase, StepPhase):
            delay_seconds = (
                _DEFAULT_DELAY_SECONDS if scene.phase.is_complete else _STEP_DELAY_SECONDS
            )
        if self._is_screen_saved or now - self._screen_start_time < delay_seconds:
            return
        frame = controller.vision.latest_frame if self._is_camera_synthetic else None
        image = frame.image if frame else None
        self._renderer.draw_frame(self._surface, controller.state, now, image)
        self._is_screen_saved = True
        self.saved_count += 1
        if isinstance(scene, RoundScene) and isinstance(scene.phase, ScoringPhase | MovementPhase):
            screen_name = f"{scene.round.prompt_level}-{screen_name}"
        file_name = f"{self.saved_count:03}-{screen_name}.png"
        pygame.image.save(self._surface, self._output_directory / file_name)
