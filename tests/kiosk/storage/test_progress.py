"""Trials, goals, suggestions, profiles and answers, from the store's writes to its reads."""

import datetime
import shutil

import pytest

from makeaface.domain.goals import Goal, SuggestionType
from makeaface.domain.pupils import PICTURE_CODES, PupilProfile
from makeaface.domain.records import Outcome, PromptLevel, TaskType
from makeaface.domain.settings import SETTING_FIELDS, Settings
from makeaface.domain.store_commands import (
    AcceptAttempt,
    AcceptSuggestion,
    AwardSticker,
    RejectAttempt,
    RemoveGoal,
    RemovePupil,
    SaveAnswer,
    SaveAttempt,
    SetAttemptUndone,
    SetGoal,
    StartSchoolYear,
    UpdatePreferences,
    UpdateProfile,
    UpdateSettings,
)
from makeaface.storage import ClockSource
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level
from tests.support.school_year import make_answer, play_trial
from tests.support.storage import (
    START_DATE,
    FakeClock,
    add_pupil,
    export_rows,
    find_files_containing,
    make_attempt_record,
    open_store,
    play_round,
    query_file,
    run_command,
)

PASS = [9.0]
PASS_WITH_HELP = [1.0, 9.0]


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def store(clock):
    return open_store(None, clock)


@pytest.fixture
def pupil_id(store):
    return add_pupil(store).id


def test_trial_ignores_unseen_undone_and_rejected_attempts(store, pupil_id):
    round_id = play_trial(store, pupil_id, [9.0, 8.0, 7.0, 6.0])
    store.submit_command(
        SaveAttempt(make_attempt_record(pupil_id=pupil_id, outcome=Outcome.NO_FACE))
    )
    store.submit_command(SetAttemptUndone(round_id, 1, 1, True))
    store.submit_command(RejectAttempt(round_id, 1, 2))
    total = store.load_progress(pupil_id).total
    assert (total.trial_count, total.mean_score, total.rejected_count) == (1, 7.0, 1)
    assert total.passed_counts == {PromptLevel.MODEL: 1}
    store.submit_command(AcceptAttempt(round_id, 1, 2))
    assert store.load_progress(pupil_id).total.passed_counts == {PromptLevel.SYMBOL: 1}


def test_teacher_decision_is_counted_apart_from_measured_passes(store, pupil_id):
    store.submit_command(SetGoal(pupil_id, Goal(Expression.HAPPY, min_trial_count=3, day_count=1)))
    play_trial(store, pupil_id, PASS)
    store.submit_command(AcceptAttempt(play_trial(store, pupil_id, PASS), 1, 1))
    store.submit_command(AcceptAttempt(play_trial(store, pupil_id, [0.0]), 1, 1))
    progress = store.load_progress(pupil_id)
    total, (status,) = progress.total, progress.goals
    assert (total.passed_count, total.teacher_passed_count) == (2, 1)
    assert total.passed_counts == {PromptLevel.INDEPENDENT: 2}
    assert (status.latest_passed_count, status.latest_teacher_passed_count) == (2, 1)
    assert (status.met_date, status.streak_teacher_passed_count) == (START_DATE, 1)


def test_accepted_attempt_does_not_lower_help_of_measured_pass(store, pupil_id):
    store.submit_command(AcceptAttempt(play_trial(store, pupil_id, PASS_WITH_HELP), 1, 1))
    total = store.load_progress(pupil_id).total
    assert (total.passed_counts, total.teacher_passed_count) == ({PromptLevel.SYMBOL: 1}, 0)


@pytest.mark.parametrize("unaided_pass_count", [0, 1, 3])
def test_help_of_failed_guided_trial_is_reported(store, pupil_id, unaided_pass_count):
    play_trial(store, pupil_id, [0.0] * len(PromptLevel))
    for _ in range(unaided_pass_count):
        play_trial(store, pupil_id, PASS)
    (day,) = store.load_progress(pupil_id).days[Expression.HAPPY]
    assert day.summary.max_prompt_level == PromptLevel.GUIDED


def test_pass_mark_is_not_lowered_by_guided_attempt(store, pupil_id):
    play_trial(store, pupil_id, PASS)
    play_trial(store, pupil_id, [3.0], level=Level.BEGINNER, pass_threshold=3.0)
    assert store.load_progress(pupil_id).total.pass_threshold == 5.0


