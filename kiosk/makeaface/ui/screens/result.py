"""The screen that follows an attempt. It shows no more of the answer than the next attempt may."""

from makeaface.art.illustrations import render_symbol
from makeaface.domain.face_rig import NEUTRAL_RIG, get_model_rig
from makeaface.domain.records import UNSEEN_OUTCOMES
from makeaface.domain.settings import ScoreDisplay
from makeaface.domain.stories import Story
from makeaface.game.round import prompt_hierarchy
from makeaface.game.round.voice_prompts import is_passed_by_guidance, is_story_resolved
from makeaface.game.round_state import Round
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.screens.round_layout import CARD_GAP, CARD_WIDTH, CONTENT_BOX, draw_advice_card
from makeaface.ui.widgets.scores import draw_score
from makeaface.ui.widgets.story_picture import STORY_ASPECT_RATIO, draw_story_picture


def draw_result_phase(canvas: Canvas, round_: Round) -> None:
    record = round_.attempts[-1]
    avatar_card, card = CONTENT_BOX.layout_row(2, CARD_WIDTH, CARD_GAP)
    if not round_.activity.has_feedback:
        canvas.draw_badge(CONTENT_BOX.get_square(120), "next", palette.BLUE)
        if record.is_accepted:
            canvas.draw_caption(CONTENT_BOX.get_band(280, 36), canvas.translator("screen.counts"))
    elif record.outcome in UNSEEN_OUTCOMES and not record.is_accepted:
        canvas.draw_avatar(avatar_card, round_.companion_avatar, NEUTRAL_RIG)
        draw_advice_card(canvas, card, record.outcome, f"framing.{record.outcome}")
    elif round_.cue.story and is_story_resolved(round_):
        _draw_outcome(canvas, round_, round_.cue.story)
    elif prompt_hierarchy.get_retry_prompt_level(round_):
        # An avatar would be a model before it is due.
        _draw_score_card(canvas, CONTENT_BOX.get_column(CARD_WIDTH), round_)
    else:
        _draw_model(canvas, avatar_card, round_)
        _draw_score_card(canvas, card, round_)


def _draw_outcome(canvas: Canvas, round_: Round, story: Story) -> None:
    """Draw the resolved scene, beside the child's score or else the avatar's face."""
    record = round_.attempts[-1]
    picture_box = CONTENT_BOX._replace(width=CONTENT_BOX.height * STORY_ASPECT_RATIO)
    draw_story_picture(canvas, picture_box, story, is_resolved=True)
    card = CONTENT_BOX._replace(x=CONTENT_BOX.x + CONTENT_BOX.width - 212, width=212)
    if record.is_success:
        _draw_score_card(canvas, card, round_)
    else:
        _draw_model(canvas, card, round_)


def _draw_model(canvas: Canvas, card: Box, round_: Round) -> None:
    record = round_.attempts[-1]
    rig = get_model_rig(record.target, record.prompt_level)
    canvas.draw_avatar(card, round_.companion_avatar, rig)


def _draw_score_card(canvas: Canvas, card: Box, round_: Round) -> None:
    """Draw the symbol, the word and the score. An attempt without any movement gets no stars."""
    record = round_.attempts[-1]
    is_unrated = round_.is_last_attempt_motionless and not record.is_success
    has_score = round_.settings.score_display != ScoreDisplay.HIDDEN and not is_unrated
    has_help_note = has_score and is_passed_by_guidance(round_, record)
    top = 10 if has_help_note else 22 if has_score else 60
    canvas.draw_rounded_rect(card, palette.WHITE)
    canvas.draw_image(card.get_square(140, top), render_symbol, record.target)
    is_accepted = record.is_accepted and not round_.is_timed
    label = canvas.translator("screen.counts" if is_accepted else f"word.{record.target}")
    canvas.draw_text(card.get_band(top + 142, 50, 12), label, 34)
    if has_help_note:
        canvas.draw_caption(card.get_band(196, 44, 8), canvas.translator("screen.with_help"), 18)
    if has_score:
        draw_score(canvas, card.get_band(242 if has_help_note else 228, 64), round_, record)
