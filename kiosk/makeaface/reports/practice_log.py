"""The practice log of one pupil or of the class. It contains no ranking and no norm."""

import sqlite3
from dataclasses import dataclass

from makeaface.domain.classroom import PupilProgress
from makeaface.domain.progress import ALL_DATES, Period
from makeaface.domain.pupils import Pupil, build_pupil_labels
from makeaface.locales import Translator, load_translator
from makeaface.locales.picture_codes import translate_pupil_label
from makeaface.reports.html import render_page
from makeaface.reports.pupil_view import build_pupil_view
from makeaface.reports.statistics import (
    GUEST_COHORT,
    PUPIL_COHORT,
    PracticeStatistics,
    compute_statistics,
)
from makeaface.reports.summary import Summary, build_summary, format_period
from makeaface.storage.queries.goals import load_last_date
from makeaface.storage.queries.progress import compute_progress
from makeaface.storage.queries.pupils import list_pupils


@dataclass(frozen=True)
class _CohortSection:
    name: str  # The suffix of the translation keys `paper.NAME` and `paper.few_NAME`.
    min_member_count: int
    period: str | None = None  # `period` and `summary` are None if the cohort is too small.
    summary: Summary | None = None


def render_pupil_log(
    connection: sqlite3.Connection, pupil: Pupil, language: str, period: Period = ALL_DATES
) -> str:
    translator = load_translator(language)
    progress = load_report_progress(connection, pupil, period)
    label = build_pupil_labels(list_pupils(connection))[pupil.id]
    view = build_pupil_view(progress, period, translator)
    return render_page(
        "pupil_log.html",
        translator,
        title=translator("paper.pupil_log", code=translate_pupil_label(label, language)),
        subtitle=view.period,
        picture_code=pupil.code,
        progress=progress,
        view=view,
    )


def load_report_progress(
    connection: sqlite3.Connection, pupil: Pupil, period: Period
) -> PupilProgress:
    """Treat the kiosk's latest date as today, so that goals stand as they do on its screen."""
    today = load_last_date(connection)
    return compute_progress(connection, pupil.id, period, today=today)


def render_class_log(
    connection: sqlite3.Connection, language: str, period: Period = ALL_DATES
) -> str:
    """Report pupils and guests separately: a combined total would reveal a withheld cohort."""
    translator = load_translator(language)
    return render_page(
        "class_log.html",
        translator,
        title=translator("paper.class_log"),
        subtitle=translator("paper.class_line"),
        sections=[
            _build_section(statistics, translator)
            for statistics in compute_statistics(connection, period)
        ],
        min_pupil_count=PUPIL_COHORT.min_member_count,
        min_guest_round_count=GUEST_COHORT.min_member_count,
    )


def _build_section(statistics: PracticeStatistics, translator: Translator) -> _CohortSection:
    cohort = statistics.cohort
    if statistics.member_count < cohort.min_member_count:
        return _CohortSection(cohort.name, cohort.min_member_count)
    period = format_period(statistics, translator)
    summary = build_summary(statistics, translator)
    return _CohortSection(cohort.name, cohort.min_member_count, period, summary)
