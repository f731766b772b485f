import json
from dataclasses import replace

import pytest

from makeaface.domain.pupils import PICTURE_CODES, PupilProfile
from makeaface.domain.records import Modality, Outcome, PromptLevel
from makeaface.domain.settings import ScoreDisplay, Settings
from makeaface.domain.store_commands import (
    AcceptAttempt,
    AddPupil,
    AwardSticker,
    MoveRound,
    ResetSettings,
    SaveAttempt,
    SetRoundUndone,
    UpdateProfile,
    UpdateSettingItem,
    UpdateSettings,
)
from makeaface.errors import FaultCause
from makeaface.storage import Store, StoreError
from makeaface.storage.buffering import buffered_store
from makeaface.storage.database.files import SECONDS_PER_DAY, STORE_FILE_NAME
from makeaface.storage.database.locking import lock_data_directory
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level
from makeaface_models.types import FaceStatus
from tests.support.storage import (
    START_DATE,
    add_pupil,
    create_classroom,
    export_rows,
    make_attempt_record,
    open_store,
    play_round,
    query_file,
    read_buffered_attempts,
    read_stored_attempts,
    run_sql,
)


@pytest.fixture
def store():
    with open_store(None) as store:
        yield store


def test_add_attempt_keeps_every_field_across_restart(tmp_path):
    with open_store(tmp_path) as store:
        record = make_attempt_record(
            pupil_id=add_pupil(store).id,
            avatar="mia",
            modality=Modality.VOICE,
            seed=2**62,
            attempt_number=2,
            is_baseline_corrected=True,
            is_baseline_rejected=True,
            is_rejected=True,
            prompt_level=PromptLevel.GUIDED,
            baseline_gain=-0.25,
            pass_threshold=4.1,
            is_passed=True,
        )
        store.submit_command(SaveAttempt(record))
    (stored,) = read_stored_attempts(tmp_path)
    assert stored.kiosk_id
    assert stored == replace(
        record, kiosk_id=stored.kiosk_id, date=START_DATE, is_date_trusted=True
    )


def test_attempt_record_for_unseen_face_rejects_score():
    for status in set(FaceStatus) - {FaceStatus.OK}:
        with pytest.raises(ValueError, match="cannot have score"):
            make_attempt_record(outcome=Outcome(status), score=0.0)


def test_override_attempt_keeps_score_and_survives_duplicate(store):
    record = make_attempt_record(score=2.0)
    store.submit_command(SaveAttempt(record))
    store.submit_command(AcceptAttempt(record.round_id, record.cue_number, record.attempt_number))
    store.submit_command(SaveAttempt(record))
    assert [(row.score, row.is_accepted) for row in read_buffered_attempts(store)] == [(2.0, True)]


def test_round_is_undone_redone_and_moved(store):
    fox = add_pupil(store)
    cat = add_pupil(store)
    round_id = play_round(store, fox.id)
    store.submit_command(SetRoundUndone(round_id, True))
    last_round = store.load_classroom().last_round
    assert (last_round.id, last_round.attempt_count, last_round.is_undone) == (round_id, 4, True)
    assert (read_buffered_attempts(store), store.load_progress(fox.id).round_count) == ([], 0)
    store.submit_command(SetRoundUndone(round_id, False))
    store.submit_command(MoveRound(round_id, cat.id))
    assert [record.pupil_id for record in read_buffered_attempts(store)] == [cat.id] * 4


def test_load_progress_counts_best_attempt_of_each_trial(store):
    fox = add_pupil(store)
    for index in range(15):
        record = make_attempt_record(pupil_id=fox.id, score=index / 2)
        store.submit_command(SaveAttempt(record))
        store.submit_command(SaveAttempt(replace(record, attempt_number=2, score=0.0)))
    store.submit_command(SaveAttempt(make_attempt_record(pupil_id=fox.id, outcome=Outcome.TOO_FAR)))
    play_round(store)
    progress = store.load_progress(fox.id)
    assert progress.round_count == 16
    assert (progress.total.trial_count, progress.total.mean_score) == (15, 3.5)


def test_pupil_settings_follow_class_unless_overridden(store):
    fox = add_pupil(store)
    overrides = {"is_sound_enabled": False, "expressions": (Expression.SAD,)}
    store.submit_command(UpdateSettings(fox.id, overrides))
    class_settings = Settings(level=Level.GENTLE, score_display=ScoreDisplay.HIDDEN)
    store.submit_command(UpdateSettings(None, vars(class_settings)))
    assert store.load_classroom().get_settings(fox.id) == replace(class_settings, **overrides)
    assert store.load_classroom().get_settings(None) == class_settings
    store.submit_command(ResetSettings(fox.id))
    assert store.load_classroom().get_settings(fox.id) == class_settings


