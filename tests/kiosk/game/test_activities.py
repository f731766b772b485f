from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from makeaface.domain.activities.cues import CueContext
from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.domain.avatars import AVATARS
from makeaface.domain.face_rig import NEUTRAL_RIG
from makeaface.domain.records import Modality, Outcome, PromptLevel, TaskType
from makeaface.domain.settings import Settings
from makeaface.game import selectors
from makeaface.game.phases import (
    FramingPhase,
    MirrorPhase,
    ScoringPhase,
)
from makeaface.game.state import SummaryScene
from makeaface.simulation.autoplayer import get_scripted_button
from makeaface_firmware.controls import Button, LedState
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS, Expression
from tests.support.game import GameHarness, hide_face, pose_neutral, pose_target


def generate_cues(activity_name, settings, seed):
    return ACTIVITIES[activity_name].generate_cues(CueContext(settings, "mia", [], 0), Random(seed))


@pytest.mark.parametrize("button", [Button.REQUEST, Button.IMITATE])
def test_short_round_with_fast_pupil_stores_four_attempts_in_thirty_five_seconds(button):
    game = GameHarness(fps=15).press_buttons(button)
    start_time = game.now
    led_state = selectors.get_led_state(game.state)
    assert led_state == LedState(
        button == Button.REQUEST, button == Button.IMITATE, is_camera_lit=True
    )
    game.run_until(SummaryScene)
    assert game.now - start_time < 35
    assert sorted(record.target for record in game.saved_attempts) == sorted(DEFAULT_EXPRESSIONS)
    assert [record.cue_number for record in game.saved_attempts] == [1, 2, 3, 4]
    for record in game.saved_attempts:
        assert (record.task, record.activity, record.score) == (button, button, 9.5)
        assert (record.pupil_id, record.model) == (None, "m1")
        assert (record.avatar in AVATARS) == (button == Button.IMITATE)
    assert selectors.get_led_state(game.state) == LedState(is_request_lit=True, is_imitate_lit=True)
    assert game.scene.round.baseline is None and game.scene.round.viewport is None


def test_rounds_have_distinct_ids_and_orders():
    games = [
        GameHarness(session_seed=session_seed).start_round("request") for session_seed in "abcdefgh"
    ]
    rounds = [game.scene.round for game in games]
    rounds.append(games[0].press_buttons(Button.BREAK, Button.NEXT, Button.REQUEST).scene.round)
    assert len({round_.id for round_ in rounds}) == 9
    assert len({round_.cues for round_ in rounds}) > 4


def test_double_press_on_start_saves_no_attempt():
    game = GameHarness().start_round("request").press_buttons(Button.OK, Button.OK)
    assert isinstance(game.phase, FramingPhase) and not game.saved_attempts


def test_skipped_attempt_has_no_score():
    game = (
        GameHarness()
        .start_round("request")
        .run_until(ScoringPhase)
        .run_for(2.3)
        .press_buttons(*[Button.NEXT] * 4)
    )
    assert [(record.outcome, record.score) for record in game.saved_attempts] == [
        (Outcome.SKIPPED, None)
    ] * 4
    assert isinstance(game.scene, SummaryScene)


@pytest.mark.parametrize("activity", [name for name in ACTIVITIES if name != "recognize"])
def test_round_without_face_ends_within_two_minutes_without_score(activity):
    game = GameHarness(fps=4).start_round(activity)
    start_time = game.now
    game.run_until(SummaryScene, hide_face)
    assert game.now - start_time <= 120.25
    attempt_count = 0 if activity == "mirror" else 1
    results = [(record.outcome, record.score) for record in game.saved_attempts]
    assert results == [(Outcome.NO_FACE, None)] * attempt_count
    assert "framing.no_face" in game.played_voice_prompts


def test_round_without_frames_ends_without_saving():
    game = GameHarness().start_round("request").advance_time(20)
    assert not selectors.is_in_round(game.state) and not game.saved_attempts


