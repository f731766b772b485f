"""Wait for me, say it again, the volume and the charades time bar."""

import pytest

from makeaface.domain.records import PromptLevel
from makeaface.game.effects import PlayVoicePrompt
from makeaface.game.phases import (
    IntroPhase,
    MovementPhase,
    ResultPhase,
    ScoringPhase,
    StoryPhase,
)
from makeaface.ui import palette
from makeaface.ui.primitives import draw_rounded_rect
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from tests.support import screens
from tests.support.game import GameHarness, pose_neutral


def start_round(activity_name="request", **settings):
    return GameHarness(fps=4, expressions=(Expression.SAD,), **settings).start_round(activity_name)


def test_self_paced_round_advances_only_on_a_press():
    game = start_round("story", is_self_paced=True)
    for phase in (IntroPhase, StoryPhase, ScoringPhase, ResultPhase, MovementPhase):
        game.run_until(phase, pose_neutral)
        start_time = game.scene.start_time
        assert game.run_for(30, pose_neutral).scene.start_time == start_time, phase
        game.press_buttons(Button.NEXT)
    assert game.scene.round.prompt_level == PromptLevel.GUIDED
    assert [record.score for record in game.saved_attempts] == [0]


def test_self_paced_success_is_praised_and_then_waits():
    game = start_round(is_self_paced=True).press_buttons(Button.OK).run_until(ResultPhase)
    assert isinstance(game.run_for(30).phase, ResultPhase) and game.saved_attempts[0].is_passed


@pytest.mark.parametrize(("is_repeat_enabled", "expected_count"), [(False, 1), (True, 2)])
def test_repeat_setting_says_story_and_instruction_twice(is_repeat_enabled, expected_count):
    game = start_round(
        "story", is_repeat_enabled=is_repeat_enabled, prompt_level=PromptLevel.SYMBOL
    )
    game.run_until(ResultPhase, pose_neutral)
    assert game.played_voice_prompts.count("story.balloon") == expected_count
    assert game.played_voice_prompts.count("ask.sad") == expected_count


@pytest.mark.parametrize(
    ("activity_name", "expected"),
    [("request", ["ask.sad", "ask.sad"]), ("story", ["guide.story", "story.balloon"])],
)
def test_request_button_during_attempt_says_it_again(activity_name, expected):
    game = start_round(activity_name).run_until(ScoringPhase).run_for(1, pose_neutral)
    assert game.press_buttons(Button.REQUEST).played_voice_prompts[-2:] == expected


def test_every_prompt_has_the_pupil_volume():
    game = start_round(volume_percent=25).run_until(ResultPhase)
    game.press_buttons(Button.BREAK, Button.REQUEST, Button.NEXT)
    assert {effect.volume_percent for effect in game.get_effects(PlayVoicePrompt)} == {25}


def test_charades_time_bar_shrinks_with_remaining_time():
    def get_bar_height(game):
        commands = screens.find_commands(game, draw_rounded_rect)
        return next(command.rect[3] for command in commands if command.args[0] == palette.BLUE)

    game = start_round("charades").run_until(ScoringPhase)
    full_height = get_bar_height(game)
    assert get_bar_height(game.run_for(45)) == pytest.approx(full_height / 2, abs=1)
