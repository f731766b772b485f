"""The action of each button during a round. The button bar displays the same mapping."""

from enum import StrEnum

from makeaface.domain.records import AttemptRecord
from makeaface.game.phases import (
    BaselinePhase,
    ClosingPhase,
    FramingPhase,
    IntroPhase,
    MirrorPhase,
    QuestionPhase,
    RelaxPhase,
    ResultPhase,
    ScoringPhase,
    StepPhase,
    StoryPhase,
)
from makeaface.game.round.voice_prompts import is_repeatable
from makeaface.game.state import RoundScene
from makeaface_firmware.controls import Button

ANSWER_BUTTONS = (Button.REQUEST, Button.IMITATE)  # For the left and the right face.


class Action(StrEnum):
    """The values are the suffixes of the `button.*` translation keys."""

    START = "start"
    CONTINUE = "go_on"
    ADVANCE = "advance"  # Ends a screen that measures nothing, as its timeout would.
    SKIP = "skip"
    ACCEPT = "counts"
    GUESS = "guessed"
    REJECT = "reject"
    REJECT_PREVIOUS = "reject_last"
    REPEAT = "repeat"
    WAIVE_FRAMING = "ask"
    ANSWER = "this_one"
    CHANGE_AVATAR = "friend"
    FINISH = "finish"
    PAUSE = "break"


Actions = dict[Button, Action]
STAFF_ACTIONS = (Action.ACCEPT, Action.REJECT, Action.REJECT_PREVIOUS, Action.WAIVE_FRAMING)


def get_actions(scene: RoundScene, *, is_staff_mode: bool) -> Actions:
    activity = scene.round.activity
    if isinstance(scene.phase, IntroPhase):
        actions = {Button.NEXT: Action.CONTINUE, Button.OK: Action.START}
    elif activity.is_free_play:
        is_mirroring = isinstance(scene.phase, MirrorPhase)
        next_action = Action.CHANGE_AVATAR if is_mirroring else Action.FINISH
        actions = {Button.NEXT: next_action, Button.OK: Action.FINISH}
    elif activity.uses_camera:
        actions = {Button.NEXT: _get_next_action(scene), **_get_decision_actions(scene)}
        if not is_staff_mode:
            actions = _replace_staff_actions(scene, actions)
    else:
        actions = _get_question_actions(scene)
    if is_repeatable(scene):
        actions[Button.REQUEST if activity.uses_camera else Button.OK] = Action.REPEAT
    return actions | {Button.BREAK: Action.PAUSE}


def get_decidable_attempt(scene: RoundScene) -> AttemptRecord | None:
    """Return the saved attempt that OK and IMITATE refer to: the displayed or the previous one."""
    if isinstance(scene.phase, ResultPhase) or scene.round.decision_deadline is not None:
        return scene.round.attempts[-1]
    return None


def _replace_staff_actions(scene: RoundScene, actions: Actions) -> Actions:
    """Remove the teacher's decisions. OK then moves on, but never ends a measurement."""
    actions = {button: action for button, action in actions.items() if action not in STAFF_ACTIONS}
    match scene.phase:
        case StoryPhase() | ResultPhase() | StepPhase(is_complete=True):
            actions.setdefault(Button.OK, Action.ADVANCE)
    return actions


def _get_next_action(scene: RoundScene) -> Action:
    match scene.phase:
        case ResultPhase() | ClosingPhase() | StepPhase(is_complete=True):
            return Action.CONTINUE
        case FramingPhase() | BaselinePhase() | RelaxPhase():
            return Action.SKIP
    return Action.CONTINUE if scene.round.is_self_paced else Action.SKIP


def _get_decision_actions(scene: RoundScene) -> Actions:
    round_ = scene.round
    accept_action = Action.GUESS if round_.activity.time_limit_seconds else Action.ACCEPT
    if record := get_decidable_attempt(scene):
        # Without feedback, or in charades, the labels must not reveal the measurement.
        is_judged = round_.activity.has_feedback and not round_.is_timed
        is_success = record.is_success if is_judged else record.is_accepted
        if not is_success:
            return {Button.OK: accept_action}
        is_displayed = isinstance(scene.phase, ResultPhase)
        return {Button.IMITATE: Action.REJECT if is_displayed else Action.REJECT_PREVIOUS}
    match scene.phase:
        case FramingPhase() if scene.visibility.displayed_warning:
            return {Button.OK: Action.WAIVE_FRAMING}
        case ScoringPhase() as phase if phase.is_reaction_time_over or round_.is_timed:
            return {Button.OK: accept_action}
        case StepPhase(is_complete=False, is_reaction_time_over=True):
            return {Button.OK: accept_action}
    return {}


def _get_question_actions(scene: RoundScene) -> Actions:
    cue = scene.round.cue
    match scene.phase:
        case QuestionPhase(is_solved=False, is_correcting=False):
            return dict.fromkeys(ANSWER_BUTTONS, Action.ANSWER) | {Button.NEXT: Action.SKIP}
        case QuestionPhase(is_solved=False):
            button = ANSWER_BUTTONS[cue.options.index(cue.target)]
            return {button: Action.ANSWER, Button.NEXT: Action.CONTINUE}
    return {Button.NEXT: Action.CONTINUE}
