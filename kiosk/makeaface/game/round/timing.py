"""The duration of each phase. All values are estimates, and exceed the phase's voice prompt."""

import math

from makeaface.domain.records import PromptLevel
from makeaface.game.phases import (
    BaselinePhase,
    ClosingPhase,
    FramingPhase,
    IntroPhase,
    MeasuringPhase,
    MovementPhase,
    QuestionPhase,
    RelaxPhase,
    ResultPhase,
    ScoringPhase,
    StepPhase,
    StoryPhase,
)
from makeaface.game.round import prompt_hierarchy
from makeaface.game.round.voice_prompts import is_repeatable, is_story_resolved
from makeaface.game.state import RoundScene

INACTIVITY_TIMEOUT_SECONDS = 120
BASELINE_SECONDS = 3.0
MIN_FRAMING_SECONDS = 1.0  # A shorter phase would make the screen flash.
MAX_EXPOSURE_WAIT_SECONDS = 4.0  # Under changing light, the exposure may never settle.
MIN_RELAX_SECONDS = 2.0
LATE_DECISION_SECONDS = 4.0  # After a result has gone, OK and IMITATE still refer to its attempt.
_BREATH_SECONDS = 2.5
_MAX_HIDDEN_SECONDS = 10  # The maximum extension of a phase for a hidden face.
_FIRST_FRAME_TIMEOUT_SECONDS = 15
_INTRO_SECONDS = 3.5
_MAP_SECONDS = 4.5
_STORY_SECONDS = 4.5
_READING_CHARACTERS_PER_SECOND = 10  # For a school's story without a recording.
_MAX_RELAX_SECONDS = 4.0
_RESULT_SECONDS = 2.2
_OUTCOME_SECONDS = 5.5
_SHORT_RESULT_SECONDS = 1.4  # For a step, in timed activities, and in those without feedback.
_REPEAT_DELAY_SECONDS = 4.0
# Fractions of `Settings.wait_seconds`.
_SHORT_WAIT_FRACTION = 0.5
_MOTIONLESS_WAIT_FRACTION = 0.25


def get_reaction_seconds(scene: RoundScene) -> float:
    """Return the unmeasured time to understand the cue and release the previous expression.

    An attempt with a model takes longer, because the avatar moves first.
    """
    has_model = scene.round.prompt_level.rank >= PromptLevel.MODEL.rank
    return 2.0 if has_model and isinstance(scene.phase, ScoringPhase) else 1.5


def get_response_seconds(scene: RoundScene, phase: MeasuringPhase) -> float:
    """Return the visible time after which an attempt or a step ends without success."""
    round_ = scene.round
    wait_seconds = round_.settings.wait_seconds
    if not round_.activity.has_feedback:
        return wait_seconds * _SHORT_WAIT_FRACTION
    if isinstance(phase, ClosingPhase) and phase.movement is None:
        return _BREATH_SECONDS
    if round_.is_timed or round_.is_self_paced:
        return math.inf
    if prompt_hierarchy.is_motionless(round_) and not phase.has_moved:
        return wait_seconds * _MOTIONLESS_WAIT_FRACTION
    if isinstance(phase, MovementPhase | ClosingPhase):
        return wait_seconds * _SHORT_WAIT_FRACTION
    return wait_seconds


def get_deadline(scene: RoundScene) -> float:
    """Return the earliest of the phase's, the round's and the spoken repetition's deadlines."""
    return min(get_phase_deadline(scene), get_round_deadline(scene), get_repeat_time(scene))


def get_round_deadline(scene: RoundScene) -> float:
    round_ = scene.round
    inactivity_deadline = round_.last_activity_time + INACTIVITY_TIMEOUT_SECONDS
    return min(inactivity_deadline, math.inf if round_.end_time is None else round_.end_time)


def get_repeat_time(scene: RoundScene) -> float:
    """Return when "say it again" repeats the instruction, or infinity if it does not."""
    is_due = scene.round.settings.is_repeat_enabled and scene.repeat_time is None
    if not is_due or not is_repeatable(scene):
        return math.inf
    if isinstance(scene.phase, StoryPhase):
        return scene.start_time + _get_story_seconds(scene)
    if isinstance(scene.phase, MeasuringPhase) and scene.phase.has_moved:
        return math.inf
    return scene.start_time + _REPEAT_DELAY_SECONDS


def get_phase_deadline(scene: RoundScene) -> float:
    match scene.phase:
        case FramingPhase() if scene.visibility.status is None:
            return scene.start_time + _FIRST_FRAME_TIMEOUT_SECONDS
        case BaselinePhase():
            return scene.start_time + BASELINE_SECONDS + _MAX_HIDDEN_SECONDS
        case RelaxPhase():
            return scene.start_time + _MAX_RELAX_SECONDS
        case ScoringPhase() | StepPhase(is_complete=False) as phase:
            seconds = get_reaction_seconds(scene) + get_response_seconds(scene, phase)
            return scene.start_time + seconds + _MAX_HIDDEN_SECONDS
        case _ if scene.round.is_self_paced:
            return math.inf
        case StoryPhase():
            return (scene.repeat_time or scene.start_time) + _get_story_seconds(scene)
    return scene.start_time + _get_display_seconds(scene)


def _get_display_seconds(scene: RoundScene) -> float:
    round_ = scene.round
    match scene.phase:
        case IntroPhase():
            return _MAP_SECONDS if round_.has_map else _INTRO_SECONDS
        case ResultPhase() if round_.is_timed or not round_.activity.has_feedback:
            return _SHORT_RESULT_SECONDS
        case ResultPhase() if is_story_resolved(round_):
            return _OUTCOME_SECONDS
        case ResultPhase() | ClosingPhase() | QuestionPhase(is_solved=True):
            return _RESULT_SECONDS
        case MovementPhase():
            return _SHORT_RESULT_SECONDS
    return math.inf


def _get_story_seconds(scene: RoundScene) -> float:
    story = scene.round.cue.story
    if not story or not (content := story.custom_content):
        return _STORY_SECONDS
    reading_seconds = len(content.sentence) / _READING_CHARACTERS_PER_SECOND
    return max(_STORY_SECONDS, (content.recording_seconds or reading_seconds) + 1)
