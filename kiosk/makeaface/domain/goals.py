"""A pupil's goals, where each stands, and the next step that the kiosk suggests."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean

from makeaface.domain.progress import Attempt, Trial
from makeaface.domain.records import PromptLevel, TaskType, get_effective_level
from makeaface.domain.settings import Settings
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level

MAX_OPEN_GOAL_COUNT = 6
# Imitation always shows a face to copy.
MIN_PROMPT_LEVELS = {TaskType.REQUEST: PromptLevel.INDEPENDENT, TaskType.IMITATE: PromptLevel.MODEL}
_LEVELS = list(Level)


@dataclass(frozen=True)
class Goal:
    """A pupil has at most one open goal for each `target` and `task`."""

    target: Expression
    task: TaskType = TaskType.REQUEST
    max_prompt_level: PromptLevel = PromptLevel.INDEPENDENT  # The most help that still counts.
    min_level: Level = Level.BEGINNER  # A pass at an easier level does not count.
    pass_percent: int = 80  # Of a day's trials, passed at the first attempt.
    min_trial_count: int = 5  # On each day.
    day_count: int = 3  # Consecutive days on which the pupil practised this goal.
    # The store sets the remaining fields.
    id: str = ""
    start_date: datetime.date | None = None
    met_date: datetime.date | None = None  # Stored, so that it outlives the rounds that met it.
    is_closed: bool = False  # Met, and followed by a suggested goal.

    @property
    def effective_prompt_level(self) -> PromptLevel:
        """`max_prompt_level`, raised to the least help that the task gives."""
        return max(
            self.max_prompt_level, MIN_PROMPT_LEVELS[self.task], key=lambda level: level.rank
        )

    def is_practiced_by(self, trial: Trial) -> bool:
        return (trial.target, trial.task) == (self.target, self.task)


@dataclass(frozen=True)
class DueGoal:
    """An open goal that needs `trial_count` more trials today."""

    target: Expression
    task: TaskType
    trial_count: int
    pass_rates: Mapping[Expression, float]  # Of the pupil's recent first attempts, from 0 to 1.


@dataclass(frozen=True)
class GoalStatus:
    """Shown as "met on `met_date`", or else as "`streak_day_count` of `goal.day_count` days"."""

    goal: Goal
    streak_day_count: int = 0
    met_date: datetime.date | None = None
    latest_trial_count: int = 0  # On the latest day on which the goal was practised.
    latest_passed_count: int = 0  # As measured.
    # Passes by the teacher's decision alone, which count toward the goal too.
    latest_teacher_passed_count: int = 0
    streak_teacher_passed_count: int = 0


class SuggestionType(StrEnum):
    LESS_HELP = "less_help"  # To `next_goal.max_prompt_level`.
    NEXT_LEVEL = "next_level"  # To `next_goal.min_level`.
    NEW_FACE = "new_face"  # `next_goal.target`.


@dataclass(frozen=True)
class Suggestion:
    """Nothing changes until a teacher accepts it."""

    type: SuggestionType
    met_goal: Goal
    next_goal: Goal

    def apply_to(self, settings: Settings) -> Settings:
        goal = self.next_goal
        match self.type:
            case SuggestionType.LESS_HELP:
                if settings.prompt_level.rank <= goal.max_prompt_level.rank:
                    return settings
                return replace(settings, prompt_level=goal.max_prompt_level)
            case SuggestionType.NEXT_LEVEL:
                return replace(settings, level=goal.min_level)
            case SuggestionType.NEW_FACE:
                targets = {*settings.expressions, goal.target}
                expressions = tuple(target for target in Expression if target in targets)
                return replace(settings, expressions=expressions)


def evaluate_goal(goal: Goal, trials: Iterable[Trial], today: datetime.date | None) -> GoalStatus:
    """Count the consecutive days that meet the criterion, among those with a trial of the goal.

    `today` is still in progress, so it can extend a streak but does not end one.
    """
    attempts_by_date = defaultdict[datetime.date, list[Attempt]](list)
    first_date = goal.start_date or datetime.date.min
    last_date = goal.met_date or datetime.date.max
    for trial in trials:
        if goal.is_practiced_by(trial) and first_date <= trial.date <= last_date:
            attempts_by_date[trial.date].append(trial.first_attempt)
    status = GoalStatus(goal)
    for date, attempts in sorted(attempts_by_date.items()):
        passes = [attempt for attempt in attempts if _is_goal_passed(goal, attempt)]
        teacher_count = sum(not attempt.is_passed for attempt in passes)
        streak, streak_teacher_count = status.streak_day_count, status.streak_teacher_passed_count
        has_enough_passes = 100 * len(passes) >= goal.pass_percent * len(attempts)
        if has_enough_passes and len(attempts) >= goal.min_trial_count:
            streak += 1
            streak_teacher_count += teacher_count
        elif date != today:
            streak = streak_teacher_count = 0
        status = GoalStatus(
            goal,
            streak,
            met_date=date if streak >= goal.day_count else None,
            latest_trial_count=len(attempts),
            latest_passed_count=len(passes) - teacher_count,
            latest_teacher_passed_count=teacher_count,
            streak_teacher_passed_count=streak_teacher_count,
        )
        if status.met_date:
            break
    if goal.met_date:  # Its rounds may have expired since.
        teacher_count = status.streak_teacher_passed_count
        return GoalStatus(
            goal, goal.day_count, goal.met_date, streak_teacher_passed_count=teacher_count
        )
    return status


def list_due_goals(
    goals: Iterable[Goal], trials: Sequence[Trial], today: datetime.date
) -> tuple[DueGoal, ...]:
    """Return those of the open `goals` that the pupil's recent `trials` leave short for `today`."""
    results = defaultdict[Expression, list[bool]](list)
    for trial in trials:
        attempt = trial.first_attempt
        results[trial.target].append(attempt.is_passed or attempt.is_accepted)
    pass_rates = {target: fmean(values) for target, values in results.items()}
    todays_trials = [trial for trial in trials if trial.date == today]
    return tuple(
        DueGoal(goal.target, goal.task, trial_count, pass_rates)
        for goal in goals
        if (trial_count := goal.min_trial_count - sum(map(goal.is_practiced_by, todays_trials))) > 0
    )


