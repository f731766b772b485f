"""Composition of the screen for a game state, and its dirty-rectangle repaint."""

from collections.abc import Hashable, Iterator
from typing import assert_never

import pygame

from makeaface.art.cache import RENDER_CACHE
from makeaface.domain.settings import Theme
from makeaface.game.state import (
    AvatarChoiceScene,
    ChoiceScene,
    GameState,
    IdleScene,
    MenuScene,
    PausedScene,
    PupilSelectionScene,
    RoundScene,
    StickerScene,
    SummaryScene,
)
from makeaface.locales import Translator
from makeaface.ui import palette, prefetch
from makeaface.ui.canvas import Canvas, DrawCommand
from makeaface.ui.primitives import PreviewFrame
from makeaface.ui.screens import home, idle
from makeaface.ui.screens.menu import draw_menu_screen
from makeaface.ui.screens.pause import draw_paused_screen
from makeaface.ui.screens.round import draw_round_screen
from makeaface.ui.screens.summary import draw_summary_screen
from makeaface.ui.widgets.button_bar import draw_button_bar
from makeaface_models.types import Image

_CACHE_BYTES_PER_PIXEL = 12  # The memory of three screens.


def compose_screen(
    canvas: Canvas, state: GameState, now: float, camera_image: Image | None
) -> list[DrawCommand]:
    """Record the screen for `state` on `canvas` and return its commands."""
    scene = state.scene
    canvas.theme = _get_theme(state)
    background_color = palette.SKY if isinstance(scene, PausedScene) else palette.BACKGROUND
    canvas.draw_rounded_rect(canvas.bounds, background_color, 0)
    match scene:
        case IdleScene() if state.is_fault_screen_shown:
            idle.draw_fault_screen(canvas, state)
        case IdleScene():
            idle.draw_idle_screen(canvas, state)
        case PupilSelectionScene():
            idle.draw_pupil_selection_screen(canvas, state)
        case ChoiceScene():
            home.draw_choice_screen(canvas, state, scene)
        case AvatarChoiceScene():
            home.draw_avatar_choice_screen(canvas, state, scene)
        case StickerScene():
            home.draw_sticker_screen(canvas, state)
        case RoundScene():
            frame = None if camera_image is None else PreviewFrame(camera_image)
            draw_round_screen(canvas, scene, now, frame)
        case PausedScene():
            draw_paused_screen(canvas, scene)
        case SummaryScene():
            draw_summary_screen(canvas, state, scene.round)
        case MenuScene():
            draw_menu_screen(canvas, state, scene, camera_image)
        case _:
            assert_never(scene)
    draw_button_bar(canvas, state, now)
    return canvas.commands


def _get_theme(state: GameState) -> Theme:
    """Return the player's theme. Screens that adults operate have the class's."""
    match state.scene:
        case RoundScene(round=round_) | PausedScene(RoundScene(round=round_)):
            return round_.settings.theme
        case MenuScene() | PupilSelectionScene():
            return state.classroom.settings.theme
    return state.player_settings.theme


class Renderer:
    """Redraws only the regions whose draw commands differ from the previous frame's.

    Each frame that is not a change of screen also prepares a part of the screens that may follow.
    """

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self._previous_surface: pygame.Surface | None = None
        self._previous_commands: set[DrawCommand] = set()
        self._screen_key: Hashable = None
        self._prefetch_stages: Iterator[None] | None = None

    @property
    def is_prefetching(self) -> bool:
        """Whether another `draw_frame` has work to do, even if the state has not changed."""
        return self._prefetch_stages is not None

    def draw_frame(
        self,
        surface: pygame.Surface,
        state: GameState,
        now: float,
        camera_image: Image | None = None,
    ) -> list[pygame.Rect]:
        """Update `surface` and return the dirty rectangles.

        A different `surface` from the previous call's is redrawn completely. If `camera_image`
        (RGB) is None, a silhouette replaces the self-view.
        """
        RENDER_CACHE.max_bytes = _CACHE_BYTES_PER_PIXEL * surface.width * surface.height
        commands = compose_screen(Canvas(surface.size, self._translator), state, now, camera_image)
        command_set = set(commands)
        is_same_surface = surface is self._previous_surface
        dirty_commands = command_set ^ self._previous_commands if is_same_surface else command_set
        self._previous_surface = surface
        self._previous_commands = command_set
        command_rects = [pygame.Rect(command.rect) for command in commands]
        dirty_rects = _merge_rects([pygame.Rect(command.rect) for command in dirty_commands])
        for dirty_rect in dirty_rects:
            for index in dirty_rect.collidelistall(command_rects):
                surface.set_clip(dirty_rect.clip(command_rects[index]))
                commands[index].execute(surface)
        surface.set_clip(None)
        self._advance_prefetch(surface.size, state, now)
        return dirty_rects

    def _advance_prefetch(self, size: tuple[int, int], state: GameState, now: float) -> None:
        screen_key = (size, prefetch.get_screen_key(state))
        if screen_key != self._screen_key:
            self._screen_key = screen_key
            self._prefetch_stages = self._generate_prefetch_stages(size, state, now)
        elif self._prefetch_stages and next(self._prefetch_stages, True):
            self._prefetch_stages = None

    def _generate_prefetch_stages(
        self, size: tuple[int, int], state: GameState, now: float
    ) -> Iterator[None]:
        for next_state in prefetch.generate_next_states(state, now):
            canvas = Canvas(size, self._translator)
            yield from prefetch.prepare_commands(compose_screen(canvas, next_state, now, None))
            yield


def _merge_rects(rects: list[pygame.Rect]) -> list[pygame.Rect]:
    """Return disjoint rectangles that cover `rects`, so that no pixel is redrawn twice."""
    disjoint_rects: list[pygame.Rect] = []
    for rect in rects:
        while (index := rect.collidelist(disjoint_rects)) >= 0:
            rect = rect.union(disjoint_rects.pop(index))
        disjoint_rects.append(rect)
    return disjoint_rects
