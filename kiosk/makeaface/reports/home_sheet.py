"""The home sheet: the faces that a pupil is practising, and two games that need no kiosk."""

import sqlite3

from makeaface.domain.pupils import Pupil
from makeaface.locales import load_translator
from makeaface.reports.html import render_page
from makeaface.storage.queries.goals import load_goal_statuses
from makeaface.storage.queries.settings import load_settings
from makeaface_models.expressions import Expression
from makeaface_models.scoring.hints import get_guided_hints


def render_home_sheet(connection: sqlite3.Connection, pupil: Pupil, language: str) -> str:
    """The page has no score and no picture code, since it goes home with the child."""
    translator = load_translator(language)
    class_settings, pupil_settings = load_settings(connection)
    goals = [status.goal for status in load_goal_statuses(connection, pupil.id)]
    targets = {
        *pupil_settings.get(pupil.id, class_settings).expressions,
        *(goal.target for goal in goals if not goal.is_closed),
    }
    return render_page(
        "home_sheet.html",
        translator,
        title=translator("paper.home_sheet"),
        subtitle=translator("paper.home_line"),
        hints={target: get_guided_hints(target) for target in Expression if target in targets},
    )