def test_settings_are_stored_under_released_keys(tmp_path):
    values = Settings(
        level=Level.GENTLE,
        cue_count=2,
        expressions=(Expression.SAD,),
        wait_seconds=15,
        is_sound_enabled=False,
        is_self_view_enabled=False,
        is_motion_enabled=False,
        score_display=ScoreDisplay.NUMBER,
    )
    with open_store(tmp_path) as store:
        store.submit_command(UpdateSettings(None, vars(values)))
        assert store.load_classroom().settings == values
    ((text,),) = query_file(tmp_path / STORE_FILE_NAME, "SELECT settings FROM kiosk")
    assert json.loads(text) == {
        "level": "gentle",
        "tries": 2,
        "expressions": ["sad"],
        "wait_seconds": 15,
        "sound": False,
        "self_view": False,
        "motion": False,
        "score_display": "number",
    }


def test_add_pupil_issues_each_code_once(store):
    assert [add_pupil(store).code for _ in PICTURE_CODES] == list(PICTURE_CODES)
    store.submit_command(AddPupil("blue fox"))
    assert len(store.load_classroom().pupils) == len(PICTURE_CODES)


def test_invalid_value_under_running_kiosk_is_repaired_and_loses_no_command(tmp_path):
    pupils = create_classroom(tmp_path)
    with open_store(tmp_path) as store:
        run_sql(tmp_path, "UPDATE pupils SET settings = '{broken'")
        store.submit_command(UpdateSettings(None, {"cue_count": 2}))
        classroom = store.load_classroom()
    assert (classroom.pupils, classroom.settings.cue_count) == (tuple(pupils), 2)
    assert (classroom.is_store_recovered, len(export_rows(tmp_path))) == (True, 12)


def test_commands_submitted_while_lock_is_held_all_count(tmp_path, monkeypatch):
    monkeypatch.setattr(buffered_store, "_LOCK_TIMEOUT_SECONDS", 0)
    fox, _ = create_classroom(tmp_path)
    commands = [
        UpdateSettings(fox.id, {"is_sound_enabled": False}),
        UpdateSettings(fox.id, {"is_self_paced": True}),
        UpdateSettingItem(fox.id, "expressions", Expression.NEUTRAL, False),
        UpdateSettingItem(fox.id, "expressions", Expression.SCARED, True),
        UpdateProfile(fox.id, avatar="leo"),
        UpdateProfile(fox.id, map_position=3),
        AwardSticker(fox.id, "first round"),
        AwardSticker(fox.id, "second round"),
    ]
    with open_store(tmp_path) as store:
        with lock_data_directory(tmp_path):
            for command in commands * 2:  # A replay changes nothing.
                store.submit_command(command)
        classroom = store.load_classroom()
    assert classroom.get_settings(fox.id) == Settings(
        is_sound_enabled=False, is_self_paced=True, expressions=("happy", "sad", "angry", "scared")
    )
    assert classroom.profiles == {fox.id: PupilProfile("leo", 3, 2)}


def test_last_expression_cannot_be_removed(store):
    for expression in Expression:
        store.submit_command(UpdateSettingItem(None, "expressions", expression, False))
    assert store.load_classroom().settings.expressions == (Expression.ANGRY,)


def test_start_while_lock_is_held_names_the_cause(tmp_path, monkeypatch):
    for name in ("_LOCK_TIMEOUT_SECONDS", "_LONG_LOCK_TIMEOUT_SECONDS"):
        monkeypatch.setattr(buffered_store, name, 0)
    create_classroom(tmp_path)
    with lock_data_directory(tmp_path):
        store = open_store(tmp_path)
        with pytest.raises(StoreError) as error:
            store.load_classroom()
    assert error.value.fault_cause == FaultCause.STORE_BUSY
    assert store.load_classroom().is_date_trusted


def test_write_while_command_holds_lock_is_delayed_without_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(buffered_store, "_LOCK_TIMEOUT_SECONDS", 0)
    pupils = create_classroom(tmp_path)
    with open_store(tmp_path) as store:
        store.load_classroom()
        with lock_data_directory(tmp_path):
            round_id = play_round(store)
            assert (store.write_error, store.load_classroom().pupils) == (None, tuple(pupils))
            assert query_file(tmp_path / STORE_FILE_NAME, "SELECT count(*) FROM tries") == [(12,)]
        assert store.load_classroom().last_round.id == round_id
    assert len(export_rows(tmp_path)) == 16


def test_file_timestamps_after_attempt_have_no_time_of_day(tmp_path):
    create_classroom(tmp_path)
    with Store(tmp_path).open_snapshot():  # Keeps the write-ahead log in existence.
        play_round(open_store(tmp_path))  # Never closed, as in a power cut.
        paths = [tmp_path, *tmp_path.iterdir()]
        assert tmp_path / f"{STORE_FILE_NAME}-wal" in paths
        assert {path.stat().st_mtime % SECONDS_PER_DAY for path in paths} == {0}
