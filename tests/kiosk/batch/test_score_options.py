"""The output and scoring options of `makeaface score`."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from makeaface_models.expressions import Expression
from tests.support.cli import run_cli
from tests.support.scenes import render_pupil, render_room
from tests.support.videos import write_video

FOREST_PATH = Path(__file__).parents[2] / "lab/released_files/forest.npz"


def score_as_json(*argv):
    result = run_cli("score", "--json", *argv)
    assert (result.exit_status, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_baseline_adds_gain_and_level_and_keeps_scores(media_directory):
    paths = [media_directory / "resting.jpg", media_directory / "smile.jpg"]
    resting, smile = score_as_json(*paths, "--baseline", paths[0])
    assert resting["baseline_gain"]["happy"] == pytest.approx(0, abs=0.05)
    assert resting["level_passed"]["happy"] is None
    assert smile["baseline_gain"]["happy"] > 1
    assert smile["level_passed"]["happy"] in ("usual", "tricky")
    assert (smile["level_passed"]["sad"], smile["level_passed"]["angry"]) == (None, None)
    assert smile["scores"] == score_as_json(paths[1])[0]["scores"]


def test_baseline_without_face_is_refused(media_directory, tmp_path):
    PIL.Image.new("RGB", (99, 99), "gray").save(tmp_path / "wall.png")
    result = run_cli("score", media_directory, "--baseline", tmp_path / "wall.png")
    assert (result.exit_status, result.stdout) == (1, "")
    assert "wall.png: the resting face cannot be read (no_face)" in result.stderr


def test_refused_face_still_has_box_pose_and_landmarks(tmp_path):
    PIL.Image.fromarray(render_pupil()).resize((144, 108)).save(tmp_path / "small.png")
    (record,) = score_as_json(tmp_path, "--landmarks")
    assert (record["status"], "scores" in record) == ("too_far", False)
    assert record["box"]["left"] + record["box"]["width"] / 2 == pytest.approx(72, abs=5)
    assert (len(record["landmarks"]), list(record["pose"])) == (68, ["yaw", "pitch", "roll"])
    assert 0.3 < record["measurements"]["mouth_width"] < 0.9


def test_all_faces_keeps_each_track_id_on_its_face(tmp_path):
    frames = [
        render_room((Expression.HAPPY, 250 + 4 * index, 0.9), (Expression.NEUTRAL, 700, 0.9))
        for index in range(5)
    ]
    path = write_video(tmp_path / "two.mp4", frames)
    records = score_as_json(path, "--all-faces")
    assert [(record["frame"], record["track_id"]) for record in records] == [
        (frame_index, track_id) for frame_index in range(5) for track_id in (0, 1)
    ]
    first, second = score_as_json(path, "--all-faces", "--summary")
    assert first["mean_happy"] > 7 > 3 > second["mean_happy"]


def test_fps_samples_frames_and_keeps_their_indices(media_directory):
    records = score_as_json(media_directory / "a.mp4", "--fps", "2.5")
    assert [(record["frame"], record["time"]) for record in records] == [
        (index, index / 10) for index in (0, 4, 8, 12, 16)
    ]


def test_unsmoothed_scores_of_noisy_still_face_vary_more(tmp_path):
    noise = np.random.default_rng(0).normal(0, 25, (12, 480, 640, 1))
    frames = (render_pupil(Expression.SAD) + noise).clip(0, 255).astype(np.uint8)
    path = write_video(tmp_path / "noisy.avi", frames, fps=30)

    def measure_variation(*options):
        scores = [list(record["scores"].values()) for record in score_as_json(path, *options)]
        return np.abs(np.diff(scores[3:], axis=0)).mean()

    assert measure_variation("--unsmoothed") > 1.5 * measure_variation()


def test_summary_aggregates_the_frames(media_directory):
    path = media_directory / "a.mp4"
    scores = [record["scores"]["happy"] for record in score_as_json(path)]
    (summary,) = score_as_json(path, "--summary")
    assert (summary["frames"], summary["frames_ok"], summary["frames_no_face"]) == (20, 20, 0)
    assert summary["mean_happy"] == pytest.approx(np.mean(scores), abs=0.006)
    assert (summary["max_happy"], summary["max_time_happy"]) == (
        max(scores),
        np.argmax(scores) / 10,
    )


def test_expression_that_scorer_never_learned_is_null(media_directory):
    (record,) = score_as_json(media_directory / "smile.jpg", "--scorer", FOREST_PATH)
    assert [name for name, score in record["scores"].items() if score is None] == [
        *("surprised", "scared", "disgusted")
    ]
    table = run_cli("score", media_directory / "smile.jpg", "--scorer", FOREST_PATH).stdout
    assert table.splitlines()[1].split()[4:7] == ["-"] * 3


def test_output_suffix_selects_csv_and_file_name_stays_text(media_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(media_directory / "smile.jpg", "=1+1.jpg")
    assert run_cli("score", ".", "--output", "scores.CSV") == (0, "", "")
    (row,) = csv.DictReader((tmp_path / "scores.CSV").read_text().splitlines())
    assert (row["file"], row["status"]) == ("./=1+1.jpg", "ok")


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_output_never_replaces_a_photograph(media_directory, tmp_path, options):
    (tmp_path / "first.jpg").write_bytes(b"photograph")
    result = run_cli("score", *options, "--output", tmp_path / "first.jpg", media_directory)
    assert result.exit_status == 1
    assert (tmp_path / "first.jpg").read_bytes() == b"photograph"


def test_second_video_does_not_depend_on_the_first(media_directory):
    records = score_as_json(media_directory / "a.mp4", media_directory / "a.mp4")
    assert records[:20] == records[20:]


@pytest.mark.parametrize("option", ["--landmarks", "--baseline"])
def test_option_with_extra_keys_implies_json_and_refuses_table(media_directory, option):
    path = media_directory / "smile.jpg"
    argv = ["score", path, option, *[path] * (option == "--baseline")]
    assert json.loads(run_cli(*argv).stdout)["status"] == "ok"
    result = run_cli(*argv, "--format", "table")
    assert (result.exit_status, result.stdout) == (1, "")
    assert "need the format json or csv" in result.stderr


@pytest.mark.parametrize(("suffix", "first_word"), [(".txt", "neutral"), (".jsonl", '{"file":')])
def test_output_suffix_selects_table_or_json(media_directory, tmp_path, suffix, first_word):
    output_path = tmp_path / f"scores{suffix}"
    assert run_cli("score", media_directory / "smile.jpg", "-o", output_path) == (0, "", "")
    assert output_path.read_text().split()[0] == first_word


def test_table_gives_time_of_each_frame_and_summary_gives_mean(media_directory):
    path = media_directory / "a.mp4"
    assert run_cli("score", path, "--fps", "1").stdout.endswith("a.mp4 at 1.00 s\n")
    (summary,) = score_as_json(path, "--summary")
    _, row = run_cli("score", path, "--summary").stdout.splitlines()
    assert row.split()[1] == f"{summary['mean_happy']:.1f}"
    assert row.endswith("a.mp4: mean of 20 of 20 frames")
