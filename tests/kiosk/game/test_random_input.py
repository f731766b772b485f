"""Random button presses at random times, with random frame results."""

from random import Random

import pytest

from makeaface.domain.activities.definitions import ACTIVITIES, PUPIL_ACTIVITIES
from makeaface.domain.classroom import LastRound
from makeaface.domain.records import PromptLevel
from makeaface.domain.store_commands import AcceptAttempt, AwardSticker, RejectAttempt, SaveAnswer
from makeaface.game import selectors
from makeaface.game.events import ButtonPressed, ButtonReleased
from makeaface.game.phases import ScoringPhase
from makeaface.game.state import IdleScene, MenuScene, PausedScene, RoundScene
from makeaface.locales import load_translator
from makeaface.ui.canvas import Canvas
from makeaface.ui.prefetch import generate_next_states
from makeaface.ui.renderer import compose_screen
from makeaface_firmware.controls import Button
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.types import FaceStatus
from tests.support.game import GameHarness, make_scores, pose_target

ENGLISH = load_translator("en")
HIDDEN_STATUSES = [status for status in FaceStatus if status != FaceStatus.OK]


def get_active_attempt_keys(scene):
    scene = scene.round_scene if isinstance(scene, PausedScene) else scene
    # While the previous attempt can be judged, one in which nothing has happened is undone.
    is_scoring = isinstance(scene, RoundScene) and isinstance(scene.phase, ScoringPhase)
    if is_scoring and scene.round.decision_deadline is None:
        return {(scene.round.id, scene.round.cue_index + 1, scene.round.attempt_number)}
    return set()


def send_random_input(game, rng, press_count):
    """Yield after every press and every following second. A press lasts up to 1.5 seconds."""
    for _ in range(press_count):
        fixed_result = rng.choice(
            [rng.choice(HIDDEN_STATUSES), make_scores(rng.choice(EXPRESSIONS), 7)]
        )
        pose = rng.choice(
            [pose_target, pose_target, lambda game, fixed_result=fixed_result: fixed_result]
        )
        button = rng.choice(list(Button))
        yield game.send_event(ButtonPressed(button)).run_for(rng.choice([0, 0, 0, 0.2, 1.5]), pose)
        game.send_event(ButtonReleased(button))
        for _ in range(rng.choice([0, 0, 0, 1, 2, 12])):
            yield game.run_for(1, pose)


@pytest.mark.parametrize(
    "seed", [*range(7), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(7, 21))]
)
def test_random_input_saves_every_attempt_opens_no_menu_and_returns_to_idle(seed):
    rng = Random(seed)
    expressions = tuple(rng.sample(EXPRESSIONS, rng.randint(1, 7)))
    game = GameHarness(
        rng.choice([0, 3]),
        5,
        str(seed),
        expressions=expressions,
        prompt_level=rng.choice(list(PromptLevel)),
        plan=tuple(rng.sample(PUPIL_ACTIVITIES, rng.choice([0, 3]))),
        is_self_paced=rng.random() < 0.3,
        is_repeat_enabled=rng.random() < 0.3,
    )
    game.start_round(list(ACTIVITIES)[seed % len(ACTIVITIES)])
    started_keys = set()
    for _ in send_random_input(game, rng, 60):
        assert not isinstance(game.scene, MenuScene)
        assert selectors.get_led_state(game.state).is_camera_lit == selectors.is_camera_required(
            game.state
        )
        compose_screen(Canvas((800, 480), ENGLISH), game.state, game.now, None)
        list(generate_next_states(game.state, game.now))
        started_keys |= get_active_attempt_keys(game.scene)
    game.advance_time(750)
    assert (game.scene, game.state.selected_pupil) == (IdleScene(), None)
    saved_keys = [
        (record.round_id, record.cue_number, record.attempt_number)
        for record in game.saved_attempts
    ]
    overrides = {
        tuple(vars(effect).values())
        for effect in game.effects
        if isinstance(effect, AcceptAttempt | RejectAttempt)
    }
    assert len(saved_keys) == len(set(saved_keys)) and started_keys | overrides <= set(saved_keys)
    answers = [effect.record for effect in game.get_effects(SaveAnswer)]
    assert len({(answer.round_id, answer.question_number) for answer in answers}) == len(answers)
    sticker_round_ids = [effect.round_id for effect in game.get_effects(AwardSticker)]
    assert len(sticker_round_ids) == len(set(sticker_round_ids))
    assert set(game.played_voice_prompts) <= set(ENGLISH.spoken)


@pytest.mark.parametrize("seed", range(8))
def test_random_input_in_menu_keeps_settings_valid_and_returns_to_idle(seed):
    rng = Random(seed)
    game = GameHarness(rng.choice([0, 1, 72]), 5)
    game.load_classroom(
        last_round=rng.choice([None, LastRound("r", "erased", "request", 4, False)])
    )
    for _ in range(200):
        if not isinstance(game.scene, MenuScene):
            game.advance_time(750).open_menu()
        game.press_buttons(rng.choices(list(Button), (4, 3, 8, 8, 0))[0])
        compose_screen(Canvas((800, 480), ENGLISH), game.state, game.now, None)
        assert game.state.classroom.settings.expressions
    assert game.advance_time(900).scene == IdleScene()
