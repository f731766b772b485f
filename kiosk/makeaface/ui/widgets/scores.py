"""Widgets for the live gauge, the score of an attempt, and the results of a round."""

from collections import defaultdict

from makeaface.art.illustrations import render_symbol
from makeaface.domain.records import AttemptRecord
from makeaface.domain.settings import ScoreDisplay, Theme
from makeaface.game.round_state import Round
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface_firmware.controls import GAUGE_STEP_COUNT
from makeaface_models.scoring.levels import Level, is_level_passed
from makeaface_models.types import MAX_SCORE

MAX_TILE_COUNT = 4
_GAUGE_STEP_COLORS = ("#3fa796", "#2c998b", "#1c8b80", "#0f7d75", "#066a66")  # Bottom first.
_MAX_STAR_COUNT = 3
_MIN_VISIBLE_SCORE = 0.5  # A lower score is displayed as "0 / 10".


def draw_score_mark(canvas: Canvas, box: Box, is_earned: bool) -> None:
    """Draw a star or, in the plain theme, a disc. One that is not earned is an outline."""
    if canvas.theme == Theme.PLAYFUL:
        canvas.draw_icon(box, "gold_star" if is_earned else "empty_star", palette.AMBER)
    elif is_earned:
        canvas.draw_badge(box.add_inset(box.width * 0.14), "ok", palette.TEAL)
    else:
        canvas.draw_rounded_rect(box.add_inset(box.width * 0.14), palette.BORDER, box.width)
        canvas.draw_rounded_rect(box.add_inset(box.width * 0.21), palette.WHITE, box.width)


def draw_gauge(canvas: Canvas, box: Box, lit_step_count: int) -> None:
    """Draw the on-screen copy of the panel's LED gauge."""
    draw_score_mark(canvas, box.get_square(box.width, 0), lit_step_count >= GAUGE_STEP_COUNT)
    track = box.get_band(68, box.height - 68, 2)
    canvas.draw_rounded_rect(track, palette.WHITE, 20)
    for index, color in enumerate(_GAUGE_STEP_COLORS):
        step_box = track.get_band(track.height - 50 - index * 48.5, 43.5, 7)
        canvas.draw_rounded_rect(step_box, color if index < lit_step_count else palette.BORDER, 13)


def count_stars(record: AttemptRecord) -> int:
    """Return 3 for a success, 2 for a visible movement toward the target, else 1."""
    if record.is_success:
        return _MAX_STAR_COUNT
    score = record.score or 0
    is_partial_success = score >= (record.pass_threshold or MAX_SCORE) / 2 or is_level_passed(
        Level.BEGINNER, record.target, score, record.baseline_gain, record.scorer
    )
    return 2 if is_partial_success and score >= _MIN_VISIBLE_SCORE else 1


def draw_score(canvas: Canvas, box: Box, round_: Round, record: AttemptRecord) -> None:
    """Draw an attempt's score as `score_display` specifies.

    A check mark replaces the number of an attempt that counts although its score does not pass.
    """
    score_display = round_.settings.score_display
    if score_display == ScoreDisplay.HIDDEN or (record.score is None and not record.is_accepted):
        return
    score = record.score or 0
    if score_display == ScoreDisplay.STARS:
        star_count = count_stars(record)
        for index, star_box in enumerate(box.layout_row(_MAX_STAR_COUNT, box.height, 0)):
            draw_score_mark(canvas, star_box, index < star_count)
    elif record.is_accepted or (record.is_success and score < (record.pass_threshold or 0)):
        canvas.draw_badge(box.get_square(box.height), "ok", palette.TEAL)
    else:
        canvas.draw_text(box, f"{int(score + 0.5)} / {MAX_SCORE:g}", box.height * 0.78)


def draw_best_attempts(canvas: Canvas, box: Box, round_: Round) -> None:
    """Draw a tile with the best attempt of each cue or, in a longer round, of each expression."""
    groups = defaultdict[object, list[AttemptRecord]](list)
    for record in round_.attempts:
        groups[record.cue_number if len(round_.cues) <= MAX_TILE_COUNT else record.target].append(
            record
        )
    tiles = box.layout_row(len(groups), 98, 10)
    for tile, records in zip(tiles, groups.values(), strict=True):
        record = max(records, key=lambda record: (record.is_success, record.score or -1))
        canvas.draw_rounded_rect(tile, palette.WHITE, 18)
        canvas.draw_image(tile.get_square(72, 10), render_symbol, record.target)
        draw_score(canvas, tile.get_band(88, 28), round_, record)


def draw_points(canvas: Canvas, box: Box, round_: Round) -> None:
    """Draw the charades point count, unless it is zero or scores are hidden."""
    point_count = sum(record.is_accepted for record in round_.attempts)
    if not point_count or round_.settings.score_display == ScoreDisplay.HIDDEN:
        return
    mark_box = box.get_square(box.height)
    if canvas.theme == Theme.PLAYFUL:
        canvas.draw_icon(mark_box, "gold_star")
    else:
        canvas.draw_rounded_rect(mark_box.add_inset(box.height * 0.16), palette.WHITE, box.height)
    text_box = mark_box.add_inset(box.height * 0.34)._replace(y=mark_box.y + box.height * 0.36)
    canvas.draw_text(text_box, str(point_count), box.height * 0.25)
