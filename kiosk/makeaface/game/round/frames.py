"""The effect of a camera frame in each phase of a round."""

from dataclasses import replace
from typing import TypeVar

from makeaface.domain.face_rig import FaceRig, retarget_face
from makeaface.domain.records import Outcome
from makeaface.game.events import FrameProcessed
from makeaface.game.phases import (
    BaselinePhase,
    ClosingPhase,
    ExpressionPeaks,
    FramingPhase,
    MeasuringPhase,
    MirrorPhase,
    MovementPhase,
    RelaxPhase,
    ScoringPhase,
    StepPhase,
    WarmupPhase,
)
from makeaface.game.round import attempt_scoring, face_signals, flow, timing
from makeaface.game.round.flow import Transition, advance_phase, enter_phase
from makeaface.game.round_state import Round
from makeaface.game.signals.onset_filter import update_onset_filter
from makeaface.game.signals.viewport import PreviewViewport
from makeaface.game.state import RoundScene
from makeaface_models.scoring.baseline import estimate_baseline, subtract_baseline
from makeaface_models.types import FrameResult

_MIRROR_TIME_CONSTANT_SECONDS = 0.06  # Hides landmark jitter.
# The mirror's rig is updated only if a parameter differs by more than its dead band.
_DEAD_BAND_DEGREES = {"yaw": 2, "pitch": 2, "roll": 1}
_DEFAULT_DEAD_BAND = 0.05

_Step = WarmupPhase | MovementPhase | ClosingPhase
_PhaseT = TypeVar("_PhaseT", bound=MeasuringPhase)


def handle_frame(scene: RoundScene, event: FrameProcessed, now: float) -> Transition:
    if not scene.round.activity.uses_camera:  # The frame was in flight when the camera stopped.
        return scene, ()
    result = event.result
    frame_interval = now - scene.visibility.last_frame_time
    round_ = _track_face(scene.round, result, frame_interval, now)
    visibility = scene.visibility.add_frame(result.status, now)
    scene = RoundScene(round_, scene.phase, scene.start_time, visibility, scene.repeat_time)
    match scene.phase:
        case FramingPhase() if visibility.visible_seconds >= timing.MIN_FRAMING_SECONDS:
            has_waited = visibility.visible_seconds >= timing.MAX_EXPOSURE_WAIT_SECONDS
            if event.is_exposure_settled or has_waited:
                return advance_phase(scene, now), ()
        case BaselinePhase() as phase if result.face:
            return _handle_baseline_frame(scene, phase, replace(result, time=now), now), ()
        case RelaxPhase() if now - scene.start_time >= timing.MIN_RELAX_SECONDS:
            if not flow.is_cue_held(round_):
                return advance_phase(scene, now), ()
        case WarmupPhase() | MovementPhase() | ClosingPhase() as phase if not phase.is_complete:
            return _handle_step_frame(scene, phase, result, frame_interval, now)
        case ScoringPhase(is_awaiting_release=True) if not flow.is_cue_held(round_):
            return advance_phase(scene, now), ()
        case ScoringPhase() as phase:
            return _handle_scoring_frame(scene, phase, result, frame_interval, now)
        case MirrorPhase() as phase if result.face:
            baseline = round_.baseline.measurements if round_.baseline else None
            target_rig = retarget_face(result.face, baseline, result.scores)
            return replace(scene, phase=_update_mirror(phase, target_rig, frame_interval)), ()
    return scene, ()


def _track_face(round_: Round, result: FrameResult, frame_interval: float, now: float) -> Round:
    if round_.decision_deadline is not None and now >= round_.decision_deadline:
        round_ = replace(round_, decision_deadline=None)
    if not result.face or result.scores is None:
        return replace(round_, face=None) if round_.face else round_
    if round_.viewport:
        viewport = round_.viewport.track_face(result.face, frame_interval)
    else:
        viewport = PreviewViewport.from_face(result.face)
    return replace(
        round_,
        # In free play a face is not activity: an onlooker would keep the camera on indefinitely.
        last_activity_time=round_.last_activity_time if round_.activity.is_free_play else now,
        viewport=viewport,
        face=result.face,
        onset_filter=update_onset_filter(
            round_.onset_filter, result.scores, result.gains, frame_interval
        ),
    )


def _handle_baseline_frame(
    scene: RoundScene, phase: BaselinePhase, result: FrameResult, now: float
) -> RoundScene:
    """Collect `result`. A resting face that is not neutral is retried once."""
    frame_results = (*phase.frame_results, result)
    if scene.visibility.visible_seconds < timing.BASELINE_SECONDS:
        return replace(scene, phase=replace(phase, frame_results=frame_results))
    round_ = replace(
        scene.round, is_baseline_complete=True, resting_face=estimate_baseline(frame_results)
    )
    if not round_.baseline and not phase.is_retry and not round_.activity.is_free_play:
        return enter_phase(scene.round, BaselinePhase(is_retry=True), now)
    scores = result.scores
    assert scores is not None
    if round_.baseline:  # As in the frames that follow.
        scores = subtract_baseline(scores, round_.baseline.scores)
    onset_filter = update_onset_filter(None, scores, None, 0)
    return flow.present_cue(replace(round_, onset_filter=onset_filter), now)


