"""The end conditions of an attempt, its outcome, and the record that is stored for it."""

from makeaface.domain.records import AttemptRecord, Outcome
from makeaface.game.phases import ExpressionPeaks, MeasuringPhase, ScoringPhase
from makeaface.game.round import timing
from makeaface.game.state import RoundScene
from makeaface_models.scoring.levels import Level, compute_pass_fraction
from makeaface_models.types import MAX_SCORE, FaceStatus

# An attempt ends when its peak passes a level and then does not improve for PLATEAU_SECONDS[level]
# of visible time. Every level is tested, regardless of the pupil's own, so that the level setting
# never changes a stored score.
PLATEAU_SECONDS = {Level.TRICKY: 0.4, Level.USUAL: 1.5, Level.GENTLE: 2.5, Level.BEGINNER: 3.5}
_MIN_PLATEAU_SECONDS = min(PLATEAU_SECONDS.values())


def is_attempt_complete(scene: RoundScene, phase: ScoringPhase) -> bool:
    """Return whether the score has reached a plateau or the response time has elapsed."""
    round_ = scene.round
    if round_.is_timed or not _is_measured(scene) or not phase.is_reaction_time_over:
        return False
    visible_seconds = scene.visibility.visible_seconds
    is_time_elapsed = visible_seconds >= timing.get_response_seconds(scene, phase)
    if not round_.activity.has_feedback:
        return is_time_elapsed
    plateau_start_seconds = max(peaks.score_tracker.plateau_start_seconds for peaks in phase.peaks)
    plateau_seconds = visible_seconds - plateau_start_seconds
    if is_time_elapsed and plateau_seconds >= _MIN_PLATEAU_SECONDS:
        return True
    return any(
        _compute_fraction(scene, peaks, level) >= 1
        and _get_plateau_seconds(peaks, level, visible_seconds) >= required_seconds
        for peaks in phase.peaks
        for level, required_seconds in PLATEAU_SECONDS.items()
    )


def get_interrupted_outcome(scene: RoundScene, default: Outcome = Outcome.INTERRUPTED) -> Outcome:
    """Return SCORED if the peak passes the beginner level, otherwise `default`.

    An achieved score is kept, and a child who had no time to pose does not get a low score.
    """
    all_peaks = scene.phase.peaks if isinstance(scene.phase, ScoringPhase) else ()
    is_achieved = any(_compute_fraction(scene, peaks, Level.BEGINNER) >= 1 for peaks in all_peaks)
    return Outcome.SCORED if is_achieved else default


def get_timeout_outcome(scene: RoundScene, phase: MeasuringPhase) -> Outcome:
    """Return the outcome at the phase deadline.

    If the face was visible for less than half the response time, a low score is discarded and the
    outcome is the dominant reason why the face was hidden.
    """
    required_seconds = timing.get_response_seconds(scene, phase) / 2
    if scene.visibility.visible_seconds >= required_seconds and _is_measured(scene):
        return Outcome.SCORED
    status = scene.visibility.dominant_hidden_status
    return get_interrupted_outcome(scene, Outcome(status) if status else Outcome.INTERRUPTED)


def get_current_outcome(scene: RoundScene) -> Outcome:
    """Return the measured outcome at the moment when a button ends the attempt."""
    status = scene.visibility.status
    if status is not None and status != FaceStatus.OK:
        return get_interrupted_outcome(scene, Outcome(status))
    return Outcome.SCORED if _is_measured(scene) else Outcome.SKIPPED


def is_pass_reached(scene: RoundScene, phase: ScoringPhase) -> bool:
    return any(_compute_fraction(scene, peaks, scene.round.level) >= 1 for peaks in phase.peaks)


def build_attempt_record(
    scene: RoundScene, outcome: Outcome, *, is_accepted: bool
) -> AttemptRecord:
    """Describe the accepted expression that was made best. A failed warm-up scores 0."""
    round_ = scene.round
    target = round_.cue.target
    score = 0.0 if outcome == Outcome.SCORED else None
    gain = None
    is_passed = False
    if outcome == Outcome.SCORED and isinstance(scene.phase, ScoringPhase):
        peaks = _select_best_peaks(scene, scene.phase)
        target = peaks.expression
        score, gain = _get_rounded_peaks(peaks)
        is_passed = _compute_fraction(scene, peaks, round_.level) >= 1
    return AttemptRecord(
        round_id=round_.id,
        pupil_id=round_.pupil.id if round_.pupil else None,
        activity=round_.activity.name,
        task=round_.cue.task,
        target=target,
        cue_number=round_.cue_index + 1,
        attempt_number=round_.attempt_number,
        level=round_.level,
        avatar=round_.cue.avatar,
        modality=round_.cue.modality,
        seed=round_.seed,
        outcome=outcome,
        score=score,
        is_baseline_corrected=round_.baseline is not None,
        is_baseline_rejected=round_.is_baseline_complete and round_.baseline is None,
        is_accepted=is_accepted,
        scorer=round_.scorer_name,
        model=round_.model_version,
        prompt_level=round_.prompt_level,
        baseline_gain=gain,
        pass_threshold=round_.get_pass_threshold(target),
        is_passed=is_passed,
    )


def _select_best_peaks(scene: RoundScene, phase: ScoringPhase) -> ExpressionPeaks:
    """Rank by the levels passed, then by score. If none is passed, return the cue's target."""

    def get_rank(peaks: ExpressionPeaks) -> tuple[int, float]:
        passed_count = sum(_compute_fraction(scene, peaks, level) >= 1 for level in Level)
        return passed_count, _compute_fraction(scene, peaks, Level.USUAL) if passed_count else 0

    return max(phase.peaks, key=get_rank)


def _get_rounded_peaks(peaks: ExpressionPeaks) -> tuple[float | None, float | None]:
    """Return the score and the gain as they are stored, so that `is_passed` agrees with them."""
    score = peaks.score_tracker.peak
    gain = peaks.gain_tracker.peak
    return score and round(min(score, MAX_SCORE), 1), gain and round(gain, 2)


def _compute_fraction(scene: RoundScene, peaks: ExpressionPeaks, level: Level) -> float:
    score, gain = _get_rounded_peaks(peaks)
    if score is None:
        return 0
    return compute_pass_fraction(level, peaks.expression, score, gain, scene.round.scorer_name)


def _get_plateau_seconds(peaks: ExpressionPeaks, level: Level, visible_seconds: float) -> float:
    start_seconds = peaks.score_tracker.plateau_start_seconds
    if level == Level.BEGINNER:
        start_seconds = max(start_seconds, peaks.gain_tracker.plateau_start_seconds)
    return visible_seconds - start_seconds


def _is_measured(scene: RoundScene) -> bool:
    """Return whether one full window of frames has been observed."""
    return isinstance(scene.phase, MeasuringPhase) and scene.phase.movement_tracker.peak is not None
