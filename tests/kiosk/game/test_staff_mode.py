"""A child can reach every button, and cannot change a record with them."""

from random import Random

import pytest

from makeaface.domain.activities.definitions import ACTIVITIES, PUPIL_ACTIVITIES
from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.domain.faults import Component
from makeaface.domain.records import PromptLevel
from makeaface.domain.store_commands import (
    AcceptAttempt,
    AwardSticker,
    SaveAnswer,
    SaveAttempt,
    SetDate,
    UpdatePreferences,
    UpdateProfile,
)
from makeaface.game.effects import AudioEffect
from makeaface.game.events import ClassroomLoaded, FaultRaised
from makeaface.game.machine import MENU_HOLD_SECONDS
from makeaface.game.menu.main_page import MainPage
from makeaface.game.pages.date_page import DatePage
from makeaface.game.pages.staff_code_pages import EnterStaffCodePage, StaffCodeUnreadablePage
from makeaface.game.phases import ResultPhase, ScoringPhase
from makeaface.game.staff_access import STAFF_CODE_LENGTH, STAFF_MODE_SECONDS
from makeaface.game.state import IdleScene, MenuScene, RoundScene, SummaryScene
from makeaface.locales import load_translator
from makeaface.ui.canvas import Canvas
from makeaface.ui.renderer import compose_screen
from makeaface.ui.text import draw_text
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from tests.support.game import (
    STAFF_CODE,
    GameHarness,
    choose_date,
    hide_face,
    pose_neutral,
    pose_other,
    pose_target,
)
from tests.support.menu import LAST_ROUND, PREFERENCES, walk_menu


def create_locked_game(session_seed="seed", **settings):
    game = GameHarness(3, 4, session_seed, **settings)
    return game.load_classroom(preferences=PREFERENCES, last_round=LAST_ROUND)


def create_unlocked_game(**settings):
    return create_locked_game(**settings).open_menu().press_buttons(Button.BREAK)


def is_sign_shown(game):
    commands = compose_screen(Canvas((800, 480), load_translator("en")), game.state, game.now, None)
    return any(item.draw_function is draw_text and "Staff mode" in item.args for item in commands)


def is_allowed_without_code(effect):
    match effect:
        case SaveAttempt(record):
            return not record.is_accepted and not record.is_rejected
        case UpdatePreferences(changes):
            return set(changes) == {"staff_code_failure_count"}
    return isinstance(effect, AudioEffect | SaveAnswer | AwardSticker | UpdateProfile)


@pytest.mark.parametrize(
    "seed", [*range(14), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(14, 100))]
)
def test_random_presses_without_code_change_no_setting_date_or_decision(seed):
    rng = Random(seed)
    game = create_locked_game(
        str(seed),
        prompt_level=rng.choice(list(PromptLevel)),
        allowed_activities=PUPIL_ACTIVITIES,
        is_self_paced=rng.random() < 0.3,
    ).load_classroom(needs_date=seed % 3 == 0, has_card_moved=seed % 4 == 0)
    game.start_round(list(ACTIVITIES)[seed % len(ACTIVITIES)])
    weights = [rng.choice([1, 4]) for _ in Button]
    recent_buttons = ()
    for _ in range(250):
        (button,) = rng.choices(list(Button), weights)
        if (*recent_buttons, button)[-STAFF_CODE_LENGTH:] == STAFF_CODE:
            continue
        recent_buttons = (*recent_buttons, button)[-STAFF_CODE_LENGTH:]
        game.hold_button(button, rng.choice([0, 0, 0, 0.3, MENU_HOLD_SECONDS + 1.5]))
        assert not isinstance(game.scene, MenuScene) or not game.scene.requires_staff_mode
        pose = rng.choice([pose_target, pose_neutral, pose_other, hide_face])
        game.run_for(rng.choice([0, 0, 1, 1, 3, 8]), pose)
    assert [effect for effect in game.effects if not is_allowed_without_code(effect)] == []
    assert game.effects and not game.state.is_staff_mode


