"""What a pupil keeps and chooses between rounds."""

from dataclasses import replace

import pytest

from makeaface.art.illustrations import render_sticker
from makeaface.domain.activities.definitions import PUPIL_ACTIVITIES
from makeaface.domain.pupils import PupilProfile
from makeaface.domain.settings import Settings, Theme
from makeaface.domain.store_commands import AwardSticker, UpdateProfile
from makeaface.domain.stories import STICKERS
from makeaface.game.machine import SUMMARY_SECONDS
from makeaface.game.phases import MirrorPhase, ScoringPhase
from makeaface.game.state import AvatarChoiceScene, ChoiceScene, IdleScene, SummaryScene
from makeaface.ui.text import draw_text
from makeaface_firmware.controls import Button
from tests.support import screens
from tests.support.game import PUPILS, GameHarness, hide_face, pose_neutral, pose_target
from tests.support.screens import find_commands


def select_pupil(**settings):
    game = GameHarness(3, fps=5).load_classroom(pupil_settings={PUPILS[1].id: Settings(**settings)})
    return game.press_buttons(Button.NEXT, Button.NEXT, Button.OK)


def finish_mirror(game):
    return game.run_until(MirrorPhase).press_buttons(Button.OK)


def test_start_button_on_summary_plays_same_pupil_with_their_settings():
    game = select_pupil(is_sound_enabled=False, is_self_view_enabled=False, cue_count=2)
    game.press_buttons(Button.REQUEST).run_until(SummaryScene).advance_time(SUMMARY_SECONDS - 1)
    round_ = game.press_buttons(Button.IMITATE).scene.round
    assert (round_.pupil, round_.activity.name) == (PUPILS[1], "imitate")
    assert not round_.settings.is_self_view_enabled and not game.played_voice_prompts


@pytest.mark.parametrize("pose", [pose_target, pose_neutral])
def test_each_round_earns_one_sticker_whatever_the_score(pose):
    game = select_pupil(cue_count=2)
    for sticker_name in STICKERS[:2]:
        game.press_buttons(Button.REQUEST).run_until(SummaryScene, pose)
        assert screens.get_image_keys(game, render_sticker) == [sticker_name]
    assert game.stored_classroom.profiles == {PUPILS[1].id: PupilProfile(sticker_count=2)}


def test_round_that_nobody_played_and_guest_round_store_no_profile():
    game = select_pupil().press_buttons(Button.REQUEST).run_for(10, hide_face)
    game.press_buttons(Button.BREAK, Button.NEXT).advance_time(SUMMARY_SECONDS)
    assert game.press_buttons(Button.NEXT, Button.NEXT, Button.OK).state.selected_pupil is None
    assert not finish_mirror(game.start_round("mirror")).get_effects(AwardSticker | UpdateProfile)


def test_chosen_avatar_is_saved_and_imitated():
    game = select_pupil(allowed_activities=()).press_buttons(Button.OK, Button.OK)
    assert isinstance(game.scene, AvatarChoiceScene)
    game.press_buttons(Button.NEXT, Button.OK)
    assert game.stored_classroom.profiles == {PUPILS[1].id: PupilProfile("zara")}
    game.press_buttons(Button.IMITATE).run_until(ScoringPhase)
    assert [name for name, _ in screens.get_avatars(game)] == ["zara"]


def test_choice_offers_only_allowed_activities_and_speaks_each():
    game = select_pupil(allowed_activities=("mirror", "story")).press_buttons(Button.OK)
    assert game.scene == ChoiceScene(("story", "mirror", "avatars", "stickers"))
    assert game.press_buttons(Button.NEXT).played_voice_prompts == ["intro.story", "intro.mirror"]
    round_ = game.press_buttons(Button.OK).scene.round
    assert (round_.activity.name, round_.pupil) == ("mirror", PUPILS[1])


def test_guest_without_allowed_activity_has_no_choice():
    assert GameHarness(allowed_activities=()).press_buttons(Button.OK).scene == IdleScene()


@pytest.mark.parametrize("press_count", [0, 1, 2])
def test_request_starts_round_in_one_press_from_each_home_screen(press_count):
    game = select_pupil(allowed_activities=()).press_buttons(*[Button.OK] * press_count)
    assert game.press_buttons(Button.REQUEST).scene.round.activity.name == "request"


def test_plan_is_played_in_order_and_followed_by_choice():
    game = select_pupil(plan=("mirror", "imitate"), cue_count=2)
    assert {"Mirror", "Copy me"} <= set(screens.get_texts(game))
    assert not screens.get_icon_rects(game, "ok")
    finish_mirror(game.press_buttons(Button.OK)).advance_time(SUMMARY_SECONDS + 60)
    assert game.scene == IdleScene() and len(screens.get_icon_rects(game, "ok")) == 1
    round_ = game.press_buttons(Button.OK).scene.round
    assert (round_.activity.name, round_.pupil) == ("imitate", PUPILS[1])
    assert isinstance(game.run_until(SummaryScene).press_buttons(Button.OK).scene, ChoiceScene)


def test_plan_restarts_at_next_visit():
    game = finish_mirror(select_pupil(plan=("mirror", "story")).press_buttons(Button.OK))
    game.advance_time(200).press_buttons(*[Button.NEXT] * 4, Button.OK, Button.OK)
    assert (game.scene.round.pupil, game.scene.round.activity.name) == (PUPILS[1], "mirror")


def test_erasing_pupil_closes_their_choice():
    game = select_pupil().press_buttons(Button.OK).load_classroom(pupils=PUPILS[:1])
    assert (game.scene, game.state.selected_pupil) == (IdleScene(), None)


@pytest.mark.parametrize("theme", Theme)
def test_stars_appear_only_in_playful_theme(theme):
    game = select_pupil(theme=theme, cue_count=2)
    assert bool(screens.get_icon_rects(game, "gold_star")) == (theme == Theme.PLAYFUL)
    game.press_buttons(Button.REQUEST).run_until(SummaryScene)
    assert bool(screens.get_icon_rects(game, "gold_star")) == (theme == Theme.PLAYFUL)


def test_choice_screen_has_room_for_two_more_activities():
    game = select_pupil(allowed_activities=PUPIL_ACTIVITIES).press_buttons(Button.OK)
    options = (*game.scene.options, "story", "mirror")
    game.state = replace(game.state, scene=replace(game.scene, options=options))
    rects = [command.rect for command in find_commands(game, draw_text)]
    assert len(rects) > len(options)
    assert all(left >= 0 and left + width <= 800 for left, _, width, _ in rects)
