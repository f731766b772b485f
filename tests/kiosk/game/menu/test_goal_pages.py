from dataclasses import replace

from makeaface.domain.classroom import PupilProgress
from makeaface.domain.goals import MAX_OPEN_GOAL_COUNT, Goal, GoalStatus
from makeaface.domain.records import PromptLevel, TaskType
from makeaface.domain.store_commands import AcceptSuggestion, RemoveGoal, SetGoal
from makeaface.game.effects import LoadProgress
from makeaface.game.menu.navigation import get_entries
from makeaface.locales import load_translator
from makeaface.ui.menu_text import format_text
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level
from tests.support.game import PUPILS, GameHarness
from tests.support.menu import (
    OPEN_GOAL,
    PREFERENCES,
    PROGRESS,
    PUPIL_PAGE,
    SUGGESTION,
    load_progress,
)

PUPIL_ID = PUPILS[0].id
NO_PROGRESS = PupilProgress()
ONE_GOAL = PupilProgress(goals=(GoalStatus(OPEN_GOAL),))


def open_goals(progress=NO_PROGRESS, **settings):
    game = GameHarness(1, **settings).load_classroom(preferences=PREFERENCES)
    load_progress(game.open_menu(*PUPIL_PAGE, "page.goals"), progress).effects.clear()
    return game


def list_label_keys(game):
    return [entry.label.key for entry in get_entries(game.state, game.scene)]


def test_goals_page_shows_suggestion_and_each_status():
    game = open_goals(PROGRESS)
    english = load_translator("en")
    rows = [
        tuple(format_text(english, text) for text in (entry.label, entry.value) if text)
        for entry in get_entries(game.state, game.scene)
    ]
    assert rows == [
        ("Next step: disgusted with a face to copy",),
        ("disgusted, on request", "met on 29 September"),
        ("sad, copying", "2 of 3 days"),
        ("New goal",),
    ]


def test_suggestion_is_accepted_by_one_press():
    game = open_goals(PROGRESS).press_buttons(Button.OK)
    assert game.effects == [AcceptSuggestion(PUPIL_ID, SUGGESTION), LoadProgress(PUPIL_ID)]


def test_default_goal_follows_settings_and_leaves_them_unchanged():
    game = open_goals(level=Level.GENTLE, prompt_level=PromptLevel.SYMBOL)
    goal = Goal(Expression.HAPPY, TaskType.REQUEST, PromptLevel.SYMBOL, Level.GENTLE, 80, 5, 3)
    game.select_entries("page.new_goal", "goal.save")
    assert game.effects == [SetGoal(PUPIL_ID, goal), LoadProgress(PUPIL_ID)]


def test_editor_changes_every_field_of_goal():
    fields = ("pass_percent", "min_trial_count", "day_count", "min_level")
    game = open_goals().select_entries("page.new_goal", "goal_field.target", "goal_field.task")
    game.select_entries("goal_field.max_prompt_level", "page.goal_criterion")
    game.select_entries(*(f"goal_field.{name}" for name in fields), "menu.done", "goal.save")
    goal = Goal(Expression.SAD, TaskType.IMITATE, PromptLevel.GUIDED, Level.TRICKY, 100, 10, 4)
    assert game.effects[0] == SetGoal(PUPIL_ID, goal)
    assert game.state.classroom.get_settings(PUPIL_ID).level == Level.TRICKY


def test_goal_for_unpractised_face_adds_it_to_pupils_settings():
    game = open_goals(expressions=(Expression.HAPPY,))
    game.select_entries("page.new_goal", "goal_field.target", "goal.save")
    classroom = game.state.classroom
    assert classroom.get_settings(PUPIL_ID).expressions == (Expression.HAPPY, Expression.SAD)
    assert classroom.settings.expressions == (Expression.HAPPY,)


def test_goal_that_settings_prevent_offers_to_match_them():
    assert "goal.match_settings" not in list_label_keys(
        open_goals(ONE_GOAL).select_entries("goal.name")
    )
    game = open_goals(ONE_GOAL, prompt_level=PromptLevel.GUIDED)
    game.select_entries("goal.name", "goal.match_settings")
    assert game.state.classroom.get_settings(PUPIL_ID).prompt_level == PromptLevel.MODEL


def test_goal_is_removed():
    game = open_goals(ONE_GOAL).select_entries("goal.name", "goal.remove")
    assert RemoveGoal(PUPIL_ID, OPEN_GOAL.id) in game.effects


def test_replacing_open_goal_is_named():
    game = open_goals(ONE_GOAL).select_entries("page.new_goal", "goal_field.target")
    game.select_entries("goal_field.task", "goal.replace")
    assert game.effects[0].goal.target == OPEN_GOAL.target


def test_new_goal_is_not_offered_at_limit():
    progress = replace(ONE_GOAL, goals=ONE_GOAL.goals * MAX_OPEN_GOAL_COUNT)
    assert "page.new_goal" not in list_label_keys(open_goals(progress))
