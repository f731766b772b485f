import argparse
import json
import re
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from makeaface.commands.dates import parse_date
from makeaface.domain.goals import Goal
from makeaface.domain.records import Outcome, TaskType
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import (
    AcceptAttempt,
    SaveAnswer,
    SaveAttempt,
    SetGoal,
    SetRoundUndone,
    UpdateSettings,
)
from makeaface.locales import LANGUAGES, load_translator
from makeaface.reports.home_sheet import render_home_sheet
from makeaface.reports.practice_log import render_pupil_log
from makeaface.storage import BufferedStore, ClockSource
from makeaface_models.expressions import Expression
from tests.support.cli import run_cli
from tests.support.school_year import make_answer, play_assessment, play_term, play_trial
from tests.support.storage import (
    FakeClock,
    add_pupil,
    create_classroom,
    make_attempt_record,
    play_round,
)


def render_html(data_directory, *argv):
    result = run_cli(*argv, "--output", "-", "--data-dir", data_directory)
    assert result.exit_status == 0, result.stderr
    return result.stdout


def extract_text(html):
    return " ".join(re.sub("<[^>]+>", " ", html.partition("<body>")[2]).split())


def load_json(data_directory, *argv):
    return json.loads(render_html(data_directory, "report", "--json", *argv))


def test_pupil_log_contains_only_that_pupils_trials(tmp_path):
    clock = FakeClock()
    with BufferedStore(tmp_path, read_clock=clock) as store:
        fox_id = add_pupil(store).id
        cat_id = add_pupil(store).id
        store.submit_command(
            SaveAttempt(make_attempt_record(pupil_id=fox_id, score=4.0, is_accepted=True))
        )
        store.submit_command(
            SaveAttempt(make_attempt_record(pupil_id=fox_id, outcome=Outcome.TOO_FAR))
        )
        store.submit_command(
            SaveAttempt(
                make_attempt_record(
                    pupil_id=fox_id, score=9.0, task=TaskType.IMITATE, is_passed=True
                )
            )
        )
        store.submit_command(SetRoundUndone(play_round(store, fox_id), True))
        play_round(store, cat_id)
        clock.advance(days=7)
        store.submit_command(
            SaveAttempt(
                make_attempt_record(
                    pupil_id=fox_id, score=6.0, pass_threshold=8.0, model="<script>b</script>"
                )
            )
        )
    html = render_html(tmp_path, "report", "--pupil", "BLUE_FOX")
    text = extract_text(html)
    assert "Name 4 rounds 3 trials 1 passed 1 counted by the teacher How" in text
    # No arrow spans the change of model.
    assert "happy 1 of 3 +1 by the teacher 6.0 pass mark 8.0" in text
    assert "1 “that counts” Tries with no score 1 too far away" in text
    assert "the model changed (18 Jan 2027)" in text
    assert "<script" not in html
    assert not re.search(r"""(src=|href=|url\()(?!["']?data:)""", html)


def test_report_shows_improvement_by_best_attempt_as_screen_does(tmp_path):
    clock = FakeClock()
    with BufferedStore(tmp_path, read_clock=clock) as store:
        pupil_id = add_pupil(store).id
        play_trial(store, pupil_id, [4, 4, 4])
        clock.advance(days=7)
        play_trial(store, pupil_id, [1, 2, 8.5])
        screen_days = store.load_progress(pupil_id).days[Expression.HAPPY]
    html = render_html(tmp_path, "report", "--pupil", "blue fox")
    assert "happy 1 of 2 4.0 → 8.5 pass mark 5.0" in extract_text(html)
    assert re.findall(r'<rect class="(\w+)" x=.*height="36.0"', html) == ["not_yet", "model"]
    days = load_json(tmp_path, "--pupil", "blue fox")["expressions"]["happy"]["days"]
    assert (
        [day["score"] for day in days]
        == [day.summary.mean_score for day in screen_days]
        == [4, 8.5]
    )


