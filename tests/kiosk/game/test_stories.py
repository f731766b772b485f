import re

import cv2
import numpy as np
import pygame
import pytest

from makeaface.domain.pupils import PupilProfile
from makeaface.domain.records import PromptLevel
from makeaface.domain.store_commands import UpdateProfile
from makeaface.domain.stories import CHAPTERS, STORIES, CustomStoryContent, Story, StorySet
from makeaface.game.effects import PlayVoicePrompt
from makeaface.game.events import CustomStoriesLoaded
from makeaface.game.phases import ResultPhase, ScoringPhase, StoryPhase
from makeaface.game.state import SummaryScene
from makeaface.locales import load_translator
from makeaface.ui.renderer import Renderer
from makeaface.ui.widgets.story_picture import draw_story_scene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import EXPRESSIONS, Expression
from tests.support import screens
from tests.support.game import PUPILS, GameHarness, make_scores, pose_neutral, pose_other

ENGLISH = load_translator("en")
BALLOON_POSITION = 1


def start_story(map_position=0, custom_stories=(), **settings):
    game = GameHarness(1, fps=5, **settings).send_event(CustomStoriesLoaded(custom_stories))
    game.load_classroom(profiles={PUPILS[0].id: PupilProfile(map_position=map_position)})
    return game.press_buttons(Button.NEXT).start_round("story")


def get_story_ids(game):
    return [cue.story.id for cue in game.scene.round.cues]


def get_scenes(game):
    return [command.args[:2] for command in screens.find_commands(game, draw_story_scene)]


def test_story_names_no_answer_until_help_is_due():
    game = start_story(BALLOON_POSITION)
    words = "|".join(ENGLISH(f"word.{expression}") for expression in EXPRESSIONS)
    while not isinstance(game.phase, ResultPhase):
        spoken = [ENGLISH(key) for key in game.played_voice_prompts]
        assert not re.search(words, " ".join(screens.get_texts(game) + spoken))
        assert not screens.get_symbols(game)
        game.process_frame(pose_other)
    assert ("balloon", True) not in get_scenes(game)
    game.run_until(ScoringPhase)
    assert (
        screens.get_symbols(game) == [Expression.SAD] and game.played_voice_prompts[-1] == "ask.sad"
    )
    assert get_scenes(game) == [("balloon", False)]


@pytest.mark.parametrize("expression", STORIES["balloon"].expressions)
def test_every_fitting_face_resolves_story_and_is_stored_as_target(expression):
    game = start_story(BALLOON_POSITION).run_until(ScoringPhase)
    (record,) = game.run_until(ResultPhase, lambda game: make_scores(expression)).saved_attempts
    assert (record.target, record.score, record.is_passed) == (expression, 9.5, True)
    assert (
        get_scenes(game) == [("balloon", True)]
        and game.played_voice_prompts[-1] == "outcome.balloon"
    )


def test_story_after_failed_guided_attempt_is_resolved_together():
    game = start_story(BALLOON_POSITION, prompt_level=PromptLevel.GUIDED)
    game.run_until(ResultPhase, pose_neutral)
    assert (
        get_scenes(game) == [("balloon", True)]
        and game.played_voice_prompts[-1] == "result.together"
    )
    assert not game.saved_attempts[0].is_success


@pytest.mark.parametrize("story_set", StorySet)
def test_rounds_play_each_chapter_in_order_and_then_restart(story_set):
    chapters = [chapter for chapter in CHAPTERS if chapter.story_set == story_set]
    game = start_story(story_set=story_set, expressions=EXPRESSIONS)
    for chapter in [*chapters, chapters[0]]:
        assert get_story_ids(game) == [story.id for story in chapter.stories]
        assert ENGLISH(f"chapter.{chapter.id}") in screens.get_texts(game)
        game.press_buttons(Button.OK).run_until(StoryPhase).press_buttons(*[Button.NEXT] * 4)
        game.start_round("story")


def test_round_ended_early_resumes_at_unfinished_story():
    game = start_story().run_until(ResultPhase).run_until(StoryPhase)
    game.press_buttons(Button.BREAK, Button.NEXT)
    assert game.get_effects(UpdateProfile)[-1].map_position == BALLOON_POSITION
    assert get_story_ids(game.start_round("story"))[0] == "balloon"


def test_disabled_story_and_story_without_practised_face_are_left_out():
    game = start_story(8, expressions=EXPRESSIONS, disabled_stories=("spider",))
    assert get_story_ids(game) == ["puppy", "teddy", "sock"]
    assert get_story_ids(start_story(8)) == ["puppy", "teddy"]


def test_round_with_every_story_disabled_requests_faces():
    game = start_story(disabled_stories=tuple(STORIES)).run_until(SummaryScene)
    assert len(game.saved_attempts) == 4
    assert not any(key.startswith("story.") for key in game.played_voice_prompts)


def test_custom_story_shows_its_literal_text_and_picture_and_plays_its_recording(tmp_path):
    content = CustomStoryContent("Rex {is} lost.", tmp_path / "rex.png", tmp_path / "rex.wav")
    cv2.imwrite(str(content.image_path), np.full((90, 60, 3), (255, 0, 0), np.uint8))
    game = start_story(20, (Story("custom-rex", (Expression.SAD,), content),))
    game.run_until(StoryPhase)
    assert screens.get_texts(game)[0] == content.sentence
    assert game.get_effects(PlayVoicePrompt)[-1].recording_path == content.recording_path
    surface = pygame.Surface((800, 480), depth=32)
    Renderer(ENGLISH).draw_frame(surface, game.state, game.now)
    assert surface.get_at((464, 250))[:3] == (0, 0, 255)
    assert game.run_until(ResultPhase).played_voice_prompts[-1] == "custom_story.outcome"
