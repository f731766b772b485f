"""The screen of a recognition question: two faces, each marked with the button that chooses it."""

from makeaface.art.illustrations import render_symbol
from makeaface.domain.face_rig import NEUTRAL_RIG, get_expression_rig
from makeaface.domain.records import PromptLevel
from makeaface.game.phases import QuestionPhase
from makeaface.game.round.actions import ANSWER_BUTTONS
from makeaface.game.round.recognition import FACE_INTENSITIES
from makeaface.game.round_state import Round
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.screens.round_layout import CONTENT_BOX
from makeaface.ui.widgets.button_bar import BUTTON_COLORS
from makeaface.ui.widgets.story_picture import STORY_ASPECT_RATIO, draw_story_picture

_FACE_WIDTH = 216
_SUBJECT_WIDTH = 192
_BADGE_SIZE = 56


def draw_question_phase(canvas: Canvas, round_: Round, phase: QuestionPhase) -> None:
    """Draw both faces. Once there is an answer only the correct face remains, at full strength."""
    cue = round_.cue
    is_answered = phase.is_correcting or phase.is_solved
    intensity = 1 if is_answered else FACE_INTENSITIES[round_.settings.level]
    cards = CONTENT_BOX.layout_row(2, _FACE_WIDTH, CONTENT_BOX.width - 2 * _FACE_WIDTH)
    for card, expression, button in zip(cards, cue.options, ANSWER_BUTTONS, strict=True):
        if is_answered and expression != cue.target:
            canvas.draw_rounded_rect(card, palette.SAND)
            continue
        rig = NEUTRAL_RIG.interpolate_to(get_expression_rig(expression), intensity)
        # Still portraits are prepared ahead: two new poses in one frame would be slow.
        draw_face = canvas.draw_avatar if is_answered else canvas.draw_still_avatar
        draw_face(card, round_.companion_avatar, rig)
        badge = card.get_square(_BADGE_SIZE, card.height - _BADGE_SIZE - 6)
        canvas.draw_rounded_rect(badge.add_inset(-3), palette.WHITE, _BADGE_SIZE)
        if phase.is_solved:
            canvas.draw_badge(badge, "ok", palette.TEAL)
        else:
            canvas.draw_badge(badge, button, BUTTON_COLORS[button])
    _draw_subject(canvas, CONTENT_BOX.get_column(_SUBJECT_WIDTH), round_, is_answered)


def _draw_subject(canvas: Canvas, box: Box, round_: Round, is_answered: bool) -> None:
    """Draw the story or the word. The symbol is added for a child who may need it instead."""
    cue = round_.cue
    settings = round_.settings
    word = canvas.translator(f"word.{cue.target}")
    picture_box = box.get_band(56, _SUBJECT_WIDTH / STORY_ASPECT_RATIO)
    needs_symbol = not settings.is_sound_enabled or settings.prompt_level != PromptLevel.INDEPENDENT
    if cue.story:
        draw_story_picture(canvas, picture_box, cue.story)
    elif needs_symbol or is_answered:
        canvas.draw_image(picture_box.get_square(140), render_symbol, cue.target)
    else:
        canvas.draw_icon(picture_box.get_square(120), "search", palette.BLUE)
    if is_answered or not cue.story:
        canvas.draw_text(box.get_band(208, 56), word, 38)