def _handle_step_frame(
    scene: RoundScene, phase: _Step, result: FrameResult, frame_interval: float, now: float
) -> Transition:
    movement = _measure_step(scene, phase, result) if result.face else None
    phase = _update_measurement(scene, phase, movement, movement, frame_interval, now)
    scene = _replace_measuring_phase(scene, phase)
    is_time_elapsed = scene.visibility.visible_seconds >= timing.get_response_seconds(scene, phase)
    is_breath = isinstance(phase, ClosingPhase) and phase.movement is None
    if is_time_elapsed if is_breath else phase.has_moved:
        return _complete_step(scene, phase, now)
    if not is_time_elapsed:
        return scene, ()
    if isinstance(phase, WarmupPhase):
        return flow.end_attempt(scene, Outcome.SCORED, now)
    return advance_phase(scene, now), ()


def _measure_step(scene: RoundScene, phase: StepPhase, result: FrameResult) -> float:
    round_ = scene.round
    match phase:
        case MovementPhase(hint=hint):
            return face_signals.measure_movement(round_, result, round_.cue.target, hint)
        case ClosingPhase(movement=(target, hint)):
            return max(
                face_signals.measure_movement(round_, result, target, hint),
                face_signals.measure_onset(round_, result, target),
            )
        case ClosingPhase():
            return scene.visibility.visible_seconds / timing.get_response_seconds(scene, phase)
    return face_signals.measure_warmup(round_, result)


def _complete_step(scene: RoundScene, phase: _Step, now: float) -> Transition:
    round_ = scene.round
    if isinstance(phase, WarmupPhase):  # No praise: the face must still be there to be relaxed.
        return advance_phase(scene, now), ()
    if isinstance(phase, MovementPhase):
        round_ = replace(round_, has_moved=True, achieved_movement=(round_.cue.target, phase.hint))
    return enter_phase(round_, replace(phase, is_complete=True), now), ()


def _handle_scoring_frame(
    scene: RoundScene, phase: ScoringPhase, result: FrameResult, frame_interval: float, now: float
) -> Transition:
    round_ = scene.round
    gauge_fraction = None
    movement = None
    if result.face:
        if phase.is_reaction_time_over and not phase.has_moved:
            movement = face_signals.measure_any_movement(round_, result)
        fractions = []
        all_peaks = []
        for peaks in phase.peaks:
            score, gain = face_signals.measure_expression(round_, result, peaks.expression)
            fractions.append(
                face_signals.compute_gauge_fraction(round_, peaks.expression, score, gain)
            )
            all_peaks.append(_add_sample(peaks, score, gain, scene.visibility.visible_seconds))
        gauge_fraction = max(fractions)
        if phase.is_reaction_time_over:
            phase = replace(phase, peaks=tuple(all_peaks))
    phase = _update_measurement(scene, phase, gauge_fraction, movement, frame_interval, now)
    scene = _replace_measuring_phase(scene, phase)
    if phase.has_moved and round_.decision_deadline is not None:
        scene = replace(scene, round=replace(round_, decision_deadline=None))
    if attempt_scoring.is_attempt_complete(scene, phase):
        return flow.end_attempt(scene, Outcome.SCORED, now)
    return scene, ()


def _add_sample(
    peaks: ExpressionPeaks, score: float, gain: float | None, visible_seconds: float
) -> ExpressionPeaks:
    gain_tracker = peaks.gain_tracker
    return ExpressionPeaks(
        peaks.expression,
        peaks.score_tracker.add_sample(score, visible_seconds),
        gain_tracker if gain is None else gain_tracker.add_sample(gain, visible_seconds),
    )


def _update_measurement(
    scene: RoundScene,
    phase: _PhaseT,
    gauge_fraction: float | None,
    movement: float | None,
    frame_interval: float,
    now: float,
) -> _PhaseT:
    """Add one frame to `phase`. `gauge_fraction` and `movement` are None if not measured."""
    gauge = phase.gauge
    tracker = phase.movement_tracker
    if gauge_fraction is not None or scene.visibility.displayed_warning:
        gauge = gauge.move_toward(gauge_fraction or 0, frame_interval)
    if movement is not None and phase.is_reaction_time_over:
        tracker = tracker.add_sample(movement, scene.visibility.visible_seconds)
    is_over = now - scene.start_time >= timing.get_reaction_seconds(scene)
    return replace(phase, gauge=gauge, movement_tracker=tracker, is_reaction_time_over=is_over)


def _replace_measuring_phase(scene: RoundScene, phase: _Step | ScoringPhase) -> RoundScene:
    """Replace the phase. Visible time counts from the end of the reaction time."""
    visibility = scene.visibility
    if isinstance(scene.phase, MeasuringPhase) and not scene.phase.is_reaction_time_over:
        visibility = replace(visibility, visible_seconds=0.0)
    return RoundScene(scene.round, phase, scene.start_time, visibility, scene.repeat_time)


def _update_mirror(phase: MirrorPhase, target_rig: FaceRig, elapsed_seconds: float) -> MirrorPhase:
    alpha = elapsed_seconds / (elapsed_seconds + _MIRROR_TIME_CONSTANT_SECONDS)
    smoothed_rig = phase.smoothed_rig.interpolate_to(target_rig, alpha)
    displayed_values = vars(phase.rig)
    has_moved = any(
        abs(value - displayed_values[name]) > _DEAD_BAND_DEGREES.get(name, _DEFAULT_DEAD_BAND)
        for name, value in vars(smoothed_rig).items()
    )
    return MirrorPhase(smoothed_rig if has_moved else phase.rig, smoothed_rig)
