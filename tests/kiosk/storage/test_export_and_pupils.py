import json

import pytest

from makeaface.domain.records import Outcome
from makeaface.domain.store_commands import SaveAttempt, SetRoundUndone
from tests.support.cli import run_cli
from tests.support.storage import (
    add_pupil,
    export_rows,
    make_attempt_record,
    open_store,
    play_round,
    run_command,
)

RELEASED_HEADER = (
    "kiosk,round,pupil,pupil_id,date,date_trusted,activity,task,target,place,attempt,level,avatar,"
    "modality,seed,outcome,score,corrected,not_at_rest,counts,scorer,model,undone,"
    "prompt_level,baseline_gain,pass_threshold,passed,rejected"
)


def test_export_has_row_for_each_attempt_not_undone(tmp_path):
    with open_store(tmp_path) as store:
        store.submit_command(
            SaveAttempt(make_attempt_record(pupil_id=add_pupil(store).id, score=7.123))
        )
        store.submit_command(
            SaveAttempt(make_attempt_record(outcome=Outcome.TOO_DARK, is_accepted=True))
        )
        store.submit_command(SetRoundUndone(play_round(store), True))
    columns = ("pupil", "date", "outcome", "score", "counts")
    assert [[row[name] for name in columns] for row in export_rows(tmp_path)] == [
        ["blue fox", "2027-01-11", "scored", "7.12", "false"],
        ["", "2027-01-11", "too_dark", "", "true"],
    ]
    objects = json.loads(run_command(tmp_path, "export", "--format", "JSON").stdout)
    assert [[row[name] for name in columns] for row in objects] == [
        ["blue fox", "2027-01-11", "scored", 7.12, False],
        [None, "2027-01-11", "too_dark", None, True],
    ]
    assert objects[1]["counts"] is True
    assert len(export_rows(tmp_path, "--undone")) == 6


@pytest.mark.parametrize("text", ['=HYPERLINK("x"),\ny', "-1", "+1", "@x", "\tx"])
def test_export_csv_escapes_formulas(tmp_path, text):
    with open_store(tmp_path) as store:
        store.submit_command(SaveAttempt(make_attempt_record(scorer=text, model="a=b")))
    (row,) = export_rows(tmp_path)
    assert (row["scorer"], row["model"]) == (f"'{text}", "a=b")


def test_export_is_in_order_of_round_cue_and_attempt_in_both_formats(tmp_path):
    with open_store(tmp_path) as store:
        pupil_id = add_pupil(store).id
        for round_id, cue_number, attempt_number in (
            ("z", 2, 1),
            ("a", 1, 1),
            ("z", 1, 2),
            ("z", 1, 1),
        ):
            fields = {
                "round_id": round_id,
                "cue_number": cue_number,
                "attempt_number": attempt_number,
            }
            store.submit_command(
                SaveAttempt(
                    make_attempt_record(
                        pupil_id=pupil_id, seed=2**62, scorer='a "b" 100%s', **fields
                    )
                )
            )
    expected = [("z", 1, 1), ("z", 1, 2), ("z", 2, 1), ("a", 1, 1)]
    objects = json.loads(run_command(tmp_path, "export", "--format", "json").stdout)
    for rows in (objects, export_rows(tmp_path)):
        assert [(row["round"], int(row["place"]), int(row["attempt"])) for row in rows] == expected
        assert (int(rows[0]["seed"]), rows[0]["scorer"]) == (2**62, 'a "b" 100%s')


def test_export_of_empty_store_has_only_header(tmp_path):
    open_store(tmp_path).close()
    assert run_command(tmp_path, "export").stdout == RELEASED_HEADER + "\n"
    assert json.loads(run_command(tmp_path, "export", "--format", "json").stdout) == []


@pytest.mark.parametrize("argv", [["export"], ["report"], ["erase", "--all"], ["backup", "x.db"]])
def test_mistyped_data_directory_is_named_and_not_created(tmp_path, argv):
    result = run_command(tmp_path / "typo", *argv)
    assert (result.exit_status, "there is no store in" in result.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


def test_pupils_add_by_count_or_code_is_atomic(tmp_path):
    def add_pupils(*argv):
        return run_command(tmp_path, "pupils", "add", *argv)

    assert add_pupils("2").stdout == "blue fox\nred cat\n"
    assert add_pupils("Grenouille verte,", "red", "owl").stdout == "green frog\nred owl\n"
    assert "taken" in add_pupils("blue pig", "blue fox").stderr
    assert "only 68 codes" in add_pupils("69").stderr
    assert "not a picture code" in add_pupils("Emma").stderr
    lines = run_cli("pupils", "--data-dir", tmp_path, "list").stdout.splitlines()
    codes = [line[:20].strip() for line in lines[1:]]
    assert codes == ["blue fox", "red cat", "green frog", "red owl"]


@pytest.mark.parametrize("count", ["0", "-1", "73", "2.5"])
def test_pupils_add_with_count_out_of_range_names_range(tmp_path, count):
    result = run_command(tmp_path, "pupils", "add", count)
    assert (result.exit_status, "from 1 to 72" in result.stderr) == (2, True)
