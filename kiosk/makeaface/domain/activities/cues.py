"""Cues, and the generator of each activity's cues."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from makeaface.domain.activities.story_map import MapStop, find_target, select_stops
from makeaface.domain.avatars import AVATARS
from makeaface.domain.records import Modality, TaskType
from makeaface.domain.settings import Settings
from makeaface.domain.stories import Story
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression

if TYPE_CHECKING:  # Every command that opens the store imports this module, and few need goals.
    from makeaface.domain.goals import DueGoal

CHARADES_SECONDS = 90  # As in Guess What? (Kalantarian et al. 2019).
_CHARADES_CUES_PER_SECOND = 2  # An upper bound on the rate at which cues are consumed.
_MIN_EASY_PASS_RATE = 0.5
_MAX_EASY_EXPRESSION_COUNT = 3  # The summary has four tiles.


@dataclass(frozen=True)
class Cue:
    """One requested expression and how it is presented."""

    target: Expression
    avatar: str | None = None  # The avatar to imitate; None for the request task.
    modality: Modality | None = None
    story: Story | None = None
    map_position: int | None = None  # Of `story`, if playing it moves the pupil along the map.
    options: tuple[Expression, ...] = ()  # The left and right faces of a recognition question.

    @property
    def task(self) -> TaskType:
        return TaskType.IMITATE if self.avatar else TaskType.REQUEST

    @property
    def accepted_expressions(self) -> tuple[Expression, ...]:
        """`target`, then the other faces that fit the story. Neutral counts only as the target."""
        expressions = self.story.expressions if self.story else ()
        excluded = (self.target, Expression.NEUTRAL)
        return (self.target, *(other for other in expressions if other not in excluded))


class CueContext(NamedTuple):
    """The input of a cue generator."""

    settings: Settings
    avatar: str
    stops: list[MapStop]
    map_position: int
    due_goals: tuple[DueGoal, ...] = ()


def generate_request_cues(context: CueContext, rng: Random) -> list[Cue]:
    return [Cue(target) for target in _generate_practice_targets(context, TaskType.REQUEST, rng)]


def generate_imitation_cues(context: CueContext, rng: Random) -> list[Cue]:
    modality = _get_modality(context.settings)
    targets = _generate_practice_targets(context, TaskType.IMITATE, rng)
    return [Cue(target, context.avatar, modality) for target in targets]


def generate_assessment_cues(context: CueContext, rng: Random) -> list[Cue]:
    """Follow JEMImE's protocol (Grossard et al. 2018). With sound off, every cue is silent."""
    avatars = [
        rng.choice([name for name, avatar in AVATARS.items() if avatar.voice == voice])
        for voice in ("girl", "boy")
    ]
    cues = [Cue(target) for target in DEFAULT_EXPRESSIONS * 2]
    cues += [
        Cue(target, avatar, modality)
        for target in DEFAULT_EXPRESSIONS
        for avatar in avatars
        for modality in (Modality.SILENT, _get_modality(context.settings))
    ]
    return rng.sample(cues, len(cues))


def generate_story_cues(context: CueContext, rng: Random) -> list[Cue]:
    """Continue on the map. If the settings exclude every story, the faces are requested."""
    cues = [
        Cue(target, story=stop.story, map_position=stop.position)
        for stop in select_stops(context.stops, context.map_position, context.settings.cue_count)
        if (target := find_target(stop.story, context.settings))
    ]
    return cues or generate_request_cues(context, rng)


def generate_charades_cues(context: CueContext, rng: Random) -> list[Cue]:
    """Sample with replacement: permutations would let the adult deduce the remaining targets."""
    expressions = context.settings.expressions
    targets = [rng.choice(expressions)]
    for _ in range(_CHARADES_CUES_PER_SECOND * CHARADES_SECONDS):
        candidates = [target for target in expressions if target != targets[-1]]
        targets.append(rng.choice(candidates if len(candidates) > 1 else expressions))
    return [Cue(target) for target in targets]


def generate_recognition_cues(context: CueContext, rng: Random) -> list[Cue]:
    """Ask by name in the first half, then by story. The answer is on each side equally often."""
    targets = _generate_targets(context.settings, rng)
    sides = rng.sample([index % 2 for index in range(len(targets))], len(targets))
    unused_stories = [stop.story for stop in rng.sample(context.stops, len(context.stops))]
    cues = []
    for index, (target, side) in enumerate(zip(targets, sides, strict=True)):
        stories = [story for story in unused_stories if story.expressions[0] == target]
        cue = Cue(target)
        if stories and index >= len(targets) / 2 and _list_story_distractors(stories[0]):
            unused_stories.remove(stories[0])
            cue = Cue(target, story=stories[0])
            distractors = _list_story_distractors(stories[0])
        else:
            distractors = [other for other in context.settings.expressions if other != target]
            distractors = distractors or [other for other in DEFAULT_EXPRESSIONS if other != target]
        options = (target, rng.choice(distractors))
        cues.append(replace(cue, options=options[::-1] if side else options))
    return cues


def _list_story_distractors(story: Story) -> list[Expression]:
    """Return faces of the opposite valence, so that no reasonable answer is marked incorrect."""
    is_pleasant = bool({Expression.HAPPY, Expression.NEUTRAL}.intersection(story.expressions))
    candidates = [Expression.ANGRY if is_pleasant else Expression.HAPPY]
    if Expression.HAPPY in story.expressions:
        candidates.append(Expression.SAD)
    return [expression for expression in candidates if expression not in story.expressions]


def _generate_practice_targets(
    context: CueContext, task: TaskType, rng: Random
) -> list[Expression]:
    """Serve the first goal of `task` that a usual round would leave short of today's count."""
    settings = context.settings
    targets = _generate_targets(settings, rng)
    for goal in context.due_goals:
        is_practiced = goal.task == task and goal.target in settings.expressions
        if is_practiced and targets.count(goal.target) < goal.trial_count:
            return _generate_goal_targets(settings, goal, rng)
    return targets


def _generate_goal_targets(settings: Settings, goal: DueGoal, rng: Random) -> list[Expression]:
    """Spread the goal's trials evenly among faces that the pupil passes, and start with one.

    A face that has not been tried may be one of them. If the pupil passes none, the best is used.
    """
    pass_rates = {
        target: goal.pass_rates.get(target, _MIN_EASY_PASS_RATE)
        for target in settings.expressions
        if target != goal.target
    }
    if not pass_rates:
        return [goal.target] * goal.trial_count
    best_target, *others = sorted(pass_rates, key=lambda target: -pass_rates[target])
    others = [target for target in others if pass_rates[target] >= _MIN_EASY_PASS_RATE]
    easy_expressions = (best_target, *others)[:_MAX_EASY_EXPRESSION_COUNT]
    easy_targets = _generate_targets(replace(settings, expressions=easy_expressions), rng)
    positions = [(index / len(easy_targets), target) for index, target in enumerate(easy_targets)]
    positions += [
        ((index + 0.5) / goal.trial_count, goal.target) for index in range(goal.trial_count)
    ]
    return [target for _, target in sorted(positions)]


def _generate_targets(settings: Settings, rng: Random) -> list[Expression]:
    """Concatenate permutations, so that targets are balanced and none repeats consecutively."""
    targets: list[Expression] = []
    while len(targets) < settings.cue_count:
        permutation = rng.sample(settings.expressions, len(settings.expressions))
        targets += permutation[::-1] if permutation[:1] == targets[-1:] else permutation
    return targets[: settings.cue_count]


def _get_modality(settings: Settings) -> Modality:
    return Modality.VOICE if settings.is_sound_enabled else Modality.SILENT
