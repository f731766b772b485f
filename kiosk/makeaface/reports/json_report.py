"""The reports' figures as JSON. The keys are a released format: see docs/commands.md."""

import json
import sqlite3
from typing import Any

from makeaface.domain.goals import Goal
from makeaface.domain.progress import Period, TrialSummary
from makeaface.domain.pupils import Pupil
from makeaface.domain.records import PromptLevel, TaskType
from makeaface.reports.practice_log import load_report_progress
from makeaface.reports.statistics import PracticeStatistics, compute_statistics
from makeaface_models.expressions import Expression

_Object = dict[str, Any]


def render_pupil_json(connection: sqlite3.Connection, pupil: Pupil, period: Period) -> str:
    progress = load_report_progress(connection, pupil, period)
    suggestion = progress.suggestion
    document = {
        "pupil": pupil.code,
        "pupil_id": pupil.id,
        "rounds": progress.round_count,
        "total": _encode_summary(progress.total),
        "expressions": {
            target: _encode_summary(summary)
            | {
                "days": [
                    {"date": day.date, "date_trusted": day.is_date_trusted, "model": day.model}
                    | _encode_summary(day.summary)
                    for day in progress.days[target]
                ]
            }
            for target, summary in progress.summaries.items()
        },
        "goals": [
            _encode_goal(status.goal)
            | {
                "streak": status.streak_day_count,
                "met_on": status.met_date,
                "passed_by_teacher": status.streak_teacher_passed_count,
            }
            for status in progress.goals
        ],
        "suggestion": suggestion and {"type": suggestion.type} | _encode_goal(suggestion.next_goal),
        "assessments": [
            {
                "date": result.date,
                "model": result.model,
                "total": _encode_summary(result.total),
                "results": [
                    {"target": target, "task": task} | _encode_summary(summary)
                    for (target, task), summary in result.summaries.items()
                ],
            }
            for result in progress.assessments
        ],
        "unscored": progress.unscored_counts,
        "charades_points": progress.charades_point_count,
        "answers": progress.answer_count,
        "correct_answers": progress.correct_answer_count,
    }
    return _serialize_report(document, period)


def render_class_json(connection: sqlite3.Connection, period: Period) -> str:
    document = {
        statistics.cohort.name: _encode_statistics(statistics)
        for statistics in compute_statistics(connection, period)
    }
    return _serialize_report(document, period)


def _encode_statistics(statistics: PracticeStatistics) -> _Object | None:
    """Omit whatever the printed page withholds."""
    if statistics.member_count < statistics.cohort.min_member_count:
        return None
    return {
        "rounds": statistics.round_count,
        "results": [
            {
                "target": target,
                "task": task,
                "trials": aggregate.scored_count,
                "score": round(aggregate.mean_score, 2),
            }
            for target in Expression
            for task in TaskType
            if statistics.has_minimum_group_size(
                aggregate := statistics.aggregate_attempts(target, task)
            )
        ],
    }


def _encode_summary(summary: TrialSummary) -> _Object:
    return {
        "trials": summary.trial_count,
        "passed": summary.passed_count + summary.teacher_passed_count,
        "passed_by_measurement": summary.passed_count,
        "passed_by_teacher": summary.teacher_passed_count,
        "passed_by_prompt_level": {
            level: summary.passed_counts.get(level, 0) for level in PromptLevel
        },
        "max_prompt_level": summary.max_prompt_level,
        "score": summary.mean_score,
        "baseline_gain": summary.mean_gain,
        "pass_threshold": summary.pass_threshold,
        "accepted": summary.accepted_count,
        "rejected": summary.rejected_count,
    }


def _encode_goal(goal: Goal) -> _Object:
    return {
        "target": goal.target,
        "task": goal.task,
        "prompt_level": goal.effective_prompt_level,
        "level": goal.min_level,
        "percent": goal.pass_percent,
        "min_trials": goal.min_trial_count,
        "day_count": goal.day_count,
        "set_on": goal.start_date,
    }


def _serialize_report(document: _Object, period: Period) -> str:
    return json.dumps({"from": period.first_date, "to": period.last_date} | document, default=str)
