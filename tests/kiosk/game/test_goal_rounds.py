"""A goal that is set in the menu, played in rounds, and counted by the real store."""

from itertools import pairwise

import pytest

from makeaface.domain.goals import Goal
from makeaface.domain.records import PromptLevel, TaskType
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import SaveAttempt, SetGoal, UpdateSettings
from makeaface.game.events import ClassroomLoaded
from makeaface.game.state import SummaryScene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level
from tests.support import screens
from tests.support.game import GameHarness
from tests.support.menu import PUPIL_PAGE, load_progress
from tests.support.school_year import play_trial
from tests.support.storage import FakeClock, add_pupil, open_store

HAPPY, SAD, ANGRY, CALM = Expression.HAPPY, Expression.SAD, Expression.ANGRY, Expression.NEUTRAL


class Classroom:
    """One pupil, whose attempts go to a store in memory."""

    def __init__(self, **settings):
        self.clock = FakeClock()
        self.store = open_store(None, self.clock)
        self.pupil_id = add_pupil(self.store).id
        self.store.submit_command(UpdateSettings(self.pupil_id, vars(Settings(**settings))))

    def create_game(self):
        game = GameHarness(fps=4, session_seed=str(self.clock.date))
        return game.send_event(ClassroomLoaded(self.store.load_classroom()))

    def set_default_goal(self):
        game = self.create_game().open_menu(*PUPIL_PAGE, "page.goals")
        load_progress(game, self.store.load_progress(self.pupil_id))
        (effect,) = game.select_entries("page.new_goal", "goal.save").get_effects(SetGoal)
        self.store.submit_command(SetGoal(self.pupil_id, effect.goal))
        return effect.goal

    def start_round(self, button=Button.REQUEST):
        return self.create_game().press_buttons(Button.NEXT, button)

    def list_targets(self, button=Button.REQUEST):
        return [cue.target for cue in self.start_round(button).scene.round.cues]

    def play_round(self):
        game = self.start_round().run_until(SummaryScene)
        for record in game.saved_attempts:
            self.store.submit_command(SaveAttempt(record))
        return game


@pytest.mark.parametrize("level", Level)
@pytest.mark.parametrize("prompt_level", PromptLevel)
def test_perfect_pupil_meets_default_goal_with_one_round_a_day(level, prompt_level):
    classroom = Classroom(level=level, prompt_level=prompt_level)
    goal = classroom.set_default_goal()
    for _ in range(goal.day_count):
        classroom.clock.advance(1)
        classroom.play_round()
    (status,) = classroom.store.load_progress(classroom.pupil_id).goals
    assert (goal.min_trial_count, status.met_date) == (5, classroom.clock.date)


def test_goal_round_alternates_faces_and_next_round_is_usual():
    classroom = Classroom()
    classroom.set_default_goal()
    game = classroom.play_round()
    targets = [record.target for record in game.saved_attempts]
    assert (len(targets), targets.count(HAPPY)) == (9, 5) and targets[0] != HAPPY
    assert sum(first == second for first, second in pairwise(targets)) <= 1
    assert sorted(screens.get_symbols(game)) == sorted(Settings().expressions)
    assert sorted(classroom.list_targets()) == sorted(Settings().expressions)


def test_default_goal_keeps_round_short_for_pupil_who_tires():
    classroom = Classroom(cue_count=2)
    goal = classroom.set_default_goal()
    targets = classroom.list_targets()
    assert len(targets) == 4 and targets.count(goal.target) == goal.min_trial_count


def test_goal_round_leaves_out_faces_that_pupil_cannot_do():
    classroom = Classroom()
    for target, score in ((HAPPY, 9.0), (ANGRY, 0.0), (CALM, 0.0)):
        play_trial(classroom.store, classroom.pupil_id, [score], target=target)
    classroom.store.submit_command(SetGoal(classroom.pupil_id, Goal(SAD)))
    assert set(classroom.list_targets()) == {SAD, HAPPY}


def test_round_asks_only_for_trials_that_are_still_due_in_its_task():
    classroom = Classroom()
    classroom.store.submit_command(SetGoal(classroom.pupil_id, Goal(SAD, TaskType.IMITATE)))
    for _ in range(2):
        play_trial(classroom.store, classroom.pupil_id, [9.0], target=SAD, task=TaskType.IMITATE)
    assert classroom.list_targets(Button.IMITATE).count(SAD) == 3
    assert classroom.list_targets(Button.REQUEST).count(SAD) == 1


def test_face_that_is_switched_off_is_not_asked_for_its_goal():
    classroom = Classroom(expressions=(HAPPY, CALM))
    classroom.store.submit_command(SetGoal(classroom.pupil_id, Goal(SAD)))
    assert set(classroom.list_targets()) == {HAPPY, CALM}
