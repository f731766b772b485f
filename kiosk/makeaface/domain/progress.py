"""Trials and their summaries: the figures that the Progress page and the reports show."""

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from statistics import fmean
from typing import NamedTuple

from makeaface.domain.records import PromptLevel, TaskType
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level


class Attempt(NamedTuple):
    level: Level
    prompt_level: PromptLevel | None  # None from version 0.1.
    is_passed: bool  # As measured, and not rejected.
    is_accepted: bool


class Trial(NamedTuple):
    """One requested face with all its attempts, of which at least one was scored or accepted."""

    date: datetime.date
    is_date_trusted: bool
    model: str
    target: Expression  # Of the best attempt: in a story, several faces may fit.
    task: TaskType
    best_score: float | None  # None if the teacher accepted or rejected every attempt unscored.
    pass_threshold: float | None
    best_gain: float | None
    first_attempt: Attempt  # An attempt in which the face was not seen does not count.
    is_passed: bool  # As measured, in an attempt that the teacher did not reject.
    prompt_level: PromptLevel | None  # Of the first measured pass, or else the most that was given.
    is_accepted: bool  # The teacher accepted an attempt.
    is_rejected: bool


@dataclass(frozen=True)
class TrialSummary:
    trial_count: int = 0
    passed_count: int = 0  # As measured.
    teacher_passed_count: int = 0  # Accepted by the teacher, without a measured pass.
    # Measured passes by the help that they needed. Those of version 0.1 are in none of these.
    passed_counts: Mapping[PromptLevel, int] = field(default_factory=dict)
    max_prompt_level: PromptLevel | None = None  # The most help that any trial was given.
    mean_score: float | None = None  # Of each trial's best attempt.
    mean_gain: float | None = None  # Likewise.
    pass_threshold: float | None = None  # The highest on the latest date.
    accepted_count: int = 0
    rejected_count: int = 0


@dataclass(frozen=True)
class DayProgress:
    """The trials of one expression on one date, under one model."""

    date: datetime.date
    is_date_trusted: bool
    model: str
    summary: TrialSummary


@dataclass(frozen=True)
class AssessmentResult:
    date: datetime.date
    model: str
    total: TrialSummary
    summaries: Mapping[tuple[Expression, TaskType], TrialSummary]


@dataclass(frozen=True)
class Period:
    """An inclusive range of dates. None leaves that end open."""

    first_date: datetime.date | None = None
    last_date: datetime.date | None = None


ALL_DATES = Period()


def summarize_trials(trials: Sequence[Trial]) -> TrialSummary:
    if not trials:
        return TrialSummary()
    columns = dict(zip(Trial._fields, zip(*trials, strict=True), strict=True))  # For speed.
    scores = [score for score in columns["best_score"] if score is not None]
    gains = [gain for gain in columns["best_gain"] if gain is not None]
    # A guided attempt is judged at BEGINNER, so the pupil's own pass mark is the highest.
    latest_thresholds = [
        threshold
        for date, threshold in set(zip(columns["date"], columns["pass_threshold"], strict=True))
        if date == trials[-1].date and threshold is not None
    ]
    prompt_levels = set(columns["prompt_level"])
    passed_levels = list(compress(columns["prompt_level"], columns["is_passed"]))
    accepted_trials = list(compress(trials, columns["is_accepted"]))
    return TrialSummary(
        trial_count=len(trials),
        passed_count=len(passed_levels),
        teacher_passed_count=sum(not trial.is_passed for trial in accepted_trials),
        passed_counts=dict(Counter(filter(None, passed_levels))),
        max_prompt_level=next(
            (level for level in reversed(PromptLevel) if level in prompt_levels), None
        ),
        mean_score=round(fmean(scores), 2) if scores else None,
        mean_gain=round(fmean(gains), 2) if gains else None,
        pass_threshold=max(latest_thresholds, default=None),
        accepted_count=len(accepted_trials),
        rejected_count=sum(columns["is_rejected"]),
    )