def test_report_keeps_charades_points_and_answers_apart_from_scores(tmp_path):
    with BufferedStore(tmp_path, read_clock=FakeClock()) as store:
        for pupil_id in [add_pupil(store).id for _ in range(5)]:
            play_round(store, pupil_id, activity="charades", is_accepted=True, score=0.0)
            store.submit_command(SaveAnswer(make_answer(pupil_id=pupil_id)))
    text = extract_text(render_html(tmp_path, "report", "--pupil", "blue fox"))
    assert "1 of 1 faces recognised 4 charades points" in text
    class_text = extract_text(render_html(tmp_path, "report"))
    assert "20 charades points" in class_text
    assert "0.0" not in text + class_text


def test_report_shows_first_and_latest_assessment_side_by_side(tmp_path):
    clock = FakeClock(source=ClockSource.NETWORK)
    with BufferedStore(tmp_path, read_clock=clock) as store:
        pupil_id = add_pupil(store).id
        for score in (2.0, 4.0, 6.0):
            play_trial(store, pupil_id, [9.9], activity="assessment")  # A false start.
            play_assessment(store, pupil_id, lambda _, score=score: score)
            clock.advance(days=80)
    text = extract_text(render_html(tmp_path, "report", "--pupil", "blue fox"))
    assert "First: 11 Jan 2027 Latest: 20 Jun 2027" in text
    assert "angry 2.0 2.0 6.0 6.0 trials passed 0 of 8 8 of 8" in text


def test_report_shows_gain_only_while_scores_are_low(tmp_path):
    clock = FakeClock()
    with BufferedStore(tmp_path, read_clock=clock) as store:
        pupil_id = add_pupil(store).id
        for gain in (0.2, 1.4):
            play_trial(store, pupil_id, [0.1], target=Expression.SAD, baseline_gain=gain)
            play_trial(store, pupil_id, [9.0], baseline_gain=3.3)
            clock.advance(days=1)
    text = extract_text(render_html(tmp_path, "report", "--pupil", "blue fox"))
    assert ("0.2 → 1.4" in text, "3.3" in text) == (True, False)


def test_report_period_limits_figures_and_is_printed(tmp_path):
    clock = FakeClock()
    with BufferedStore(tmp_path, read_clock=clock) as store:
        pupil_id = add_pupil(store).id
        for score in (1, 2, 3, 4):
            play_trial(store, pupil_id, [score])
            clock.advance(days=1)
    period = ["--pupil", "blue fox", "--from", "12 janvier 2027", "--to", "13/1/2027"]
    assert "12 Jan 2027 to 13 Jan 2027" in render_html(tmp_path, "report", *period)
    document = load_json(tmp_path, *period)
    assert (document["from"], document["rounds"], document["total"]["score"]) == (
        "2027-01-12",
        2,
        2.5,
    )
    html = render_html(tmp_path, "report", "--pupil", "blue fox", "--from", "2028-01-01")
    assert "No rounds were played in this period" in html
    result = run_cli("report", "--from", "2027-02-01", "--to", "2027-01-01", "--data-dir", tmp_path)
    assert (result.exit_status, "is after" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-14",
        "2027/3/14",
        "20270314",
        "14.03.2027",
        "3/14/2027",
        "14th March 2027",
        "Mar 14, 2027",
        "14 MARS 2027",
    ],
)
def test_parse_date_accepts_common_spellings(text):
    assert str(parse_date(text)) == "2027-03-14"


@pytest.mark.parametrize(
    "text", ["3/4/2027", "14/3/27", "2027-02-30", "March", "", "1 jui 2027", "9" * 5000], ids=len
)
def test_parse_date_rejects_ambiguous_or_invalid_text(text):
    with pytest.raises(argparse.ArgumentTypeError, match=r"ambiguous|must be a date"):
        parse_date(text)


