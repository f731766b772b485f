"""The start of a round, and the effect of a button press or a timeout during it."""

from dataclasses import replace
from random import Random

from makeaface.domain.activities.cues import CueContext
from makeaface.domain.activities.definitions import Activity
from makeaface.domain.activities.story_map import list_stops
from makeaface.domain.avatars import AVATARS
from makeaface.domain.records import Outcome, generate_id
from makeaface.domain.store_commands import AcceptAttempt, RejectAttempt, SaveAttempt
from makeaface.game.phases import (
    ClosingPhase,
    FramingPhase,
    IntroPhase,
    MovementPhase,
    QuestionPhase,
    ResultPhase,
    ScoringPhase,
    WarmupPhase,
)
from makeaface.game.round import attempt_scoring, flow, pause, prompt_hierarchy, recognition, timing
from makeaface.game.round.actions import ANSWER_BUTTONS, Action, get_actions, get_decidable_attempt
from makeaface.game.round.flow import Transition, advance_phase, end_attempt, end_round, enter_phase
from makeaface.game.round_state import Round
from makeaface.game.state import GameState, RoundScene
from makeaface_firmware.controls import Button


def start_round(state: GameState, activity: Activity, now: float) -> RoundScene:
    """Create a round for the selected pupil, deterministically from the session seed."""
    rng = Random(f"{state.session_seed} {state.round_count}")
    seed = rng.randrange(2**31)
    round_id = generate_id(rng)
    settings = state.player_settings
    profile = state.player_profile
    avatar = state.player_avatar if state.selected_pupil else rng.choice(list(AVATARS))
    stops = list_stops(settings, state.custom_stories)
    pupil = state.selected_pupil
    due_goals = state.classroom.due_goals.get(pupil.id, ()) if pupil else ()
    context = CueContext(settings, avatar, stops, profile.map_position, due_goals)
    cues = tuple(activity.generate_cues(context, Random(seed)))
    round_ = Round(
        id=round_id,
        activity=activity,
        seed=seed,
        cues=cues,
        pupil=pupil,
        settings=settings,
        profile=profile,
        map_stops=tuple(stops),
        scorer_name=state.scorer_name,
        model_version=state.model_version,
        companion_avatar=next((cue.avatar for cue in cues if cue.avatar), avatar),
        last_activity_time=now,
    )
    round_ = replace(round_, prompt_level=prompt_hierarchy.get_first_prompt_level(round_))
    return enter_phase(round_, IntroPhase(), now)


def handle_press(
    scene: RoundScene, button: Button, now: float, *, is_staff_mode: bool
) -> Transition:
    """Outside staff mode, a point in charades is displayed but not stored."""
    scene = replace(scene, round=replace(scene.round, last_activity_time=now))
    action = get_actions(scene, is_staff_mode=is_staff_mode).get(button)
    next_scene, effects = _apply_action(scene, action, button, now)
    if action == Action.GUESS and not is_staff_mode:
        records = [effect.record for effect in effects if isinstance(effect, SaveAttempt)]
        effects = tuple(SaveAttempt(replace(record, is_accepted=False)) for record in records)
    return next_scene, effects


def _apply_action(
    scene: RoundScene, action: Action | None, button: Button, now: float
) -> Transition:
    round_ = scene.round
    match action:
        case Action.PAUSE:
            return pause.pause_round(scene, now), ()
        case Action.START | Action.CONTINUE:
            return _continue_phase(scene, now)
        case Action.ADVANCE:
            return advance_phase(scene, now), ()
        case Action.SKIP:
            return _skip_cue(scene, now)
        case Action.ACCEPT | Action.GUESS if not get_decidable_attempt(scene):
            return _accept_phase(scene, now)
        case Action.ACCEPT | Action.GUESS:
            return _decide_last_attempt(round_, now, is_accepted=True)
        case Action.REJECT | Action.REJECT_PREVIOUS:
            return _decide_last_attempt(round_, now, is_accepted=False)
        case Action.REPEAT:
            return replace(scene, repeat_time=now), ()
        case Action.WAIVE_FRAMING:
            return flow.present_cue(replace(round_, is_framing_waived=True), now), ()
        case Action.ANSWER:
            answer = round_.cue.options[ANSWER_BUTTONS.index(button)]
            return recognition.handle_answer(scene, answer, now)
        case Action.CHANGE_AVATAR:
            avatars = list(AVATARS)
            avatar = avatars[(avatars.index(round_.companion_avatar) + 1) % len(avatars)]
            return replace(scene, round=replace(round_, companion_avatar=avatar)), ()
        case Action.FINISH:
            return end_round(scene, now)
    return scene, ()


