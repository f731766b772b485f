"""The screen of an attempt or a step: the help, the gauge, and the child's own picture."""

from typing import NamedTuple

from makeaface.art.animation import animate_rig
from makeaface.art.illustrations import render_symbol
from makeaface.domain.face_rig import (
    NEUTRAL_RIG,
    FaceRig,
    get_expression_rig,
    get_model_rig,
    get_movement_rig,
)
from makeaface.domain.records import PromptLevel
from makeaface.game.phases import (
    ClosingPhase,
    MeasuringPhase,
    MovementPhase,
    ScoringPhase,
    StepPhase,
    WarmupPhase,
)
from makeaface.game.round import prompt_hierarchy
from makeaface.game.round_state import Round
from makeaface.game.state import RoundScene
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.primitives import PreviewFrame
from makeaface.ui.screens.round_layout import CARD_WIDTH, CONTENT_BOX
from makeaface.ui.widgets import movement_arrows
from makeaface.ui.widgets.scores import draw_gauge
from makeaface.ui.widgets.self_view import draw_self_view, draw_visibility_warning
from makeaface.ui.widgets.story_picture import draw_story_picture
from makeaface_firmware.controls import GAUGE_STEP_COUNT
from makeaface_models.expressions import Expression
from makeaface_models.scoring.hints import Hint, get_guided_hints

_GAUGE_WIDTH = 64
_GAUGE_GAP = 12
_WARMUP_RIG = get_expression_rig(Expression.SURPRISED)
_BREATH_RIG = FaceRig(eyes_shut=1, smile=0.2)


class _Demonstration(NamedTuple):
    """The avatar's movement, and the hints that arrows illustrate."""

    end_rig: FaceRig
    hints: tuple[Hint, ...] = ()
    start_rig: FaceRig = NEUTRAL_RIG


def draw_measuring_phase(
    canvas: Canvas, scene: RoundScene, phase: MeasuringPhase, now: float, frame: PreviewFrame | None
) -> None:
    round_ = scene.round
    has_gauge = round_.activity.has_feedback
    has_self_view = has_gauge and round_.settings.is_self_view_enabled
    row = CONTENT_BOX.get_column(
        CARD_WIDTH
        + has_gauge * (_GAUGE_GAP + _GAUGE_WIDTH)
        + has_self_view * (_GAUGE_GAP + CARD_WIDTH)
    )
    help_card = row._replace(width=CARD_WIDTH)
    preview_card = help_card._replace(x=row.x + row.width - CARD_WIDTH)
    is_complete = isinstance(phase, StepPhase) and phase.is_complete
    if has_gauge:
        gauge_box = row._replace(x=row.x + CARD_WIDTH + _GAUGE_GAP, width=_GAUGE_WIDTH)
        lit_step_count = GAUGE_STEP_COUNT if is_complete else phase.gauge.lit_step_count
        draw_gauge(canvas, gauge_box, lit_step_count)
    if has_self_view:
        draw_self_view(canvas, preview_card, frame, round_.viewport)
    if demonstration := _get_demonstration(round_, phase):
        rig = animate_rig(
            demonstration.start_rig,
            demonstration.end_rig,
            now - (scene.repeat_time or scene.start_time),
            round_.settings.is_motion_enabled and not is_complete,
        )
        canvas.draw_avatar(help_card, round_.cue.avatar or round_.companion_avatar, rig)
        for hint in () if is_complete else demonstration.hints:
            if frame is None:
                movement_arrows.draw_avatar_arrows(canvas, help_card, hint, demonstration.end_rig)
                continue
            movement_arrows.draw_self_view_arrows(canvas, preview_card, hint, frame, round_)
            if isinstance(phase, StepPhase):
                movement_arrows.draw_avatar_ring(canvas, help_card, hint, demonstration.end_rig)
    else:
        _draw_request_card(canvas, help_card, round_)
    draw_visibility_warning(canvas, preview_card if has_self_view else help_card, scene.visibility)


def _get_demonstration(round_: Round, phase: MeasuringPhase) -> _Demonstration | None:
    """Return what the avatar shows, or None at the prompt levels without one."""
    target = round_.cue.target
    is_guided = round_.prompt_level == PromptLevel.GUIDED
    match phase:
        case WarmupPhase():
            hints = get_guided_hints(Expression.SURPRISED) if is_guided else ()
            return _Demonstration(_WARMUP_RIG, hints[:1])
        case MovementPhase(hint=hint) | ClosingPhase(movement=(_, hint)):
            return _Demonstration(get_movement_rig(hint), (hint,))
        case ClosingPhase(is_complete=is_complete):
            return _Demonstration(FaceRig(smile=0.6) if is_complete else _BREATH_RIG)
        case ScoringPhase(is_awaiting_release=True):
            return _Demonstration(NEUTRAL_RIG, start_rig=get_expression_rig(target))
    if round_.prompt_level.rank < PromptLevel.MODEL.rank:
        return None
    if prompt_hierarchy.needs_warmup(round_):
        return _Demonstration(NEUTRAL_RIG, start_rig=_WARMUP_RIG)
    hints = get_guided_hints(target) if is_guided else ()
    return _Demonstration(get_model_rig(target, round_.prompt_level), hints)


def _draw_request_card(canvas: Canvas, card: Box, round_: Round) -> None:
    """Draw the word or the story and, at the symbol level, the symbol."""
    cue = round_.cue
    has_symbol = round_.prompt_level == PromptLevel.SYMBOL
    word = canvas.translator(f"word.{cue.target}")
    card_color = palette.EXPRESSION_BACKGROUNDS[cue.target] if has_symbol else palette.WHITE
    canvas.draw_rounded_rect(card, card_color)
    if cue.story:
        picture_box = card.get_band(12, 192, 12)
        draw_story_picture(canvas, picture_box, cue.story, background_color=card_color)
        if has_symbol:
            canvas.draw_image(Box(card.x + 14, card.y + 218, 84, 84), render_symbol, cue.target)
            canvas.draw_text(Box(card.x + 104, card.y + 218, 164, 84), word, 38)
        else:
            canvas.draw_badge(card.get_square(84, 218), "question", palette.BLUE)
    elif has_symbol:
        canvas.draw_image(card.get_square(204, 24), render_symbol, cue.target)
        canvas.draw_text(card.get_band(234, 68, 12), word, 48)
    else:
        canvas.draw_icon(card.get_square(120, 50), "speech", palette.BLUE)
        canvas.draw_text(card.get_band(186, 80, 12), word, 56)
