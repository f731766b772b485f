from typing import get_args

import pytest

from makeaface.domain.faults import Component
from makeaface.domain.records import Outcome
from makeaface.game import selectors
from makeaface.game.effects import StopAudio
from makeaface.game.events import FaultCleared, FaultRaised, StopRound
from makeaface.game.phases import (
    MirrorPhase,
    Phase,
    QuestionPhase,
    RelaxPhase,
    ResultPhase,
    ScoringPhase,
    WarmupPhase,
)
from makeaface.game.state import IdleScene, PausedScene, RoundScene, Scene, SummaryScene
from makeaface_firmware.controls import Button, LedState
from makeaface_models.expressions import Expression
from tests.support.game import GameHarness, make_scores, pose_neutral
from tests.support.screens import get_texts


def run_to_phase(phase):
    activity = {MirrorPhase: "mirror", QuestionPhase: "recognize"}.get(phase, "story")
    target = {WarmupPhase: Expression.NEUTRAL, RelaxPhase: Expression.HAPPY}.get(phase)
    pose = (lambda game: make_scores(target)) if target else pose_neutral
    game = GameHarness(expressions=(target or Expression.SAD,), cue_count=2, fps=5)
    return game.start_round(activity).run_until(phase, pose)


@pytest.mark.parametrize("phase", get_args(Phase))
def test_break_in_any_phase_pauses_until_resumed(phase):
    game = run_to_phase(phase)
    saved = game.saved_attempts
    paused = game.press_buttons(Button.BREAK).scene
    assert isinstance(paused, PausedScene) and selectors.is_in_round(game.state)
    assert (
        not selectors.is_camera_required(game.state)
        and selectors.get_led_state(game.state) == LedState()
    )
    assert game.effects[-1] == StopAudio()
    effect_count = len(game.effects)
    game.advance_time(40).press_buttons(*[Button.BREAK] * 4).advance_time(40)
    assert game.scene is paused and len(game.effects) == effect_count
    assert isinstance(game.press_buttons(Button.OK).phase, phase) and game.saved_attempts == saved
    outcomes = {record.outcome for record in game.run_until(SummaryScene).saved_attempts}
    assert outcomes == (set() if phase in (MirrorPhase, QuestionPhase) else {Outcome.SCORED})


@pytest.mark.parametrize("button", [Button.REQUEST, Button.IMITATE])
def test_ready_signal_is_announced_and_extends_break_without_starting_camera(button):
    game = GameHarness().start_round("request").press_buttons(Button.BREAK).advance_time(100)
    game.press_buttons(button, button, Button.BREAK)
    assert get_texts(game)[0] == "I am ready!" and not selectors.is_camera_required(game.state)
    assert game.played_voice_prompts[1:] == ["pause.closing", "pause.ready"]
    assert selectors.is_camera_required(game.advance_time(100).press_buttons(Button.OK).state)


@pytest.mark.parametrize(("is_self_paced", "break_seconds"), [(False, 120), (True, 600)])
def test_break_announces_its_end_thirty_seconds_ahead(is_self_paced, break_seconds):
    game = GameHarness(is_self_paced=is_self_paced).start_round("request")
    game.press_buttons(Button.BREAK).advance_time(break_seconds - 31)
    assert get_texts(game)[0] == "Break time"
    assert "nearly over" in get_texts(game.advance_time(2))[0]
    assert game.played_voice_prompts[-1] == "pause.closing"
    assert game.advance_time(30).scene == IdleScene()


SCENE_SETUPS = {
    "IdleScene": lambda game: game.press_buttons(Button.OK),
    "PupilSelectionScene": lambda game: game,
    "ChoiceScene": lambda game: game.press_buttons(Button.OK, Button.OK),
    "AvatarChoiceScene": lambda game: game.press_buttons(
        Button.OK, Button.OK, *[Button.NEXT] * 3, Button.OK
    ),
    "StickerScene": lambda game: game.press_buttons(
        Button.OK, Button.OK, *[Button.NEXT] * 4, Button.OK
    ),
    "MenuScene": lambda game: game.open_menu(
        "page.settings", "page.difficulty", "page.expressions"
    ),
    "SummaryScene": lambda game: game.press_buttons(Button.REQUEST, Button.BREAK, Button.NEXT),
}