def test_report_json_keys_are_documented_and_goals_match_page(tmp_path):
    clock = FakeClock()
    with BufferedStore(tmp_path, read_clock=clock) as store:
        pupil_id = add_pupil(store).id
        store.submit_command(
            SetGoal(pupil_id, Goal(Expression.HAPPY, min_trial_count=1, day_count=1))
        )
        store.submit_command(SetGoal(pupil_id, Goal(Expression.SAD, min_trial_count=1)))
        play_assessment(store, pupil_id, lambda _: 9.0)
    text = extract_text(render_html(tmp_path, "report", "--pupil", "blue fox"))
    assert re.search(
        "Happy, on request, with no help .* Met on 11 Jan 2027 Sad.* 1 of 3 days", text
    )
    document = load_json(tmp_path, "--pupil", "blue fox")
    assert [(goal["met_on"], goal["streak"]) for goal in document["goals"]] == [
        ("2027-01-11", 1),
        (None, 1),
    ]
    keys = set(re.findall(r'"(\w+)":', json.dumps([document, load_json(tmp_path)]))) - set(
        Expression
    )
    page = (Path(__file__).parents[3] / "docs" / "commands.md").read_text()
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_home_sheet_lists_pupils_faces_and_no_code(tmp_path):
    with BufferedStore(tmp_path, read_clock=FakeClock()) as store:
        pupil_id = add_pupil(store).id
        store.submit_command(
            UpdateSettings(pupil_id, vars(Settings(expressions=(Expression.HAPPY,))))
        )
        store.submit_command(SetGoal(pupil_id, Goal(Expression.SURPRISED)))
    html = render_html(tmp_path, "report", "--pupil", "blue fox", "--home-sheet")
    assert re.findall("<h4>(.*?)</h4>", html) == [
        "happy",
        "surprised",
        "The mirror game",
        "Faces in a story",
    ]
    assert "Lift the corners of your mouth." in html
    assert "blue fox" not in extract_text(html)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize(("paper_size", "language"), [("A4", "en"), ("Letter", "fr")])
def test_fullest_report_prints_on_two_pages_and_home_sheet_on_one(tmp_path, paper_size, language):
    clock = FakeClock()
    store = BufferedStore(None, read_clock=clock)
    pupil = play_term(store, clock, tuple(Expression), day_count=8)
    page_counts = []
    for render_page in (render_pupil_log, render_home_sheet):
        with store.store.open_reader() as session:
            html = render_page(session.connection, pupil, language)
        (tmp_path / "page.html").write_text(
            html.replace("@page {", f"@page {{ size: {paper_size};")
        )
        options = ["--headless", "--no-sandbox", "--disable-background-networking"]
        options += [f"--user-data-dir={tmp_path}/profile", f"--print-to-pdf={tmp_path}/page.pdf"]
        subprocess.run(
            ["chromium", *options, (tmp_path / "page.html").as_uri()],
            check=True,
            capture_output=True,
        )
        page_counts.append(len(re.findall(rb"/Type /Page\b", (tmp_path / "page.pdf").read_bytes())))
    assert page_counts == [2, 1]


def test_pupil_log_without_rounds_says_so(tmp_path):
    with BufferedStore(tmp_path, read_clock=FakeClock()) as store:
        add_pupil(store)
    html = render_html(tmp_path, "report", "--pupil", "blue fox")
    assert "No rounds have been played yet." in html
    assert "<table" not in html


def test_pupil_log_file_is_readable_only_by_owner(tmp_path):
    create_classroom(tmp_path)
    output_path = tmp_path / "log.html"
    output_path.touch(0o644)
    run_cli("report", "--pupil", "blue fox", "-o", output_path, "--data-dir", tmp_path)
    assert "blue fox" in output_path.read_text()
    assert stat.S_IMODE(output_path.stat().st_mode) == 0o600


@pytest.mark.parametrize(("pupil_count", "guest_round_count"), [(4, 20), (5, 19)])
def test_class_log_below_minimum_group_size_withholds_statistics(
    tmp_path, pupil_count, guest_round_count
):
    with BufferedStore(tmp_path, read_clock=FakeClock()) as store:
        for _ in range(pupil_count):
            pupil_id = add_pupil(store).id
            store.submit_command(SaveAttempt(make_attempt_record(pupil_id=pupil_id, score=6.1)))
            store.submit_command(SaveAttempt(make_attempt_record(pupil_id=pupil_id, score=6.1)))
        store.submit_command(
            SaveAttempt(make_attempt_record(pupil_id=pupil_id, target=Expression.SCARED, score=1.3))
        )
        store.submit_command(
            SaveAttempt(make_attempt_record(pupil_id=pupil_id, task=TaskType.IMITATE, score=2.4))
        )
        for _ in range(guest_round_count):
            store.submit_command(SaveAttempt(make_attempt_record(score=8.2)))
    html = render_html(tmp_path, "report")
    text = extract_text(html)
    assert ("6.1" in text, "8.2" in text) == (pupil_count >= 5, guest_round_count >= 20)
    assert ("fewer than 5 pupils" in text) == (pupil_count < 5)
    assert ("fewer than 20 guest rounds" in text) == (guest_round_count < 20)
    assert not re.search(r"1\.3|2\.4|blue fox", text)
    assert '<g class="imitate">' not in html
    document = load_json(tmp_path)
    scores = [
        row["score"]
        for name in ("pupils", "guests")
        if document[name]
        for row in document[name]["results"]
    ]
    assert scores == [6.1 if pupil_count >= 5 else 8.2]


