import numpy as np
import pygame
import pytest

from makeaface.domain.settings import Theme
from makeaface.game.effects import StopAudio
from makeaface.game.events import ButtonPressed
from makeaface.game.machine import step
from makeaface.game.phases import ScoringPhase
from makeaface.locales import LANGUAGES, load_translator
from makeaface.ui.canvas import Canvas
from makeaface.ui.primitives import draw_camera_preview
from makeaface.ui.renderer import Renderer, compose_screen
from makeaface.ui.text import draw_text, fit_text
from makeaface.ui.widgets.button_bar import get_button_labels
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from tests.support.gallery import apply_theme, build_gallery, start_pupil_round
from tests.support.game import GameHarness

SCREEN_SIZE = (800, 480)
LARGE_SIZES = ((1024, 768), (1920, 1080))
ENGLISH = load_translator("en")
RED = (255, 0, 0)
BLUE = (0, 0, 255)
CAMERA_IMAGE = np.full((480, 640, 3), BLUE, np.uint8)
CAMERA_IMAGE[:, :320] = RED
MIN_CONTRAST_RATIO = 4.5  # WCAG 2 level AA.


def compose_commands(name, size=SCREEN_SIZE, translator=ENGLISH, theme=Theme.PLAYFUL):
    game = build_gallery()[name]
    state = apply_theme(game.state, theme)
    return compose_screen(Canvas(size, translator), state, game.now, CAMERA_IMAGE)


def filter_commands(commands, draw_function):
    return [command for command in commands if command.draw_function is draw_function]


def get_texts(name):
    return [command.args[0] for command in filter_commands(compose_commands(name), draw_text)]


def create_surface():
    return pygame.Surface(SCREEN_SIZE, depth=32)


def render_pixels(game, camera_image=None, renderer=None, surface=None):
    """Return the screen as an RGB array indexed by (x, y)."""
    surface = surface or create_surface()
    (renderer or Renderer(ENGLISH)).draw_frame(surface, game.state, game.now, camera_image)
    return pygame.surfarray.array3d(surface)


def compute_luminance(colors):
    """Return the relative luminance of sRGB `colors`, as WCAG 2 defines it."""
    encoded = np.asarray(colors) / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "size", [SCREEN_SIZE, *(pytest.param(size, marks=pytest.mark.slow) for size in LARGE_SIZES)]
)
def test_text_each_screen_is_legible_within_bounds_and_disjoint(size, language):
    for name in build_gallery():
        previous_rects = []
        commands = compose_commands(name, size, load_translator(language))
        for command in filter_commands(commands, draw_text):
            rect = pygame.Rect(command.rect)
            text, requested_size, is_bold, *_ = command.args
            fitted_size, _ = fit_text(text, rect.size, requested_size, is_bold)
            assert fitted_size >= max(requested_size * 0.65, 12.5 * size[0] / 860), (name, text)
            assert pygame.Rect((0, 0), size).contains(rect), (name, text)
            assert rect.inflate(-4, -10).collidelist(previous_rects) < 0, (name, text)
            previous_rects.append(rect)


@pytest.mark.slow
@pytest.mark.parametrize("theme", Theme)
def test_text_each_screen_meets_minimum_contrast(theme):
    for name in build_gallery():
        background = create_surface()
        text_layer = pygame.Surface(SCREEN_SIZE, pygame.SRCALPHA)
        for command in compose_commands(name, theme=theme):
            if command.draw_function is not draw_text:
                command.execute(background)
                continue
            text, _, _, color, _ = command.args
            rect = pygame.Rect(command.rect).clip(background.get_rect())
            text_layer.fill((0, 0, 0, 0), rect)
            command.execute(text_layer)
            glyph_mask = pygame.surfarray.array_alpha(text_layer.subsurface(rect)) > 0
            background_colors = pygame.surfarray.array3d(background.subsurface(rect))[glyph_mask]
            text_luminance = compute_luminance(pygame.Color(color)[:3])
            ratios = (compute_luminance(background_colors) + 0.05) / (text_luminance + 0.05)
            assert np.maximum(ratios, 1 / ratios).min() >= MIN_CONTRAST_RATIO, (name, text)


