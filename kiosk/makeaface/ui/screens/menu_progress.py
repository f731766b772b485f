"""The staff menu's tables of figures: a pupil's latest days, and their assessments."""

from collections.abc import Callable, Sequence

from makeaface.art.illustrations import render_symbol
from makeaface.domain.classroom import PupilProgress
from makeaface.domain.progress import AssessmentResult, DayProgress, TrialSummary
from makeaface.domain.records import MAX_SCORE, TaskType
from makeaface.game.text import Text, create_verbatim_text
from makeaface.locales import Translator
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.menu_text import format_text
from makeaface_models.expressions import DEFAULT_EXPRESSIONS

_CARD = Box(20, 80, 760, 312)
_FOOTER_BOX = Box(20, 393, 760, 23)
_TAB_WIDTH = 56
_LABEL_WIDTH = 126
_MAX_DAY_COUNT = 6
_LOW_SCORE = 2  # Below it, the baseline gain says more than the score.
_MISSING_VALUE = "–"

_CellFormatter = Callable[[Translator, TrialSummary], str]


def draw_progress(
    canvas: Canvas, progress: PupilProgress, selected_index: int, other_results: tuple[Text, ...]
) -> None:
    """Draw one tab for each expression, and a column for each latest day of the selected one."""
    translator = canvas.translator
    _draw_tabs(canvas, list(progress.days), selected_index)
    expression, all_days = list(progress.days.items())[selected_index]
    days = all_days[-_MAX_DAY_COUNT:]
    card = _CARD._replace(x=_CARD.x + _TAB_WIDTH, width=_CARD.width - _TAB_WIDTH)
    canvas.draw_rounded_rect(card, palette.WHITE, 16)
    rows: list[tuple[str, float, _CellFormatter]] = [
        ("passed", 26, _format_passes),
        ("help", 42, _format_help),
        ("decisions", 26, _format_decisions),
    ]
    if any((day.summary.mean_score or 0) < _LOW_SCORE for day in days):
        rows.insert(0, ("gain", 26, _format_gain))
    labels = Box(card.x + 12, card.y + 6, _LABEL_WIDTH, card.height - 12)
    width = (card.width - _LABEL_WIDTH - 20) / _MAX_DAY_COUNT
    columns = [
        labels._replace(x=labels.x + labels.width + index * width, width=width)
        for index in range(len(days))
    ]
    top = labels.height - sum(height for _, height, _ in rows)
    canvas.draw_text(labels.get_band(0, 30), translator(f"word.{expression}"), 22, alignment=0)
    _draw_legend(canvas, labels.get_band(top - 70, 60))
    for index, (column, day) in enumerate(zip(columns, days, strict=True)):
        _draw_day(canvas, column.get_band(0, top - 4), day)
        if index and day.model != days[index - 1].model:  # Scores of two models differ in scale.
            canvas.draw_rounded_rect(column._replace(x=column.x - 1, width=2), palette.BORDER, 0)
    for name, height, format_cell in rows:
        label = translator(f"progress.{name}")
        canvas.draw_caption(labels.get_band(top, height), label, 17, alignment=0)
        for column, day in zip(columns, days, strict=True):
            text = format_cell(translator, day.summary)
            canvas.draw_text(column.get_band(top, height, 6), text, 16, is_bold=False)
        top += height
    if other_results:
        footer = format_text(translator, create_verbatim_text(other_results))
        canvas.draw_caption(_FOOTER_BOX, footer, 17)


