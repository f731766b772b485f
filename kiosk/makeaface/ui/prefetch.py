"""Renders the artwork of the screens that can come next, a few milliseconds at a time."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import pygame

from makeaface.art.cache import RENDER_CACHE
from makeaface.art.illustrations import render_story
from makeaface.art.portrait import get_portrait_renderer, render_still_portrait
from makeaface.domain.records import Outcome
from makeaface.game.events import ButtonPressed, ButtonReleased, StartRound
from makeaface.game.machine import step
from makeaface.game.phases import BaselinePhase, QuestionPhase, ResultPhase, ScoringPhase
from makeaface.game.round import flow as round_flow
from makeaface.game.state import (
    GameState,
    IdleScene,
    MenuScene,
    PausedScene,
    RoundScene,
    Scene,
    SummaryScene,
)
from makeaface.ui import primitives
from makeaface.ui.canvas import DrawCommand
from makeaface.ui.widgets.story_picture import draw_story_scene
from makeaface_firmware.controls import Button


def get_screen_key(state: GameState) -> Hashable:
    """Return a value that changes when `generate_next_states` would give other screens."""
    scene = state.scene
    if isinstance(scene, RoundScene):
        return type(scene.phase).__name__, scene.start_time, scene.round.companion_avatar
    return id(scene), id(state.classroom), state.selected_pupil


def generate_next_states(state: GameState, now: float) -> Iterator[GameState]:
    """Yield the states that are likely to be displayed after `state`."""
    match state.scene:
        case MenuScene() | PausedScene():
            return
        case RoundScene() as scene:
            for next_scene in _generate_next_scenes(scene, now):
                yield replace(state, scene=next_scene)
            return
        case SummaryScene():
            yield replace(state, scene=IdleScene())
    for button in (Button.REQUEST, Button.IMITATE, Button.NEXT, Button.OK):
        pressed_state, _ = step(state, ButtonPressed(button), now)
        yield step(pressed_state, ButtonReleased(button), now)[0]
    if isinstance(state.scene, IdleScene | SummaryScene):
        for activity_name in state.player_settings.allowed_activities:
            yield step(state, StartRound(activity_name), now)[0]


def prepare_commands(commands: list[DrawCommand]) -> Iterator[None]:
    """Fill the cache for `commands`, yielding after each piece of work."""
    scratch_surface = pygame.Surface((1, 1), depth=32)
    for command in commands:
        miss_count = RENDER_CACHE.miss_count
        height = command.rect[3]
        if command.draw_function is primitives.draw_avatar:
            yield from get_portrait_renderer.prepare_result(command.args[0], height)
        elif command.draw_function is primitives.draw_still_avatar:
            yield from render_still_portrait.prepare_result(*command.args, height)
        else:
            if command.draw_function is draw_story_scene:
                yield from render_story.prepare_result(*command.args)
            command.execute(scratch_surface)
        if RENDER_CACHE.miss_count != miss_count:
            yield


def _generate_next_scenes(scene: RoundScene, now: float) -> Iterator[Scene]:
    round_ = scene.round
    match scene.phase:
        case ScoringPhase():
            # An accepted attempt stands in for a success, whose score is not known yet.
            yield round_flow.end_attempt(scene, Outcome.SKIPPED, now, is_accepted=True)[0]
        case BaselinePhase():
            yield round_flow.present_cue(round_, now)
        case QuestionPhase():
            yield round_flow.enter_phase(round_, QuestionPhase(is_solved=True), now)
            yield round_flow.advance_phase(scene, now)
        case _:
            next_scene = round_flow.advance_phase(scene, now)
            yield next_scene
            if isinstance(next_scene, RoundScene) and not round_.is_baseline_complete:
                yield round_flow.enter_phase(round_, BaselinePhase(), now)
    if isinstance(scene.phase, ResultPhase):
        yield round_flow.advance_cue(round_, now)