@pytest.mark.slow
def test_draw_frame_incremental_repaint_matches_full_repaint():
    renderer = Renderer(ENGLISH)
    surface = create_surface()
    for name, game in build_gallery().items():
        actual = render_pixels(game, CAMERA_IMAGE, renderer, surface)
        assert np.array_equal(actual, render_pixels(game, CAMERA_IMAGE)), name
    assert renderer.draw_frame(surface, game.state, game.now) == []


def test_self_view_with_camera_image_is_mirrored_in_rgb_order():
    (command,) = filter_commands(compose_commands("request"), draw_camera_preview)
    rect = pygame.Rect(command.rect)
    pixels = render_pixels(build_gallery()["request"], CAMERA_IMAGE)
    assert tuple(pixels[rect.left + 20, rect.centery]) == BLUE
    assert tuple(pixels[rect.right - 20, rect.centery]) == RED


def test_self_view_each_screen_is_shown_only_where_expected():
    names = {
        name
        for name in build_gallery()
        if filter_commands(compose_commands(name), draw_camera_preview)
    }
    assert {"framing", "request", "imitate", "mirror"} <= names
    assert names.isdisjoint(
        {"request_no_self_view", "assessment", "baseline", "paused", "summary", "idle"}
    )


def test_self_view_disabled_draws_no_camera_pixels():
    game = GameHarness(is_self_view_enabled=False).start_round("mirror").press_buttons(Button.OK)
    for seconds in (0.5, 6):
        game.run_for(seconds)
        assert np.array_equal(render_pixels(game, CAMERA_IMAGE), render_pixels(game))


def test_draw_frame_without_camera_image_erases_previous_image():
    game = build_gallery()["request"]
    renderer = Renderer(ENGLISH)
    surface = create_surface()
    render_pixels(game, CAMERA_IMAGE, renderer, surface)
    assert np.array_equal(render_pixels(game, None, renderer, surface), render_pixels(game))


@pytest.mark.parametrize("is_motion_enabled", [True, False])
def test_avatar_motion_setting_controls_animation(is_motion_enabled):
    game = start_pupil_round(
        "imitate", is_motion_enabled=is_motion_enabled, expressions=(Expression.SAD,)
    ).run_until(ScoringPhase)
    is_static = np.array_equal(render_pixels(game), render_pixels(game.advance_time(1.5)))
    assert is_static != is_motion_enabled


def test_score_number_is_shown_only_if_configured():
    assert "10 / 10" in get_texts("result_number")
    for name in ("result", "result_hidden", "result_unseen", "result_assessment", "summary"):
        assert "/ 10" not in "".join(get_texts(name)), name


@pytest.mark.parametrize("name", ["idle_date", "idle_date_and_fault"])
def test_idle_screen_asks_for_date_and_proposes_none(name):
    assert "Staff: please give today’s date." in get_texts(name)
    assert not any("2027" in text for text in get_texts(name))


def test_idle_screen_when_date_is_needed_labels_ok_and_keeps_fault_notice():
    assert ENGLISH("button.date") in get_texts("idle_date")
    assert ENGLISH("button.date") not in get_texts("idle")
    assert ENGLISH("fault.sound") in get_texts("idle_date_and_fault")


def test_button_labels_each_screen_match_button_actions():
    for name, game in build_gallery().items():
        labels = get_button_labels(game.state)
        commands = compose_screen(Canvas(SCREEN_SIZE, ENGLISH), game.state, game.now, None)
        for button in Button:
            next_state, effects = step(game.state, ButtonPressed(button), game.now + 0.001)
            if button in labels:
                canvas = Canvas(SCREEN_SIZE, ENGLISH)
                next_commands = compose_screen(canvas, next_state, game.now, None)
                has_changed = next_commands != commands or next_state.scene != game.scene
                assert effects or next_state.hold or has_changed, (name, button)
            else:
                assert set(map(type, effects)) <= {StopAudio}, (name, button)