def test_assessment_follows_jemime_protocol():
    game = GameHarness(
        fps=6, expressions=(Expression.SCARED,), cue_count=2, prompt_level=PromptLevel.GUIDED
    ).start_round("assessment")
    cues = game.scene.round.cues
    gauge_values = set()

    def pose_scripted(game):
        gauge_values.add(selectors.get_led_state(game.state).gauge_steps)
        return pose_target(game) if game.scene.round.cue_index % 2 else pose_neutral(game)

    game.run_until(SummaryScene, pose_scripted)
    cue_counts = Counter(
        (
            record.target,
            record.task,
            record.avatar and AVATARS[record.avatar].voice,
            record.modality,
        )
        for record in game.saved_attempts
    )
    assert cue_counts == {
        (target, TaskType.REQUEST, None, None): 2 for target in DEFAULT_EXPRESSIONS
    } | {
        (target, TaskType.IMITATE, voice, modality): 1
        for target in DEFAULT_EXPRESSIONS
        for voice in ("girl", "boy")
        for modality in Modality
    }
    assert [record.cue_number for record in game.saved_attempts] == list(range(1, 25))
    assert generate_cues("assessment", Settings(), game.saved_attempts[0].seed) == list(cues)
    assert {(record.task, record.prompt_level) for record in game.saved_attempts} == {
        (TaskType.REQUEST, PromptLevel.INDEPENDENT),
        (TaskType.IMITATE, PromptLevel.MODEL),
    }
    assert gauge_values == {0}
    prompt_counts = Counter(
        voice_prompt_key.split(".")[0] for voice_prompt_key in game.played_voice_prompts
    )
    assert (
        prompt_counts["girl"],
        prompt_counts["boy"],
        prompt_counts["ask"],
        prompt_counts["hint"],
    ) == (4, 4, 8, 0)
    assert {
        voice_prompt_key
        for voice_prompt_key in game.played_voice_prompts
        if voice_prompt_key.startswith("result")
    } == {"result.thanks"}


def test_round_with_sound_disabled_plays_no_prompt_and_stores_silent_modality():
    for activity in ("imitate", "assessment"):
        game = (
            GameHarness(is_sound_enabled=False, fps=4).start_round(activity).run_until(SummaryScene)
        )
        assert not game.played_voice_prompts
        assert {record.modality for record in game.saved_attempts} - {None} == {Modality.SILENT}


def test_charades_lasts_ninety_unpaused_seconds_without_speaking_targets():
    game = GameHarness(fps=5).start_round("charades").run_until(ScoringPhase)
    start_time = game.now
    game.run_for(30).press_buttons(Button.OK).run_until(ScoringPhase).run_for(3).press_buttons(
        Button.NEXT
    )
    game.press_buttons(Button.BREAK).advance_time(50).press_buttons(Button.OK).run_until(
        SummaryScene, pose_neutral
    )
    assert game.now - start_time == pytest.approx(140, abs=0.3)
    assert [record.is_accepted for record in game.saved_attempts] == [True, False, False]
    assert [record.outcome for record in game.saved_attempts[:2]] == [
        Outcome.SCORED,
        Outcome.SKIPPED,
    ]
    assert not any(
        voice_prompt_key.startswith("ask.") for voice_prompt_key in game.played_voice_prompts
    )


def test_mirror_moves_rig_saves_nothing_and_times_out():
    game = GameHarness(fps=5).start_round("mirror").run_until(MirrorPhase).run_for(2.8)
    assert game.phase.rig != NEUTRAL_RIG
    companion_avatar = game.scene.round.companion_avatar
    assert game.press_buttons(Button.NEXT).scene.round.companion_avatar != companion_avatar
    assert isinstance(game.run_for(121).scene, SummaryScene)
    assert not game.saved_attempts


@pytest.mark.parametrize("activity", ["charades", "mirror"])
def test_scripted_buttons_end_open_ended_activities(activity):
    game = GameHarness(fps=5).start_round(activity)
    start_time = game.now
    while selectors.is_in_round(game.process_frame(pose_target).state):
        if button := get_scripted_button(game.state, game.now):
            game.press_buttons(button)
    assert game.now - start_time < 100
    assert any(record.is_accepted for record in game.saved_attempts) == (activity == "charades")


@pytest.mark.parametrize("expression_count", [2, 3])
def test_consecutive_cues_have_different_targets(expression_count):
    settings = Settings(expressions=EXPRESSIONS[:expression_count])
    for seed in range(20):
        cues = generate_cues("request", settings, seed)
        assert len(cues) == 4
        assert all(first.target != second.target for first, second in pairwise(cues))