def test_class_log_withholds_counts_of_expression_without_scores(tmp_path):
    with BufferedStore(tmp_path, read_clock=FakeClock()) as store:
        for _ in range(5):
            pupil_id = add_pupil(store).id
            store.submit_command(SaveAttempt(make_attempt_record(pupil_id=pupil_id)))
        store.submit_command(
            SaveAttempt(
                make_attempt_record(
                    pupil_id=pupil_id, target=Expression.SAD, outcome=Outcome.COVERED
                )
            )
        )
    assert "“that counts” – – – –" in extract_text(render_html(tmp_path, "report"))


def test_class_chart_point_aggregates_at_least_five_pupils(tmp_path):
    clock = FakeClock()
    with BufferedStore(tmp_path, read_clock=clock) as store:
        pupils = [add_pupil(store) for _ in range(5)]
        for pupil in (pupils * 3)[:12]:
            store.submit_command(SaveAttempt(make_attempt_record(pupil_id=pupil.id)))
            clock.advance(days=1)
    (points,) = re.findall('<polyline points="(.*?)"', render_html(tmp_path, "report"))
    assert points == "86.0,33.0 230.0,33.0"  # Days 0 to 4 and 5 to 11, with a score of 7.5.


def test_untrusted_date_is_marked(tmp_path):
    clock = FakeClock(source=ClockSource.NONE)
    with BufferedStore(tmp_path, read_clock=clock) as store:
        play_round(store, add_pupil(store).id)
    text = extract_text(render_html(tmp_path, "report", "--pupil", "blue fox"))
    assert "11 Jan 2027?" in text
    assert "? the kiosk was not sure of the date" in text


def test_code_sheet_has_image_and_blank_per_pupil(tmp_path):
    create_classroom(tmp_path, 6)
    html = render_html(tmp_path, "pupils", "sheet", "--language", "fr")
    assert html.count("<img") == html.count('class="blank"') == 6
    assert "grenouille orange Prénom" in extract_text(html)


def test_report_refuses_to_overwrite_non_html_file(tmp_path):
    create_classroom(tmp_path)
    assert run_cli("report", "-o", tmp_path / "scores.db", "--data-dir", tmp_path).exit_status == 1
    assert run_cli("report", "-o", tmp_path / "log.html", "--data-dir", tmp_path).exit_status == 0
    assert (tmp_path / "log.html").read_text().startswith("<!doctype html>")


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_report_string_judges_a_child(language):
    texts = [text for key, text in load_translator(language).written.items() if "paper." in key]
    assert texts
    assert not re.search("wrong|normal|therap|diagnos", " ".join(texts))


def test_report_shows_teacher_decisions_apart_in_totals_goals_and_json(tmp_path):
    with BufferedStore(tmp_path, read_clock=FakeClock()) as store:
        pupil_id = add_pupil(store).id
        store.submit_command(SetGoal(pupil_id, Goal(Expression.HAPPY)))
        play_trial(store, pupil_id, [9.0])
        for _ in range(4):
            store.submit_command(AcceptAttempt(play_trial(store, pupil_id, [0.0]), 1, 1))
    text = extract_text(render_html(tmp_path, "report", "--pupil", "blue fox"))
    assert "5 trials 1 passed 1 passed with no help 4 counted by the teacher" in text
    assert "1 of 3 days passes counted by the teacher: 4 latest day: 1 of 5 trials, +4 by" in text
    document = load_json(tmp_path, "--pupil", "blue fox")
    keys = ("passed", "passed_by_measurement", "passed_by_teacher")
    assert [document["total"][key] for key in keys] == [5, 1, 4]
    assert document["total"]["passed_by_prompt_level"]["independent"] == 1
    assert document["goals"][0]["passed_by_teacher"] == 4