@pytest.mark.parametrize("activity_name", ["request", "imitate", "story", "assessment"])
def test_tapping_ok_before_motionless_face_passes_nothing(activity_name):
    game = create_locked_game().start_round(activity_name)
    while isinstance(game.scene, RoundScene):
        game.press_buttons(Button.OK).run_for(1, pose_neutral)
    posed_attempts = [
        record for record in game.saved_attempts if record.target != Expression.NEUTRAL
    ]
    assert posed_attempts and not any(record.is_success for record in posed_attempts)
    assert all(map(is_allowed_without_code, game.effects))


def test_ok_outside_staff_mode_moves_on_to_next_help_and_ends_no_attempt():
    game = create_locked_game(expressions=(Expression.SAD,)).start_round("request")
    game.run_until(ResultPhase, pose_other).press_buttons(Button.OK).run_for(3, pose_other)
    assert isinstance(game.press_buttons(Button.OK).phase, ScoringPhase)
    assert game.scene.round.prompt_level == PromptLevel.SYMBOL and len(game.saved_attempts) == 1


@pytest.mark.parametrize("is_staff_mode", [False, True])
def test_charades_point_is_displayed_and_stored_only_in_staff_mode(is_staff_mode):
    game = create_unlocked_game() if is_staff_mode else create_locked_game()
    game.start_round("charades").run_until(ScoringPhase).run_for(3).press_buttons(Button.OK)
    assert game.played_voice_prompts[-1] == "result.guessed"
    assert game.run_until(SummaryScene).scene.round.attempts[0].is_accepted
    assert game.saved_attempts[0].is_accepted == is_staff_mode


def test_holding_ok_opens_menu_only_after_code():
    game = create_locked_game().hold_button(Button.OK, MENU_HOLD_SECONDS + 0.1)
    assert isinstance(game.scene, EnterStaffCodePage) and not is_sign_shown(game)
    assert game.press_buttons(*STAFF_CODE).scene == MainPage() and is_sign_shown(game)


def test_staff_mode_asks_again_only_to_erase_or_change_code():
    paths = [
        path[-1]
        for path, game in walk_menu(create_locked_game(), enters_code=False)
        if isinstance(game.scene, EnterStaffCodePage) and not game.scene.buttons
    ]
    assert sorted(paths) == ["page.new_year", "page.remove", "staff_code.change"]


def test_lock_entry_ends_staff_mode():
    game = create_unlocked_game().open_menu("staff_code.lock")
    assert game.scene == IdleScene() and not is_sign_shown(game)


def test_staff_mode_ends_15_minutes_after_last_press_that_needs_it():
    game = create_unlocked_game(expressions=(Expression.SAD,)).advance_time(600)
    game.start_round("request").run_until(ResultPhase, pose_other).press_buttons(Button.OK)
    assert game.get_effects(AcceptAttempt)
    end_time = game.now + STAFF_MODE_SECONDS
    game.advance_time(600).press_buttons(Button.NEXT, Button.REQUEST, Button.OK, Button.BREAK)
    assert is_sign_shown(game.advance_time(end_time - game.now - 1))
    assert not is_sign_shown(game.advance_time(2))


def test_kiosk_without_code_stays_in_staff_mode():
    assert is_sign_shown(GameHarness().advance_time(2 * STAFF_MODE_SECONDS))


@pytest.mark.parametrize("button", [Button.OK, Button.NEXT])
def test_date_needs_code(button):
    game = create_locked_game().load_classroom(needs_date=True).press_buttons(button)
    assert isinstance(game.scene, EnterStaffCodePage)
    assert isinstance(game.press_buttons(*STAFF_CODE).scene, DatePage)
    assert choose_date(game, game.state.classroom.today).get_effects(SetDate)


def test_code_page_for_date_closes_when_clock_supplies_date():
    game = create_locked_game().load_classroom(needs_date=True).press_buttons(Button.OK)
    assert game.load_classroom(needs_date=False).scene == IdleScene()


def test_store_that_was_never_read_does_not_unlock_menu():
    game = GameHarness().send_event(ClassroomLoaded(ClassroomSnapshot()))
    game.send_event(FaultRaised(Component.STORE, "busy")).open_menu()
    assert isinstance(game.scene, StaffCodeUnreadablePage) and not is_sign_shown(game)
