import pytest

from makeaface.domain.faults import Component
from makeaface.domain.records import QuestionType
from makeaface.domain.store_commands import SaveAnswer
from makeaface.game import selectors
from makeaface.game.events import FaultRaised
from makeaface.game.phases import QuestionPhase
from makeaface.game.round.actions import ANSWER_BUTTONS
from makeaface.game.state import SummaryScene
from makeaface.simulation.autoplayer import get_scripted_button
from makeaface_firmware.controls import Button
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level
from tests.support import screens
from tests.support.game import GameHarness


def start_question(**options):
    return GameHarness(fps=2, **options).start_round("recognize").run_until(QuestionPhase)


def get_answers(game):
    return [effect.record for effect in game.get_effects(SaveAnswer)]


def test_round_uses_no_camera_and_stores_answers_but_no_attempts():
    game = start_question().send_event(FaultRaised(Component.CAMERA, "gone"))
    while not isinstance(game.advance_time(1).scene, SummaryScene):
        assert not selectors.is_camera_required(game.state)
        assert not selectors.get_led_state(game.state).is_camera_lit
        if button := get_scripted_button(game.state, game.now):
            game.press_buttons(button)
    assert not game.saved_attempts
    assert [(answer.question_type, answer.is_correct) for answer in get_answers(game)] == [
        *[(QuestionType.NAME, True)] * 2,
        *[(QuestionType.STORY, True)] * 2,
    ]


def test_incorrect_answer_is_stored_once_and_corrected():
    game = start_question()
    cue = game.scene.round.cue
    index = cue.options.index(cue.target)
    game.press_buttons(ANSWER_BUTTONS[1 - index], ANSWER_BUTTONS[1 - index])
    assert game.played_voice_prompts[-1] == f"answer.{cue.target}"
    assert len(screens.get_avatars(game)) == 1
    assert game.press_buttons(ANSWER_BUTTONS[index]).played_voice_prompts[-1] == "guide.yes"
    (answer,) = get_answers(game)
    assert (answer.answer, answer.is_correct) == (cue.options[1 - index], False)


def test_faces_get_subtler_as_level_rises():
    smiles = []
    for level in Level:
        game = start_question(level=level, expressions=(Expression.HAPPY,))
        smiles.append(max(rig.smile for _, rig in screens.get_avatars(game)))
    assert smiles == sorted(set(smiles), reverse=True)


@pytest.mark.parametrize("is_sound_enabled", [True, False])
def test_question_shows_symbol_only_without_sound(is_sound_enabled):
    game = start_question(is_sound_enabled=is_sound_enabled)
    assert bool(screens.get_symbols(game)) != is_sound_enabled


@pytest.mark.parametrize("expression_count", [1, 2, 7])
def test_questions_have_one_fitting_face_on_each_side_equally_often(expression_count):
    for seed in range(20):
        game = GameHarness(session_seed=str(seed), expressions=EXPRESSIONS[:expression_count])
        cues = game.start_round("recognize").scene.round.cues
        assert sorted(cue.options.index(cue.target) for cue in cues) == [0, 0, 1, 1]
        for cue in cues:
            fitting = cue.story.expressions if cue.story else (cue.target,)
            assert sum(option in fitting for option in cue.options) == 1


def test_skipped_question_stores_nothing():
    assert not get_answers(start_question().press_buttons(Button.NEXT))