def draw_assessments(canvas: Canvas, results: Sequence[AssessmentResult]) -> None:
    """Draw the mean score of each expression and task, with the assessments side by side."""
    translator = canvas.translator
    canvas.draw_rounded_rect(_CARD, palette.WHITE, 16)
    labels = Box(_CARD.x + 14, _CARD.y + 78, 170, 45)
    for row, expression in enumerate(DEFAULT_EXPRESSIONS):
        top = labels.y + row * labels.height
        canvas.draw_image(Box(labels.x, top + 3, 39, 39), render_symbol, expression)
        word = translator(f"word.{expression}")
        canvas.draw_text(Box(labels.x + 48, top, 122, labels.height), word, 21, alignment=0)
    total_top = len(DEFAULT_EXPRESSIONS) * labels.height
    total_label = translator("progress.all_faces")
    canvas.draw_text(labels.get_band(total_top, labels.height), total_label, 21, alignment=0)
    for index, result in enumerate(results):
        panel = Box(_CARD.x + 190 + index * 284, _CARD.y + 8, 276, _CARD.height - 16)
        canvas.draw_rounded_rect(panel, palette.MINT if index else palette.BACKGROUND, 12)
        heading = Text("progress.latest" if index else "progress.first", date=result.date)
        canvas.draw_text(panel.get_band(6, 32, 6), format_text(translator, heading), 19)
        for task, column in zip(TaskType, panel.layout_row(len(TaskType), 134, 0), strict=True):
            canvas.draw_caption(column.get_band(40, 28), translator(f"choice.{task}"), 18)
            for row, expression in enumerate(DEFAULT_EXPRESSIONS):
                summary = result.summaries.get((expression, task), TrialSummary())
                cell = column.get_band(70 + row * labels.height, labels.height)
                canvas.draw_text(cell, _format_score(translator, summary), 24, is_bold=False)
        total_cell = panel.get_band(70 + total_top, labels.height)
        canvas.draw_text(total_cell, _format_score(translator, result.total), 24)
    is_comparable = len({result.model for result in results}) == 1
    footer = translator("progress.scale" if is_comparable else "progress.other_model")
    canvas.draw_caption(_FOOTER_BOX, footer, 17)


def _draw_tabs(canvas: Canvas, expressions: Sequence[str], selected_index: int) -> None:
    height = min(_CARD.height / len(expressions), _TAB_WIDTH)
    for index, expression in enumerate(expressions):
        tab = Box(_CARD.x - 2, _CARD.y + index * height, _TAB_WIDTH - 4, height)
        if index == selected_index:
            canvas.draw_rounded_rect(tab, palette.TEXT, 12)
        canvas.draw_image(tab.get_square(height - 12), render_symbol, expression)


def _draw_legend(canvas: Canvas, box: Box) -> None:
    canvas.draw_rounded_rect(Box(box.x + 4, box.y + 4, 12, 20), palette.TEAL, 3)
    canvas.draw_rounded_rect(Box(box.x, box.y + 42, 20, 3), palette.TEXT, 0)
    for top, name in ((0, "score"), (30, "pass_mark")):
        label_box = Box(box.x + 28, box.y + top, box.width - 28, 28)
        canvas.draw_caption(label_box, canvas.translator(f"progress.{name}"), 17, alignment=0)


def _draw_day(canvas: Canvas, box: Box, day: DayProgress) -> None:
    """Draw the date above a bar of the mean score, which a line crosses at the pass mark."""
    translator = canvas.translator
    date_text = translator.format_date(day.date, has_year=False, is_trusted=day.is_date_trusted)
    canvas.draw_text(box.get_band(0, 30), date_text, 17)
    track = Box(box.x + 16, box.y + 34, 24, box.height - 34)
    canvas.draw_rounded_rect(track, palette.SAND, 4)
    summary = day.summary
    if summary.mean_score is not None:
        height = max(track.height * summary.mean_score / MAX_SCORE, 3)
        canvas.draw_rounded_rect(track.get_band(track.height - height, height), palette.TEAL, 4)
    if summary.pass_threshold is not None:
        top = track.height * (1 - summary.pass_threshold / MAX_SCORE)
        canvas.draw_rounded_rect(track.get_band(top - 1.5, 3, -6), palette.TEXT, 0)
    score_box = Box(track.x + 31, track.y + track.height - 26, box.width - 48, 26)
    canvas.draw_text(score_box, _format_score(translator, summary), 18, alignment=0)


def _format_score(translator: Translator, summary: TrialSummary) -> str:
    score = summary.mean_score
    return _MISSING_VALUE if score is None else translator.format_number(score)


def _format_gain(translator: Translator, summary: TrialSummary) -> str:
    gain = summary.mean_gain
    return _MISSING_VALUE if gain is None else translator.format_number(gain)


def _format_passes(translator: Translator, summary: TrialSummary) -> str:
    return translator("menu.fraction", count=summary.passed_count, total=summary.trial_count)


def _format_help(translator: Translator, summary: TrialSummary) -> str:
    level = summary.max_prompt_level
    return translator(f"choice.{level}") if level else _MISSING_VALUE


def _format_decisions(translator: Translator, summary: TrialSummary) -> str:
    counts = (("+", summary.accepted_count), ("-", summary.rejected_count))
    return " ".join(f"{sign}{count}" for sign, count in counts if count) or _MISSING_VALUE