def suggest_next_step(statuses: Sequence[GoalStatus], settings: Settings) -> Suggestion | None:
    """Follow the first met goal with less help, then harder levels up to USUAL, then a new face.

    TRICKY is suggested only once every face has a goal.
    """
    used_targets = {status.goal.target for status in statuses}
    # The faces that the pupil already plays come first. Neutral comes last: it is made by resting.
    candidates = sorted(
        (target for target in Expression if target not in used_targets),
        key=lambda target: (target not in settings.expressions, target == Expression.NEUTRAL),
    )
    for status in statuses:
        goal = status.goal
        if not status.met_date or goal.is_closed:
            continue
        base = replace(goal, id="", start_date=None, met_date=None)
        level_index = max(_LEVELS.index(goal.min_level), _LEVELS.index(settings.level))
        if goal.effective_prompt_level != MIN_PROMPT_LEVELS[goal.task]:
            prompt_level = list(PromptLevel)[goal.max_prompt_level.rank - 1]
            next_goal = replace(base, max_prompt_level=prompt_level)
            return Suggestion(SuggestionType.LESS_HELP, goal, next_goal)
        if candidates and level_index >= _LEVELS.index(Level.USUAL):
            next_goal = replace(base, target=candidates[0], max_prompt_level=PromptLevel.MODEL)
            return Suggestion(SuggestionType.NEW_FACE, goal, next_goal)
        if level_index + 1 < len(_LEVELS):
            next_goal = replace(base, min_level=_LEVELS[level_index + 1])
            return Suggestion(SuggestionType.NEXT_LEVEL, goal, next_goal)
    return None


def _is_goal_passed(goal: Goal, attempt: Attempt) -> bool:
    min_level = get_effective_level(goal.min_level, attempt.prompt_level)
    return (
        (attempt.is_passed or attempt.is_accepted)
        and attempt.prompt_level is not None
        and attempt.prompt_level.rank <= goal.effective_prompt_level.rank
        and _LEVELS.index(attempt.level) >= _LEVELS.index(min_level)
    )