def test_goal_needs_consecutive_practice_days_that_meet_criterion(store, clock, pupil_id):
    for _ in range(5):
        play_trial(store, pupil_id, PASS)  # Before the goal was set.
    clock.advance(1)
    store.submit_command(SetGoal(pupil_id, Goal(Expression.HAPPY)))
    good_day = [PASS] * 4 + [PASS_WITH_HELP]
    streaks = []
    for trials in (
        good_day,
        [PASS] * 3 + [PASS_WITH_HELP] * 2,
        good_day,
        [PASS] * 4,
        good_day,
        [],
        good_day,
        good_day,
    ):
        play_trial(store, pupil_id, [0.0], task=TaskType.IMITATE)
        for scores in trials:
            play_trial(store, pupil_id, scores)
        clock.advance(1)
        (status,) = store.load_progress(pupil_id).goals
        streaks.append(status.streak_day_count)
    assert streaks == [1, 0, 1, 0, 1, 1, 2, 3]
    assert status.met_date == START_DATE + datetime.timedelta(8)


def test_goal_streak_is_not_ended_by_unfinished_day(store, clock, pupil_id):
    store.submit_command(SetGoal(pupil_id, Goal(Expression.HAPPY, min_trial_count=2)))
    for trial_count in (2, 1):
        clock.advance(1)
        for _ in range(trial_count):
            play_trial(store, pupil_id, PASS)
    assert store.load_progress(pupil_id).goals[0].streak_day_count == 1


@pytest.mark.parametrize(
    "fields", [{"prompt_level": PromptLevel.MODEL}, {"level": Level.GENTLE}, {"prompt_level": None}]
)
def test_goal_is_not_met_with_more_help_or_easier_level(store, pupil_id, fields):
    goal = Goal(Expression.HAPPY, TaskType.REQUEST, PromptLevel.SYMBOL, Level.USUAL, 80, 1, 1)
    store.submit_command(SetGoal(pupil_id, goal))
    play_trial(store, pupil_id, PASS, **fields)
    assert store.load_progress(pupil_id).goals[0].met_date is None


@pytest.mark.parametrize("is_on_disk", [False, True])
def test_met_goal_outlives_its_rounds(tmp_path, clock, is_on_disk):
    store = open_store(tmp_path if is_on_disk else None, clock)
    pupil_id = add_pupil(store).id
    store.submit_command(SetGoal(pupil_id, Goal(Expression.HAPPY, min_trial_count=1, day_count=1)))
    play_trial(store, pupil_id, PASS)
    clock.source = ClockSource.NETWORK
    clock.advance(200)
    store.run_maintenance()
    progress = store.load_progress(pupil_id)
    assert (progress.round_count, progress.goals[0].met_date) == (0, START_DATE)


def test_suggestions_lead_from_less_help_to_next_level_to_new_face(store, clock, pupil_id):
    initial_settings = Settings(
        level=Level.GENTLE, expressions=(Expression.HAPPY,), prompt_level=PromptLevel.SYMBOL
    )
    store.submit_command(UpdateSettings(pupil_id, vars(initial_settings)))
    store.submit_command(
        SetGoal(
            pupil_id,
            Goal(
                Expression.HAPPY,
                max_prompt_level=PromptLevel.SYMBOL,
                min_trial_count=1,
                day_count=1,
            ),
        )
    )
    steps = []
    for _ in range(3):
        assert store.load_progress(pupil_id).suggestion is None
        settings = store.load_classroom().get_settings(pupil_id)
        play_trial(store, pupil_id, PASS, level=settings.level, prompt_level=settings.prompt_level)
        suggestion = store.load_progress(pupil_id).suggestion
        assert store.load_classroom().get_settings(pupil_id) == settings
        for _ in range(2):  # A double press accepts once.
            store.submit_command(AcceptSuggestion(pupil_id, suggestion))
        steps.append(suggestion.type)
        clock.advance(1)
    assert steps == list(SuggestionType)
    expected = Settings(expressions=(Expression.HAPPY, Expression.SAD))
    assert store.load_classroom().get_settings(pupil_id) == expected
    assert [status.goal.is_closed for status in store.load_progress(pupil_id).goals] == [
        True
    ] * 3 + [False]