@pytest.mark.parametrize(
    "name", [scene.__name__ for scene in get_args(Scene) if scene not in (RoundScene, PausedScene)]
)
def test_break_outside_round_returns_to_idle_and_keeps_pupil(name):
    game = SCENE_SETUPS[name](GameHarness(3).press_buttons(Button.NEXT))
    assert name in [scene_type.__name__ for scene_type in type(game.scene).__mro__]
    pupil = game.state.selected_pupil
    assert (
        game.press_buttons(Button.BREAK).scene == IdleScene() and game.state.selected_pupil == pupil
    )


ROUND_TERMINATIONS = {
    "ended by staff": lambda game: game.press_buttons(Button.BREAK, Button.NEXT),
    "pause timeout": lambda game: (
        game.press_buttons(Button.BREAK)
        .advance_time(119)
        .press_buttons(Button.BREAK)
        .advance_time(1.1)
    ),
    "stopped": lambda game: game.send_event(StopRound()),
    "stopped while paused": lambda game: game.press_buttons(Button.BREAK).send_event(StopRound()),
    "camera fault": lambda game: game.send_event(FaultRaised(Component.CAMERA, "gone")),
}


@pytest.mark.parametrize("termination", ROUND_TERMINATIONS)
@pytest.mark.parametrize(
    ("seconds", "outcome", "score"), [(1, Outcome.INTERRUPTED, None), (2.4, Outcome.SCORED, 9.5)]
)
def test_terminated_round_saves_attempt_in_progress(termination, seconds, outcome, score):
    game = (
        GameHarness()
        .start_round("request")
        .run_until(ResultPhase)
        .run_until(ScoringPhase)
        .run_for(seconds)
    )
    assert len(game.saved_attempts) == 1
    ROUND_TERMINATIONS[termination](game)
    assert not selectors.is_in_round(game.state) and selectors.get_baseline(game.state) is None
    assert [(record.outcome, record.score) for record in game.saved_attempts[1:]] == [
        (outcome, score)
    ]


def test_score_achieved_before_pause_is_kept():
    game = (
        GameHarness(expressions=(Expression.HAPPY,))
        .start_round("request")
        .run_until(ScoringPhase)
        .run_for(2.4)
    )
    assert (
        game.press_buttons(Button.BREAK, Button.OK)
        .run_until(ResultPhase, pose_neutral)
        .saved_attempts[0]
        .score
        == 9.5
    )


@pytest.mark.parametrize("fault", ["model", "store", "camera", "panel", "screen", "sound"])
def test_round_start_is_blocked_only_by_model_or_store_fault(fault):
    game = (
        GameHarness()
        .send_event(FaultRaised(Component(fault), "detail"))
        .press_buttons(Button.REQUEST)
    )
    assert selectors.get_led_state(game.state).is_fault_lit
    assert selectors.is_camera_required(game.state) == (
        fault not in (Component.MODEL, Component.STORE)
    )
    game.send_event(FaultCleared(Component(fault))).press_buttons(Button.REQUEST)
    assert (
        selectors.is_camera_required(game.state)
        and not selectors.get_led_state(game.state).is_fault_lit
    )


@pytest.mark.parametrize("component", Component)
def test_fault_during_round_aborts_it_only_for_model_or_camera(component):
    game = GameHarness().start_round("request").send_event(FaultRaised(component, "message"))
    assert selectors.is_in_round(game.state) == (component not in ("model", "camera"))


@pytest.mark.parametrize("component", Component)
def test_fault_screen_is_shown_only_for_model_store_or_camera(component):
    state = GameHarness().send_event(FaultRaised(component, "message")).state
    assert state.is_fault_screen_shown == (component in ("model", "store", "camera"))
    assert component.severity.is_critical == (component in ("model", "store", "camera", "screen"))


@pytest.mark.parametrize("name", ["config", "socket", "history"])
def test_administrator_fault_leaves_state_unchanged(name):
    game = GameHarness()
    initial_state = game.state
    assert game.send_event(FaultRaised(Component(name), "message")).state is initial_state


def test_primary_fault_follows_priority_not_arrival_order():
    game = GameHarness()
    for component in (Component.SOUND, Component.STORE, Component.CAMERA):
        game.send_event(FaultRaised(component, "message"))
    assert game.state.primary_fault == Component.STORE
    assert game.send_event(FaultCleared(Component.STORE)).state.primary_fault == Component.CAMERA
