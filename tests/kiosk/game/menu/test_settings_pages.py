from dataclasses import fields, replace
from pathlib import Path

import pytest

from makeaface.domain.records import PromptLevel
from makeaface.domain.settings import ScoreDisplay, Settings, Theme
from makeaface.domain.stories import CustomStoryContent, Story, StorySet
from makeaface.game.events import CustomStoriesLoaded
from makeaface.game.menu.activity_pages import AssessmentWarningPage
from makeaface.game.menu.navigation import get_entries
from makeaface.game.state import RoundScene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level
from tests.support.game import PUPILS, GameHarness

PUPIL_SETTINGS = ("page.pupils", "screen.guest", "menu.own_settings")
ACTIVITIES = "page.activity_settings"
# Field name -> the label keys that change it, and its new value.
CHANGES = {
    "level": (["page.difficulty", "setting.level", "setting.level"], Level.BEGINNER),
    "cue_count": (["page.difficulty", "setting.cue_count"], 2),
    "prompt_level": (["page.difficulty", "setting.prompt_level"], PromptLevel.SYMBOL),
    "expressions": (
        ["page.difficulty", "page.expressions", "word.scared"],
        (*DEFAULT_EXPRESSIONS, Expression.SCARED),
    ),
    "wait_seconds": (["page.pace", "setting.wait_seconds"], 12),
    "is_sound_enabled": (["page.pace", "setting.is_sound_enabled"], False),
    "volume_percent": (["page.pace", "setting.volume_percent"], 25),
    "is_repeat_enabled": (["page.pace", "setting.is_repeat_enabled"], True),
    "is_self_paced": (["page.pace", "setting.is_self_paced"], True),
    "score_display": (["page.appearance", "setting.score_display"], ScoreDisplay.HIDDEN),
    "is_self_view_enabled": (["page.appearance", "setting.is_self_view_enabled"], False),
    "is_motion_enabled": (["page.appearance", "setting.is_motion_enabled"], False),
    "theme": (["page.appearance", "setting.theme"], Theme.PLAIN),
    "plan": ([ACTIVITIES, "page.plan", "menu.add_plan_step", "activity.story"], ("story",)),
    "allowed_activities": (
        [ACTIVITIES, "page.allowed_activities", "activity.mirror", "activity.request"],
        ("recognize", "request", "story"),
    ),
    "story_set": ([ACTIVITIES, "setting.story_set"], StorySet.OLDER),
    "disabled_stories": ([ACTIVITIES, "page.stories", "story_title.spider"], ("spider",)),
}


@pytest.mark.parametrize("field_name", [field.name for field in fields(Settings)])
def test_each_setting_is_editable_for_class_and_for_one_pupil(field_name):
    label_keys, value = CHANGES[field_name]
    expected = replace(Settings(), **{field_name: value})
    classroom = GameHarness(2).open_menu("page.settings", *label_keys).stored_classroom
    assert (classroom.settings, classroom.pupil_settings) == (expected, {})
    classroom = GameHarness(2).open_menu(*PUPIL_SETTINGS, *label_keys).stored_classroom
    assert (classroom.settings, classroom.pupil_settings) == (Settings(), {PUPILS[0].id: expected})


def test_class_settings_entry_is_offered_only_while_pupil_has_their_own():
    def is_offered():
        entries = get_entries(game.state, game.scene)
        return "setting.follow" in [entry.label.key for entry in entries]

    game = GameHarness(2).open_menu(*PUPIL_SETTINGS)
    assert not is_offered()
    game.select_entries("page.difficulty", "setting.cue_count").press_buttons(Button.REQUEST)
    game.select_entries("setting.follow")
    assert (game.stored_classroom.pupil_settings, is_offered()) == ({}, False)


def test_last_expression_cannot_be_disabled():
    game = GameHarness(expressions=(Expression.SAD,))
    game.open_menu("page.settings", "page.difficulty", "page.expressions", "word.sad")
    assert not game.effects


def test_plan_holds_four_steps_that_can_be_replaced_and_removed():
    game = GameHarness().open_menu("page.settings", ACTIVITIES, "page.plan")
    for name in ("imitate", "story", "recognize", "story"):
        game.select_entries("menu.add_plan_step", f"activity.{name}")
    labels = [entry.label.key for entry in get_entries(game.state, game.scene)]
    assert labels == ["menu.plan_step"] * 4
    game.press_buttons(Button.OK).select_entries("activity.mirror")
    assert game.state.classroom.settings.plan == ("imitate", "story", "recognize", "mirror")
    game.press_buttons(Button.IMITATE, Button.OK).select_entries("menu.remove_plan_step")
    assert game.state.classroom.settings.plan == ("imitate", "story", "mirror")


def test_custom_story_can_be_disabled():
    story = Story("own", (Expression.SAD,), CustomStoryContent("{x}", Path("own.png")))
    game = GameHarness().send_event(CustomStoriesLoaded((story,)))
    game.open_menu("page.settings", ACTIVITIES, "page.stories", "menu.custom_story")
    assert game.state.classroom.settings.disabled_stories == ("own",)


def test_assessment_beyond_pupils_expressions_warns_first():
    settings = Settings(expressions=(Expression.NEUTRAL, Expression.HAPPY))
    game = GameHarness(1).load_classroom(pupil_settings={PUPILS[0].id: settings})
    game.press_buttons(Button.NEXT).open_menu("page.activities", "activity.assessment")
    assert isinstance(game.scene, AssessmentWarningPage)
    faces = dict(game.scene.get_message(game.state).values)["faces"]
    assert [face.key for face in faces] == ["word.sad", "word.angry"]
    assert not isinstance(game.press_buttons(Button.OK).scene, RoundScene)
    round_ = game.select_entries("activity.assessment", "menu.start_anyway").scene.round
    assert (round_.activity.name, round_.pupil) == ("assessment", PUPILS[0])
