"""Sample data for the staff menu, and a walk over all of its pages."""

import datetime
from collections import deque
from copy import copy
from dataclasses import replace

from makeaface.domain.classroom import LastRound, PupilProgress
from makeaface.domain.goals import Goal, GoalStatus, Suggestion, SuggestionType
from makeaface.domain.progress import AssessmentResult, DayProgress, TrialSummary
from makeaface.domain.records import AttemptRecord, Outcome, PromptLevel, TaskType
from makeaface.domain.settings import KioskPreferences
from makeaface.game.effects import LoadProgress
from makeaface.game.events import ProgressLoaded
from makeaface.game.menu.navigation import get_entries
from makeaface.game.pages.staff_code_pages import EnterStaffCodePage
from makeaface.game.staff_access import hash_staff_code
from makeaface.game.state import MenuScene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level
from tests.support.game import PUPILS, STAFF_CODE, GameHarness

INCORRECT_CODE = STAFF_CODE[1:] + STAFF_CODE[:1]
PREFERENCES = KioskPreferences(staff_code_hash=hash_staff_code(STAFF_CODE, "salt"))
PUPIL_PAGE = ("page.pupils", "screen.guest")
DATE = datetime.date(2027, 9, 29)

_ATTEMPT = AttemptRecord(
    round_id="round",
    activity="request",
    task=TaskType.REQUEST,
    target=Expression.SAD,
    cue_number=1,
    level=Level.USUAL,
    outcome=Outcome.SCORED,
    score=1.5,
    is_passed=False,
    scorer="network",
    model="m1",
)
ATTEMPTS = (
    _ATTEMPT,
    replace(_ATTEMPT, attempt_number=2, score=7.0, is_passed=True),
    replace(_ATTEMPT, cue_number=2, target=Expression.HAPPY, is_undone=True),
    replace(_ATTEMPT, cue_number=3, target=Expression.DISGUSTED, is_rejected=True),
    replace(_ATTEMPT, cue_number=4, target=Expression.ANGRY, is_accepted=True),
    replace(_ATTEMPT, cue_number=5, outcome=Outcome.NO_FACE, score=None),
)
LAST_ROUND = LastRound("round", PUPILS[1].id, "request", len(ATTEMPTS), False, ATTEMPTS)

_MET_GOAL = Goal(Expression.DISGUSTED, max_prompt_level=PromptLevel.GUIDED, id="met")
OPEN_GOAL = Goal(Expression.SAD, TaskType.IMITATE, id="open")
SUGGESTION = Suggestion(
    SuggestionType.LESS_HELP, _MET_GOAL, replace(_MET_GOAL, max_prompt_level=PromptLevel.MODEL)
)


def _create_day(index):
    summary = TrialSummary(
        trial_count=10,
        passed_count=index + 4,
        passed_counts={list(PromptLevel)[max(3 - index, 0)]: 1},
        max_prompt_level=list(PromptLevel)[max(3 - index, 0)],
        mean_score=(0.2, 1.1, 3.4, 4.0, 7.5, 10.0)[index],
        mean_gain=0.7 * index,
        pass_threshold=5.0,
        accepted_count=index % 3,
        rejected_count=index % 2,
    )
    return DayProgress(DATE + datetime.timedelta(index), index != 1, f"m{index // 4}", summary)


def _create_assessment(date, score):
    summaries = {
        (expression, task): TrialSummary(2, mean_score=score + expression.class_index * 0.4)
        for expression in DEFAULT_EXPRESSIONS
        for task in TaskType
    }
    return AssessmentResult(date, "m1", TrialSummary(24, mean_score=score + 0.7), summaries)


PROGRESS = PupilProgress(
    days=dict.fromkeys(EXPRESSIONS, tuple(map(_create_day, range(6)))),
    goals=(GoalStatus(_MET_GOAL, 3, DATE), GoalStatus(OPEN_GOAL, 2, None, 5, 3, 1, 2)),
    suggestion=SUGGESTION,
    assessments=(_create_assessment(DATE, 2.0), _create_assessment(datetime.date(2028, 3, 14), 6)),
    charades_point_count=6,
    answer_count=24,
    correct_answer_count=18,
)


def create_busy_game(pupil_count=12):
    """Return an idle game whose class has a staff code, a last round and an expiry warning."""
    return GameHarness(pupil_count).load_classroom(
        last_round=LAST_ROUND,
        preferences=PREFERENCES,
        played_this_week=frozenset(pupil.id for pupil in PUPILS[:pupil_count:3]),
        expiring_assessments={PUPILS[0].id: DATE, PUPILS[1].id: DATE},
    )


def load_progress(game, progress=PROGRESS):
    return game.send_event(ProgressLoaded(game.scene.pupil.id, progress))


def walk_menu(game, *, enters_code=True):
    """Press OK on every entry of the first page of each type; yield (label keys, game) after it."""
    game = game.open_menu()
    queue = deque([((), game)])
    visited_types = {type(game.scene)}
    yield (), game
    while queue:
        path, game = queue.popleft()
        for index, entry in enumerate(get_entries(game.state, game.scene)):
            branch = copy(game)
            branch.effects = []
            branch.state = replace(game.state, scene=replace(game.scene, selected_index=index))
            branch.press_buttons(Button.OK)
            if enters_code and isinstance(branch.scene, EnterStaffCodePage):
                branch.press_buttons(*STAFF_CODE)
            if any(isinstance(effect, LoadProgress) for effect in branch.effects):
                load_progress(branch)
            yield (*path, entry.label.key), branch
            if isinstance(branch.scene, MenuScene) and type(branch.scene) not in visited_types:
                visited_types.add(type(branch.scene))
                queue.append(((*path, entry.label.key), branch))
