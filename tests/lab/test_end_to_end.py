"""From a recorded subject to a model in the kiosk, using only the commands."""

import json
from collections import Counter
from itertools import count

import pygame
import pytest

from makeaface_lab.annotation import rating_window
from makeaface_lab.methods.training_record import read_training_record
from makeaface_lab.recording.timeline import find_recordings
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from tests.support.cli import run_cli
from tests.support.lab import get_table_row, read_csv_rows, write_clip_with_sound

REHEARSAL_FLAGS = ("--camera", "stand-in", "--consent", "--headless")
ONSET_SECONDS = 1.1  # The synthetic pupil takes about a second to form an expression.


def run_successfully(*argv):
    result = run_cli(*argv)
    assert result.exit_status == 0, result.stderr
    return result.stdout


def run_rating_session(get_keys, *argv):
    """Run `lab rate` in the real window, and type `get_keys(path)` when each file appears."""
    stream_frames = rating_window._stream_frames

    def stream_with_keys(path):
        for key in get_keys(path):
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=ord(key), scancode=0))
        return stream_frames(path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rating_window, "_stream_frames", stream_with_keys)
        return run_successfully("lab", "rate", *argv)


@pytest.fixture(scope="module", autouse=True)
def seeded_rounds():
    seeds = map(str, count())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("makeaface.daemon.controller.generate_id", lambda: next(seeds))
        yield


@pytest.fixture(scope="module")
def recordings_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("study") / "recordings"
    for subject, activity in (("S1", "request"), ("S2", "imitate")):
        flags = ("--subject", subject, "--activity", activity, *REHEARSAL_FLAGS)
        run_successfully("lab", "record", directory, *flags)
    return directory


@pytest.fixture(scope="module")
def rated_frames_directory(recordings_directory):
    """Frames labeled by boundary, rated by two raters who see the true expression."""
    directory = recordings_directory.with_name("frames")
    run_successfully("lab", "label", recordings_directory, "--out", directory, "--method=boundary")
    rows = {directory / row["file"]: row for row in read_csv_rows(directory / "manifest.csv")}
    assert {row["expression"] for row in rows.values()} == {"neutral", "happy", "sad", "angry"}
    recordings = {item.subject: item for item in find_recordings([recordings_directory])}

    def get_true_key(path):
        seconds = float(rows[path]["time"])
        span = recordings[rows[path]["subject"]].find_span(seconds)
        has_started = seconds - span.start_seconds > ONSET_SECONDS
        return str((span.target if has_started else Expression.NEUTRAL).class_index + 1)

    run_rating_session(get_true_key, directory, "--rater", "ann")
    run_rating_session(get_true_key, directory, "--rater", "ben", "--limit", 20)
    return directory


@pytest.fixture(scope="module")
def stimulus_directory(tmp_path_factory):
    """A recording of one subject who watches two clips."""
    directory = tmp_path_factory.mktemp("stimulus")
    for name in ("1_happy.mp4", "2_surprise.mp4"):
        write_clip_with_sound(directory / "cartoons" / name)
    flags = ("--subject", "S3", "--stimuli", directory / "cartoons", *REHEARSAL_FLAGS)
    run_successfully("lab", "record", directory / "study", *flags)
    return directory / "study"


def test_record_creates_private_directory_with_consent_note(recordings_directory):
    names = sorted(path.name for path in (recordings_directory / "S1_1").iterdir())
    assert names == ["consent.txt", "timeline.csv", "video.mkv"]
    assert (recordings_directory / "S1_1").stat().st_mode & 0o077 == 0
    rows = read_csv_rows(recordings_directory / "S2_1" / "timeline.csv")
    assert {row["task"] for row in rows} == {"imitate"}


def test_rate_with_identical_raters_reports_full_agreement(rated_frames_directory):
    stdout = run_successfully("lab", "rate", rated_frames_directory)
    assert "Fleiss' kappa, over all raters: 1.00" in stdout


def test_label_with_ratings_raises_purity(recordings_directory, rated_frames_directory):
    flags = ("--out", rated_frames_directory, "--method", "sub-bounds")
    stdout = run_successfully("lab", "label", recordings_directory, *flags)
    overall_purities = {
        method: float(get_table_row(stdout, method)[4].split("%")[0])
        for method in ("boundary", "sub-bounds")
    }
    assert overall_purities["sub-bounds"] >= 90 > overall_purities["boundary"]
    assert (rated_frames_directory / "purity.png").exists()