def handle_timeout(scene: RoundScene, now: float) -> Transition:
    if now >= timing.get_round_deadline(scene):
        return _expire_round(scene, now)
    if now >= timing.get_repeat_time(scene):
        return replace(scene, repeat_time=now), ()
    # A phase without any frame is a camera failure, and must not be stored as an absent child.
    needs_frames = isinstance(scene.phase, FramingPhase | ScoringPhase | WarmupPhase)
    if needs_frames and scene.visibility.status is None:
        return end_round(scene, now)
    if isinstance(scene.phase, ScoringPhase | WarmupPhase):
        return end_attempt(scene, attempt_scoring.get_timeout_outcome(scene, scene.phase), now)
    return advance_phase(scene, now), ()


def _expire_round(scene: RoundScene, now: float) -> Transition:
    """End the round. If it was waiting for a face, one attempt records why none was seen."""
    status = scene.visibility.dominant_hidden_status
    if isinstance(scene.phase, FramingPhase) and status and not scene.round.activity.is_free_play:
        round_, effects = flow.save_attempt(scene, Outcome(status))
        return flow.enter_summary(round_, now), effects
    return end_round(scene, now)


def _continue_phase(scene: RoundScene, now: float) -> Transition:
    match scene.phase:
        case ScoringPhase() | WarmupPhase():
            return end_attempt(scene, attempt_scoring.get_current_outcome(scene), now)
        case ResultPhase() if not scene.round.is_self_paced:  # This skips the remaining attempts.
            return flow.advance_cue(scene.round, now), ()
        case ClosingPhase():
            return flow.enter_summary(scene.round, now), ()
    return advance_phase(scene, now), ()


def _skip_cue(scene: RoundScene, now: float) -> Transition:
    if isinstance(scene.phase, QuestionPhase):
        return advance_phase(scene, now), ()
    round_, effects = flow.save_attempt(scene, Outcome.SKIPPED)
    return flow.advance_cue(round_, now), effects


def _accept_phase(scene: RoundScene, now: float) -> Transition:
    """Accept the attempt or the step in progress, whatever has been measured."""
    match scene.phase:
        case MovementPhase() | ClosingPhase() as phase:
            round_ = replace(scene.round, has_moved=True)
            return enter_phase(round_, replace(phase, is_complete=True), now), ()
        case WarmupPhase():
            return advance_phase(scene, now), ()
    return end_attempt(scene, attempt_scoring.get_current_outcome(scene), now, is_accepted=True)


def _decide_last_attempt(round_: Round, now: float, *, is_accepted: bool) -> Transition:
    """Change the saved attempt and return to its result. A newer attempt restarts later."""
    record = replace(round_.attempts[-1], is_accepted=is_accepted, is_rejected=not is_accepted)
    round_ = replace(
        round_,
        attempts=(*round_.attempts[:-1], record),
        cue_index=record.cue_number - 1,
        attempt_number=record.attempt_number,
        prompt_level=record.prompt_level or round_.prompt_level,
        has_moved=round_.has_moved or is_accepted,
        decision_deadline=None,
    )
    effect_type = AcceptAttempt if is_accepted else RejectAttempt
    effect = effect_type(record.round_id, record.cue_number, record.attempt_number)
    return enter_phase(round_, ResultPhase(), now), (effect,)