def test_freed_code_is_reissued_last(store, pupil_id):
    assert store.run_erasure(RemovePupil(pupil_id))
    classroom = store.load_classroom()
    assert classroom.free_codes == (*PICTURE_CODES[1:], "blue fox")
    assert classroom.freed_codes == {"blue fox"}
    assert add_pupil(store, "blue fox") == add_pupil(store, "blue fox")


def test_snapshot_has_this_weeks_players_and_expiring_assessments(store, clock, pupil_id):
    play_round(store, pupil_id, activity="assessment")
    clock.source = ClockSource.NETWORK
    observations = []
    for day_count in (6, 1, 159, 1):
        clock.advance(day_count)
        classroom = store.load_classroom()
        observations.append(
            (pupil_id in classroom.played_this_week, classroom.expiring_assessments.get(pupil_id))
        )
    assert observations == [
        (True, None),
        (False, None),
        (False, None),
        (False, START_DATE + datetime.timedelta(181)),
    ]


def test_settings_keep_their_released_storage_keys():
    keys = [option.storage_key for _, option in SETTING_FIELDS.values()]
    assert len(keys) == len(set(keys))
    assert set(keys) >= {
        *("level", "tries", "expressions", "wait_seconds", "sound", "self_view", "motion"),
        *("score_display", "prompt_level", "plan", "allowed_activities", "story_set"),
        *("disabled_stories", "theme", "self_paced", "repeat", "volume_percent"),
    }


def test_new_records_merge_by_revision_and_are_erased_everywhere(tmp_path, data_directory):
    with open_store(data_directory) as store:
        pupil_id = add_pupil(store).id
        round_id = play_trial(store, pupil_id, PASS, is_accepted=True)
        store.submit_command(SaveAnswer(make_answer(pupil_id=pupil_id, avatar="zara")))
        store.submit_command(UpdateProfile(pupil_id, "leo", 1))
        store.submit_command(AwardSticker(pupil_id, "first sticker trace"))
        for target in (Expression.SAD, Expression.SCARED):
            store.submit_command(SetGoal(pupil_id, Goal(target)))
        run_command(data_directory, "backup", tmp_path / "usb.db")
        store.submit_command(RejectAttempt(round_id, 1, 1))
        store.submit_command(UpdateProfile(pupil_id, map_position=2))
        store.submit_command(AwardSticker(pupil_id, "second sticker trace"))
        store.submit_command(RemoveGoal(pupil_id, store.load_progress(pupil_id).goals[0].goal.id))
        expected = store.load_progress(pupil_id)
    for order in (1, -1):
        run_command(tmp_path / "school", "merge", *[tmp_path / "usb.db", data_directory][::order])
        merged_store = open_store(tmp_path / "school")
        assert merged_store.load_progress(pupil_id) == expected
        assert merged_store.load_classroom().profiles == {pupil_id: PupilProfile("leo", 2, 2)}
        shutil.rmtree(tmp_path / "school")
    (answer,) = export_rows(data_directory, "--answers")
    assert (answer["pupil"], answer["answer"], answer["correct"]) == ("blue fox", "sad", "true")
    assert len(export_rows(data_directory)) == 1
    run_command(data_directory, "erase", "--pupil", "blue fox")
    assert [
        text
        for text in ("zara", "leo", "sticker trace", "scared")
        if find_files_containing(text, tmp_path)
    ] == []


def test_start_school_year_keeps_only_named_pupils(tmp_path):
    with open_store(tmp_path) as store:
        pupils = [add_pupil(store) for _ in range(2)]
        for pupil in pupils:
            play_round(store, pupil.id, model=f"trace of {pupil.code}")
        play_round(store, model="trace of a guest")
        store.submit_command(UpdatePreferences({"language": "fr"}))
        store.run_maintenance()
        assert store.run_erasure(StartSchoolYear([pupils[1].id]))
        classroom = store.load_classroom()
    assert (classroom.pupils, classroom.preferences.language) == ((pupils[1],), "fr")
    for path in tmp_path.rglob("*.db"):
        assert query_file(path, "SELECT DISTINCT model FROM tries") == [("trace of red cat",)]