def test_adapt_writes_a_model_that_scores_a_kiosk_round(rated_frames_directory, tmp_path):
    model_path = tmp_path / "study.tflite"
    stdout = run_successfully("lab", "adapt", rated_frames_directory, "--out", model_path)
    assert "Before" in stdout
    assert 'scorer = "study.tflite"' in stdout
    # Both subjects are the synthetic pupil, so their identical frames identify them as one person.
    assert len(read_training_record(model_path).groups) == 1
    result = run_cli("lab", "evaluate", rated_frames_directory, "--scorer", model_path)
    assert (result.exit_status, result.stdout) == (1, "")
    assert "in the model's training data" in result.stderr

    (tmp_path / "config.toml").write_text('scorer = "study.tflite"\n')
    store_flags = ("--data-dir", tmp_path / "store")
    run_successfully("demo", "--headless", "--config", tmp_path / "config.toml", *store_flags)
    tries = json.loads(run_successfully("export", "--format", "json", *store_flags))
    assert {row["model"] for row in tries} == {FacePipeline(load_scorer(str(model_path))).version}
    assert tries[0]["model"] != FacePipeline(load_scorer("network")).version
    assert len({row["target"] for row in tries if row["score"] >= 6}) == 4


def test_record_with_stimuli_writes_a_span_per_clip(stimulus_directory):
    spans = find_recordings([stimulus_directory])[0].spans
    assert [span.stimulus for span in spans] == ["1_happy.mp4", "2_surprise.mp4"]
    durations = [span.end_seconds - span.start_seconds for span in spans]
    assert durations == pytest.approx([2, 2], abs=0.25)


def test_segment_writes_a_clip_per_episode_and_never_overwrites(stimulus_directory, tmp_path):
    run_successfully("lab", "segment", stimulus_directory, "--out", tmp_path)
    happy, surprised = read_csv_rows(tmp_path / "manifest.csv")
    assert (happy["file"], surprised["prompt"]) == ("S3_happy_1.mp4", Expression.SURPRISED)
    assert 0.5 < float(happy["onset"]) <= float(happy["peak"]) < 3
    assert run_cli("lab", "segment", stimulus_directory, "--out", tmp_path).exit_status == 1


def test_segment_with_apart_writes_three_phases(stimulus_directory, tmp_path):
    run_successfully("lab", "segment", stimulus_directory, "--out", tmp_path, "--apart")
    stems = {path.stem for path in tmp_path.glob("*happy*")}
    assert stems == {f"S3_happy_1_{phase}" for phase in ("rest", "onset", "peak")}


def test_rate_quality_supports_backspace_and_resumes_after_escape(stimulus_directory, tmp_path):
    run_successfully("lab", "segment", stimulus_directory, "--out", tmp_path)
    run_rating_session(
        lambda path: "3\b2t" if "happy" in path.name else "u", tmp_path, "--rater=ann", "--quality"
    )
    keys = iter(["29", "\x1b", "29"])
    for expected_count in (1, 2):
        stdout = run_rating_session(lambda path: next(keys), tmp_path, "--rater=ben", "--quality")
        assert len(read_csv_rows(tmp_path / "ratings" / "ben.csv")) == expected_count
    rows = read_csv_rows(tmp_path / "ratings" / "ann.csv")
    assert {row["label"]: row["quality"] for row in rows} == {"happy": "10", "undecided": "0"}
    assert "ICC(2,1)" in stdout


def test_label_rerun_decodes_no_video_and_writes_the_same_manifest(
    recordings_directory, tmp_path, monkeypatch
):
    argv = ("lab", "label", recordings_directory / "S1_1", "--out", tmp_path)
    run_successfully(*argv)
    expected = (tmp_path / "manifest.csv").read_text()
    with monkeypatch.context() as patch:
        patch.setattr("makeaface_lab.annotation.frame_extraction.VideoReader", None)
        run_successfully(*argv)
    assert (tmp_path / "manifest.csv").read_text() == expected
    deleted_path = next(tmp_path.rglob("*.jpg"))
    deleted_path.unlink()
    run_successfully(*argv)
    assert deleted_path.exists()


def test_segment_per_prompt_of_an_assessment_writes_all_24_clips(tmp_path):
    flags = ("--subject", "S4", "--activity", "assessment", *REHEARSAL_FLAGS)
    run_successfully("lab", "record", tmp_path / "study", *flags)
    run_successfully(
        "lab", "segment", tmp_path / "study", "--out", tmp_path / "clips", "--per-prompt"
    )
    rows = read_csv_rows(tmp_path / "clips" / "manifest.csv")
    assert Counter(row["expression"] for row in rows) == dict.fromkeys(DEFAULT_EXPRESSIONS, 6)
    assert Counter((row["activity"], row["task"], row["modality"]) for row in rows) == {
        ("assessment", "request", ""): 8,
        ("assessment", "imitate", "silent"): 8,
        ("assessment", "imitate", "voice"): 8,
    }
    result = run_cli("lab", "evaluate", tmp_path / "clips", "--by", "modality", "--format", "json")
    report = json.loads(result.stdout)
    assert result.stderr == ""
    assert (report["metrics"]["files"], report["groups"]["modality"]["voice"]["files"]) == (24, 8)
    assert report["metrics"]["accuracy"] > 0.9
