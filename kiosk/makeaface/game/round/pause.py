"""A break: the child's ready signal, the closing notice, and the return to the round."""

from dataclasses import replace

from makeaface.game.phases import BaselinePhase, ExpressionPeaks, Phase, ScoringPhase, StepPhase
from makeaface.game.round import flow
from makeaface.game.round.timing import INACTIVITY_TIMEOUT_SECONDS
from makeaface.game.signals.gauge import Gauge
from makeaface.game.signals.peak_tracker import PeakTracker
from makeaface.game.state import PausedScene, RoundScene
from makeaface_firmware.controls import Button

CLOSING_NOTICE_SECONDS = 30
_SELF_PACED_BREAK_SECONDS = 600


def pause_round(scene: RoundScene, now: float) -> PausedScene:
    scene = replace(scene, phase=_rewind_phase(scene.phase))
    return PausedScene(scene, now, end_time=now + _get_break_seconds(scene))


def handle_press(scene: PausedScene, button: Button, now: float) -> flow.Transition:
    """NEXT ends the round and OK restarts its phase. Both start buttons signal readiness."""
    match button:
        case Button.NEXT:
            return flow.end_round(scene.round_scene, now)
        case Button.OK:
            round_ = replace(scene.round_scene.round, last_activity_time=now)
            if round_.end_time is not None:  # A time limit excludes the break.
                round_ = replace(round_, end_time=round_.end_time + now - scene.start_time)
            return flow.enter_phase(round_, scene.round_scene.phase, now), ()
        case Button.REQUEST | Button.IMITATE if not scene.is_ready:
            end_time = now + _get_break_seconds(scene.round_scene)
            return replace(scene, end_time=end_time, is_ready=True, is_closing=False), ()
    return scene, ()


def get_deadline(scene: PausedScene) -> float:
    """Return when the closing notice appears or, if it is displayed, when the round ends."""
    return scene.end_time - (0 if scene.is_closing else CLOSING_NOTICE_SECONDS)


def _get_break_seconds(scene: RoundScene) -> float:
    is_self_paced = scene.round.settings.is_self_paced
    return _SELF_PACED_BREAK_SECONDS if is_self_paced else INACTIVITY_TIMEOUT_SECONDS


def _rewind_phase(phase: Phase) -> Phase:
    """Return `phase` in the state from which it resumes. An attempt keeps its peaks."""
    match phase:
        case BaselinePhase(is_retry=is_retry):
            return BaselinePhase(is_retry=is_retry)
        case ScoringPhase():
            all_peaks = tuple(
                ExpressionPeaks(
                    peaks.expression,
                    peaks.score_tracker.reset_window(),
                    peaks.gain_tracker.reset_window(),
                )
                for peaks in phase.peaks
            )
            movement_tracker = phase.movement_tracker.reset_window()
            return ScoringPhase(
                peaks=all_peaks,
                movement_tracker=movement_tracker,
                is_awaiting_release=phase.is_awaiting_release,
            )
        case StepPhase(is_complete=False):
            return replace(
                phase, gauge=Gauge(), movement_tracker=PeakTracker(), is_reaction_time_over=False
            )
    return phase
