"""The least-to-most prompting rule (Neitzel and Wolery 2009), as docs/teaching.md states it."""

from makeaface.domain.records import Outcome, PromptLevel
from makeaface.game.round_state import Round
from makeaface_models.expressions import Expression


def get_first_prompt_level(round_: Round) -> PromptLevel:
    """Return the level of the first attempt at the current cue."""
    levels = [round_.activity.min_prompt_level]
    if round_.cues and round_.cue.avatar:
        levels.append(PromptLevel.MODEL)
    if round_.activity.has_prompt_hierarchy:
        levels.append(PromptLevel.GUIDED if is_motionless(round_) else round_.settings.prompt_level)
    return max(levels, key=lambda level: level.rank)


def get_retry_prompt_level(round_: Round) -> PromptLevel | None:
    """Return the level of the next attempt at this cue, or None if the cue is over."""
    record = round_.attempts[-1]
    if (
        not round_.activity.has_prompt_hierarchy
        or record.outcome != Outcome.SCORED
        or record.is_success
        or round_.prompt_level == PromptLevel.GUIDED
    ):
        return None
    if round_.is_last_attempt_motionless:
        return PromptLevel.GUIDED
    return list(PromptLevel)[round_.prompt_level.rank + 1]


def is_motionless(round_: Round) -> bool:
    """Return whether the child has had an attempt and has not moved in the whole round."""
    return round_.is_last_attempt_motionless and not round_.has_moved


def needs_warmup(round_: Round) -> bool:
    """Return whether the cue is calm as a skill: a face is made first, and then relaxed."""
    return round_.activity.has_prompt_hierarchy and round_.cue.target == Expression.NEUTRAL


def needs_closing_step(round_: Round) -> bool:
    """Return whether the round would otherwise end on a failed attempt."""
    if not round_.activity.has_prompt_hierarchy or not round_.attempts:
        return False
    return round_.attempts[-1].outcome == Outcome.SCORED and not round_.attempts[-1].is_success
