"""A pupil's term of practice, with every kind of record that a report shows."""

import random

from makeaface.domain.goals import Goal
from makeaface.domain.records import (
    Outcome,
    PromptLevel,
    QuestionType,
    RecognitionAnswer,
    TaskType,
    generate_id,
)
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import (
    AcceptAttempt,
    SaveAnswer,
    SaveAttempt,
    SetGoal,
    UpdateSettings,
)
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level
from tests.support.storage import add_pupil, make_attempt_record

PASS_THRESHOLD = 5.0


def play_trial(store, pupil_id, scores, **fields):
    """Store one attempt for each of `scores`, each with more help than the last."""
    fields = {"round_id": generate_id(), "pupil_id": pupil_id} | fields
    for index, (score, prompt_level) in enumerate(zip(scores, PromptLevel, strict=False)):
        values = {
            "attempt_number": index + 1,
            "score": score,
            "prompt_level": prompt_level,
            "pass_threshold": PASS_THRESHOLD,
            "is_passed": score >= PASS_THRESHOLD,
        }
        store.submit_command(SaveAttempt(make_attempt_record(**values | fields)))
    return fields["round_id"]


def make_answer(**fields):
    defaults = {
        "round_id": generate_id(),
        "question_number": 1,
        "question_type": QuestionType.NAME,
        "target": Expression.SAD,
        "distractor": Expression.HAPPY,
        "answer": Expression.SAD,
        "level": Level.USUAL,
        "avatar": "mia",
    }
    return RecognitionAnswer(**defaults | fields)


def play_assessment(store, pupil_id, get_score, targets=DEFAULT_EXPRESSIONS):
    round_id = generate_id()
    cues = [(target, task) for target in targets for task in TaskType]
    for cue_number, (target, task) in enumerate(cues, 1):
        fields = {"round_id": round_id, "cue_number": cue_number, "target": target, "task": task}
        play_trial(store, pupil_id, [get_score(target)], activity="assessment", **fields)


def play_term(store, clock, targets=DEFAULT_EXPRESSIONS, day_count=16):
    """Simulate a pupil who improves at each of `targets`, and return them."""
    rng = random.Random(0)
    pupil = add_pupil(store)
    store.submit_command(UpdateSettings(pupil.id, vars(Settings(expressions=tuple(targets)))))

    def get_score(target, progress, attempt_index=0):
        start = 5.0 if target == Expression.HAPPY else 3.0 - 0.8 * list(Expression).index(target)
        score = start + 5 * progress + 0.9 * attempt_index + rng.gauss(0, 0.8)
        return round(min(max(score, 0), 10), 1)

    for target in targets:
        store.submit_command(SetGoal(pupil.id, Goal(target, min_trial_count=3)))
    play_assessment(store, pupil.id, lambda target: get_score(target, 0), targets)
    for day in range(day_count):
        progress = day / day_count
        for round_id in (generate_id() for _ in range(3)):
            for cue_number, target in enumerate(targets, 1):
                scores = [get_score(target, progress)]
                while scores[-1] < PASS_THRESHOLD and len(scores) < len(PromptLevel):
                    scores.append(get_score(target, progress, len(scores)))
                fields = {"round_id": round_id, "cue_number": cue_number, "target": target}
                play_trial(store, pupil.id, scores, baseline_gain=0.3 + 2 * progress, **fields)
        store.submit_command(SaveAnswer(make_answer(pupil_id=pupil.id)))
        clock.advance(days=4)
    play_assessment(store, pupil.id, lambda target: get_score(target, 1), targets)
    store.submit_command(
        SaveAttempt(make_attempt_record(pupil_id=pupil.id, activity="charades", is_accepted=True))
    )
    store.submit_command(
        SaveAttempt(make_attempt_record(pupil_id=pupil.id, outcome=Outcome.TURNED_AWAY))
    )
    store.submit_command(
        AcceptAttempt(play_trial(store, pupil.id, [1.0], target=Expression.SAD), 1, 1)
    )
    return pupil
