"""The screens of a round's phases: a sidebar on the left, a headline, and the content below it."""

from typing import assert_never

from makeaface.domain.face_rig import NEUTRAL_RIG, FaceRig, get_expression_rig
from makeaface.game import phases
from makeaface.game.round.timing import BASELINE_SECONDS
from makeaface.game.round.voice_prompts import get_voice_prompt_key
from makeaface.game.round_state import Round
from makeaface.game.state import RoundScene
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.primitives import PreviewFrame
from makeaface.ui.screens.attempt import draw_measuring_phase
from makeaface.ui.screens.question import draw_question_phase
from makeaface.ui.screens.result import draw_result_phase
from makeaface.ui.screens.round_layout import (
    CARD_GAP,
    CARD_WIDTH,
    CONTENT_BOX,
    draw_advice_card,
    draw_companion,
)
from makeaface.ui.widgets import pupil_picker, round_progress
from makeaface.ui.widgets.self_view import draw_self_view, draw_visibility_warning
from makeaface.ui.widgets.story_map import draw_story_map
from makeaface.ui.widgets.story_picture import STORY_ASPECT_RATIO, draw_story_picture
from makeaface_models.expressions import Expression

_SIDEBAR_BOX = Box(8, 10, 124, 400)
_HEADLINE_BOX = Box(140, 8, 648, 78)
_BASELINE_DOT_COUNT = 3


def draw_round_screen(
    canvas: Canvas, scene: RoundScene, now: float, frame: PreviewFrame | None
) -> None:
    round_ = scene.round
    elapsed_seconds = now - scene.start_time
    frame = frame if round_.settings.is_self_view_enabled else None
    canvas.draw_text(_HEADLINE_BOX, _get_headline(canvas, scene), 40)
    _draw_sidebar(canvas, scene, now)
    match scene.phase:
        case phases.IntroPhase():
            _draw_intro_phase(canvas, round_, elapsed_seconds)
        case phases.FramingPhase():
            _draw_framing_phase(canvas, scene, frame)
        case phases.BaselinePhase() | phases.RelaxPhase():
            _draw_resting_phase(canvas, scene, elapsed_seconds)
        case phases.StoryPhase():
            assert round_.cue.story
            story_box = CONTENT_BOX.get_column(CONTENT_BOX.height * STORY_ASPECT_RATIO)
            draw_story_picture(canvas, story_box, round_.cue.story)
        case phases.MeasuringPhase() as phase:
            draw_measuring_phase(canvas, scene, phase, now, frame)
        case phases.ResultPhase():
            draw_result_phase(canvas, round_)
        case phases.QuestionPhase() as phase:
            draw_question_phase(canvas, round_, phase)
        case phases.MirrorPhase(rig):
            _draw_mirror_phase(canvas, scene, rig, frame)
        case _:
            assert_never(scene.phase)


def _get_headline(canvas: Canvas, scene: RoundScene) -> str:
    round_ = scene.round
    match scene.phase:
        case phases.StoryPhase() if round_.cue.story and round_.cue.story.custom_content:
            return round_.cue.story.custom_content.sentence
        case phases.ScoringPhase() if round_.activity.time_limit_seconds:
            return canvas.translator("screen.act")
        case phases.ScoringPhase() if round_.cue.avatar and not round_.activity.has_feedback:
            return canvas.translator("screen.copy")  # The avatar's face is the only cue.
    return canvas.translator(get_voice_prompt_key(scene))


def _draw_sidebar(canvas: Canvas, scene: RoundScene, now: float) -> None:
    picture_code = pupil_picker.get_picture_code(scene.round.pupil)
    pupil_picker.draw_picture_code(canvas, _SIDEBAR_BOX.get_square(108, 0), picture_code)
    name = pupil_picker.format_display_name(canvas, picture_code)
    canvas.draw_text(_SIDEBAR_BOX.get_band(108, 40), name, 18)
    if not isinstance(scene.phase, phases.IntroPhase):
        progress_box = _SIDEBAR_BOX.get_band(152, 248)
        round_progress.draw_progress_sidebar(canvas, progress_box, scene.round, now)


def _draw_intro_phase(canvas: Canvas, round_: Round, elapsed_seconds: float) -> None:
    if round_.has_map:
        draw_story_map(canvas, CONTENT_BOX, round_)
        return
    if round_progress.has_tiles(round_):
        round_progress.draw_schedule_tiles(canvas, CONTENT_BOX.get_band(50, 186), round_)
        return
    cards = CONTENT_BOX.layout_row(1 if round_.activity.is_free_play else 2, CARD_WIDTH, CARD_GAP)
    draw_companion(canvas, cards[0], round_, get_expression_rig(Expression.HAPPY), elapsed_seconds)
    if round_.activity.time_limit_seconds:
        draw_advice_card(canvas, cards[1], "imitate", "screen.look_away")
    elif not round_.activity.is_free_play:
        canvas.draw_rounded_rect(cards[1], palette.WHITE)
        dots_box = cards[1].get_band(46, 160)
        round_progress.draw_progress_dots(canvas, dots_box, round_, column_count=6, cell_size=40)
        text = canvas.translator("screen.faces", count=len(round_.cues))
        canvas.draw_text(cards[1].get_band(226, 60), text, 34)


def _draw_framing_phase(canvas: Canvas, scene: RoundScene, frame: PreviewFrame | None) -> None:
    preview_box = CONTENT_BOX._replace(x=CONTENT_BOX.x + 20, width=420)
    draw_self_view(canvas, preview_box, frame, None)
    badge_box = preview_box._replace(x=preview_box.x + preview_box.width, width=208).get_square(150)
    warning = scene.visibility.displayed_warning
    if scene.visibility.visible_seconds and not warning:
        canvas.draw_badge(badge_box, "ok", palette.TEAL)
    else:
        canvas.draw_badge(badge_box, warning or "no_face", palette.BLUE)


def _draw_resting_phase(canvas: Canvas, scene: RoundScene, elapsed_seconds: float) -> None:
    """Omit the self-view, because most children grin at it."""
    card = CONTENT_BOX.get_column(CARD_WIDTH)
    draw_companion(canvas, card, scene.round, NEUTRAL_RIG, elapsed_seconds)
    for index in range(_BASELINE_DOT_COUNT):
        dot = Box(card.x + CARD_WIDTH + 28, card.y + 200 - index * 52, 38, 38)
        is_lit = scene.visibility.visible_seconds > index * BASELINE_SECONDS / _BASELINE_DOT_COUNT
        canvas.draw_rounded_rect(dot, palette.TEAL if is_lit else palette.BORDER)
    draw_visibility_warning(canvas, card, scene.visibility)


def _draw_mirror_phase(
    canvas: Canvas, scene: RoundScene, rig: FaceRig, frame: PreviewFrame | None
) -> None:
    has_self_view = scene.round.settings.is_self_view_enabled
    cards = CONTENT_BOX.layout_row(2 if has_self_view else 1, CARD_WIDTH, CARD_GAP)
    canvas.draw_avatar(cards[0], scene.round.companion_avatar, rig)
    if has_self_view:
        draw_self_view(canvas, cards[1], frame, scene.round.viewport)
    draw_visibility_warning(canvas, cards[-1], scene.visibility)
