"""What the screen shows for a game harness, read from its draw commands."""

import numpy as np

from makeaface.art.illustrations import render_symbol
from makeaface.locales import load_translator
from makeaface.ui import primitives
from makeaface.ui.canvas import Canvas
from makeaface.ui.renderer import compose_screen
from makeaface.ui.text import draw_text

CAMERA_IMAGE = np.zeros((480, 640, 3), np.uint8)
_BUTTON_BAR_TOP = 415  # Including the sign of staff mode.


def find_commands(game, draw_function):
    """Return the commands above the button bar that call `draw_function`, at 800x480."""
    canvas = Canvas((800, 480), load_translator("en"))
    return [
        command
        for command in compose_screen(canvas, game.state, game.now, CAMERA_IMAGE)
        if command.draw_function is draw_function and command.rect[1] < _BUTTON_BAR_TOP
    ]


def get_texts(game):
    return [command.args[0] for command in find_commands(game, draw_text)]


def get_image_keys(game, render_image):
    commands = find_commands(game, primitives.draw_image)
    return [command.args[1] for command in commands if command.args[0] is render_image]


def get_symbols(game):
    return get_image_keys(game, render_symbol)


def get_avatars(game):
    """Return the (name, rig) of each avatar."""
    draw_functions = (primitives.draw_avatar, primitives.draw_still_avatar)
    return [command.args for draw in draw_functions for command in find_commands(game, draw)]


def get_icon_rects(game, *icon_names):
    commands = find_commands(game, primitives.draw_icon)
    return [command.rect for command in commands if command.args[0] in icon_names]
