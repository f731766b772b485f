"""The screens on which a child chooses an activity or an avatar, and sees their stickers."""

import math

from makeaface.domain.avatars import AVATARS
from makeaface.domain.face_rig import get_expression_rig
from makeaface.game.home.pupil_home import AVATARS_OPTION, STICKERS_OPTION
from makeaface.game.state import AvatarChoiceScene, ChoiceScene, GameState
from makeaface.ui import palette
from makeaface.ui.canvas import STAGE_WIDTH, Box, Canvas
from makeaface.ui.widgets.plan import draw_activity_badge, draw_tile
from makeaface.ui.widgets.pupil_picker import draw_pupil_header
from makeaface.ui.widgets.stickers import draw_latest_sticker, draw_sticker_album
from makeaface_models.expressions import Expression

_CONTENT_BOX = Box(0, 88, STAGE_WIDTH, 324)
_MAX_COLUMN_COUNT = 4
_MAX_TILE_WIDTH = 178
_TILE_HEIGHT = 150
_TILE_GAP = 16


def draw_choice_screen(canvas: Canvas, state: GameState, scene: ChoiceScene) -> None:
    _draw_title(canvas, state, "screen.choose")
    option_count = len(scene.options)
    row_count = 1 if option_count <= _MAX_COLUMN_COUNT else 2
    column_count = math.ceil(option_count / row_count)
    tile_width = min(_MAX_TILE_WIDTH, (STAGE_WIDTH - _TILE_GAP) / column_count - _TILE_GAP)
    top = (_CONTENT_BOX.height - row_count * (_TILE_HEIGHT + _TILE_GAP) + _TILE_GAP) / 2
    for index, option in enumerate(scene.options):
        row, column = divmod(index, column_count)
        row_box = _CONTENT_BOX.get_band(top + row * (_TILE_HEIGHT + _TILE_GAP), _TILE_HEIGHT)
        tile = row_box.layout_row(column_count, tile_width, _TILE_GAP)[column]
        draw_tile(canvas, tile, index == scene.selected_index)
        picture_box = tile.get_square(92, 12)
        label_key = f"screen.{option}"
        if option == AVATARS_OPTION:
            canvas.draw_badge(picture_box, "person", palette.PURPLE)
        elif option == STICKERS_OPTION:
            draw_latest_sticker(canvas, picture_box, state.player_profile.sticker_count or 1)
        else:
            draw_activity_badge(canvas, picture_box, option)
            label_key = f"activity.{option}"
        canvas.draw_text(tile.get_band(108, 34, 6), canvas.translator(label_key), 22)


def draw_avatar_choice_screen(canvas: Canvas, state: GameState, scene: AvatarChoiceScene) -> None:
    """Draw all avatars. The selected one has an outline and smiles."""
    _draw_title(canvas, state, "choice.avatars")
    cards = _CONTENT_BOX.get_band(50, 204).layout_row(len(AVATARS), 178, 18)
    for index, (card, avatar_name) in enumerate(zip(cards, AVATARS, strict=True)):
        if index == scene.selected_index:
            canvas.draw_rounded_rect(card.add_inset(-8), palette.TEXT, 32)
            rig = get_expression_rig(Expression.HAPPY)
            canvas.draw_still_avatar(card, avatar_name, rig, palette.TEXT)
        else:
            canvas.draw_still_avatar(card, avatar_name, get_expression_rig(Expression.NEUTRAL))


def draw_sticker_screen(canvas: Canvas, state: GameState) -> None:
    _draw_title(canvas, state, "screen.stickers")
    draw_sticker_album(canvas, _CONTENT_BOX.get_band(14, 260), state.player_profile.sticker_count)
    canvas.draw_caption(_CONTENT_BOX.get_band(284, 34), canvas.translator("screen.no_stickers"))


def _draw_title(canvas: Canvas, state: GameState, text_key: str) -> None:
    canvas.draw_text(Box(24, 10, 450, 64), canvas.translator(text_key), 36, alignment=0)
    draw_pupil_header(canvas, state.selected_pupil)
