"""`makeaface demo` with the real models."""

from itertools import islice

import numpy as np
import pygame
import pytest

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.domain.records import PromptLevel
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import UpdateSettings
from makeaface.storage import BufferedStore
from makeaface_firmware.video_reader import VideoReader
from makeaface_models.expressions import Expression
from tests.support.cli import run_cli
from tests.support.storage import read_stored_attempts
from tests.support.videos import write_video

# Short waiting times keep the tests fast.
HAPPY_ONLY_SETTINGS = Settings(cue_count=2, expressions=(Expression.HAPPY,), wait_seconds=4)
SHORT_WAIT_SETTINGS = Settings(wait_seconds=3)
MAGENTA = (255, 0, 255)


def run_demo_command(directory, *argv, settings=None):
    """Return the printed rows as dicts. With `settings`, they are stored in `directory`/data."""
    config_path = directory / "small.toml"
    config_path.write_text("[display]\nsize = [800, 480]")
    if settings:
        with BufferedStore(directory / "data") as store:
            store.submit_command(UpdateSettings(None, vars(settings)))
        argv = (*argv, "--data-dir", directory / "data")
    result = run_cli("demo", "--config", config_path, *argv)
    assert result.exit_status == 0, result.stderr
    header, *lines = (line.split() for line in result.stdout.splitlines())
    return [dict(zip(header, cells, strict=False)) for cells in lines if cells[1].isdigit()]


def is_scored(row):
    return row["outcome"] == "scored"


def get_best_score(rows, target):
    return max(float(row["score"]) for row in rows if row["target"] == target and is_scored(row))


@pytest.fixture
def neutral_images():
    """Five seconds of a resting face. It sways, because a face without motion is a poster."""
    pupil = SyntheticPupil()
    return [pupil.render_frame(Expression.NEUTRAL, index / 5) for index in range(25)]


@pytest.mark.slow
def test_demo_with_synthetic_pupil_prints_stores_and_saves_screens(tmp_path):
    screenshot_directory = tmp_path / "screens"
    rows = run_demo_command(
        tmp_path, "--screenshots", screenshot_directory, settings=HAPPY_ONLY_SETTINGS
    )
    assert get_best_score(rows, "happy") >= 7
    assert (rows[-1]["level"], rows[-1]["result"]) == ("usual", "passed")
    stored_scores = [f"{record.score:.1f}" for record in read_stored_attempts(tmp_path / "data")]
    assert [row["score"] for row in rows] == stored_scores
    screen_names = [path.stem.split("-")[-1] for path in sorted(screenshot_directory.iterdir())]
    assert screen_names[:2] == ["rest", "schedule"] and screen_names[-1] == "finished"
    assert {"resting", "trying", "result"} <= set(screen_names)
    prompt_levels = [path.stem.split("-")[1] for path in screenshot_directory.glob("*-trying.png")]
    assert set(prompt_levels) == set(PromptLevel)


def test_demo_recognize_prints_answers_and_stores_no_attempt(tmp_path):
    result = run_cli("demo", "--activity", "recognize", "--data-dir", tmp_path)
    header, *lines = (line.split() for line in result.stdout.splitlines())
    assert header == ["question", "type", "target", "answer", "correct"]
    assert [line[-1] for line in lines] == ["yes"] * 4
    assert not read_stored_attempts(tmp_path)


@pytest.mark.parametrize(
    ("option", "file_name"), [("--video", "absent.mp4"), ("--scorer", "absent.tflite")]
)
def test_demo_with_missing_file_names_it(option, file_name):
    result = run_cli("demo", option, file_name)
    assert result.exit_status == 1 and file_name in result.stderr


@pytest.mark.slow
def test_screenshots_contain_no_camera_pixels(tmp_path):
    images = [np.full((96, 128, 3), MAGENTA, np.uint8)] * 9
    argv = ["--video", write_video(tmp_path / "magenta.avi", images, fps=2)]
    run_demo_command(
        tmp_path, *argv, "--screenshots", tmp_path / "screens", settings=HAPPY_ONLY_SETTINGS
    )
    screenshot_paths = sorted((tmp_path / "screens").iterdir())
    assert any("framing" in path.name for path in screenshot_paths)
    for path in screenshot_paths:
        mask = pygame.mask.from_threshold(pygame.image.load(path), MAGENTA, (30, 30, 30))
        assert mask.count() == 0


@pytest.mark.slow
def test_demo_with_smile_video_scores_only_happy_and_stores_nothing(
    public_data_directory, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    video_path = public_data_directory / "videos/rest_smile_rest.mp4"
    rows = run_demo_command(tmp_path, "--video", video_path)
    assert get_best_score(rows, "happy") >= 7
    assert get_best_score(rows, "sad") <= 3 and get_best_score(rows, "angry") <= 3
    assert not (tmp_path / "home").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file_name", "expected_outcome"), [("no_face.mp4", "no_face"), ("far_away.mkv", "too_far")]
)
def test_demo_without_readable_face_waits_and_stores_one_reason(
    public_data_directory, tmp_path, file_name, expected_outcome
):
    # The round waits for two minutes, so a low frame rate keeps the test fast.
    frames = islice(VideoReader(public_data_directory / "videos" / file_name), 0, 100, 5)
    video_path = write_video(tmp_path / "slow.avi", [frame.image for frame in frames], fps=2)
    rows = run_demo_command(tmp_path, "--video", video_path, settings=HAPPY_ONLY_SETTINGS)
    assert [row["outcome"] for row in rows] == [expected_outcome]


@pytest.mark.slow
def test_demo_with_resting_face_scores_low(neutral_images, tmp_path):
    video_path = write_video(tmp_path / "resting.avi", neutral_images, fps=5)
    rows = run_demo_command(tmp_path, "--video", video_path, settings=SHORT_WAIT_SETTINGS)
    assert max(get_best_score(rows, target) for target in ("happy", "sad", "angry")) <= 2


@pytest.mark.slow
@pytest.mark.parametrize("activity_name", ["request", "imitate"])
def test_demo_with_motionless_pupil_has_at_most_six_attempts(tmp_path, activity_name):
    rows = run_demo_command(tmp_path, "--pupil", "motionless", "--activity", activity_name)
    assert 4 <= len(rows) <= 6 and not any("result" in row for row in rows)


@pytest.mark.slow
def test_demo_with_two_adjacent_faces_gives_no_score(neutral_images, tmp_path):
    crops = [image[:, 160:480] for image in neutral_images]
    images = [np.hstack([crop, crop[:, ::-1]]) for crop in crops]
    video_path = write_video(tmp_path / "two.avi", images, fps=2)
    rows = run_demo_command(tmp_path, "--video", video_path, settings=HAPPY_ONLY_SETTINGS)
    assert [row["outcome"] for row in rows] == ["two_faces"]


@pytest.mark.slow
@pytest.mark.parametrize("activity_name", sorted(ACTIVITIES.keys() - {"request", "recognize"}))
def test_demo_runs_activity_and_stores_its_attempts(tmp_path, activity_name):
    rows = run_demo_command(tmp_path, "--activity", activity_name, settings=HAPPY_ONLY_SETTINGS)
    records = read_stored_attempts(tmp_path / "data")
    assert len(rows) == len(records)
    if activity_name == "mirror":
        assert not records
    else:
        assert {record.activity for record in records} == {activity_name}
        assert get_best_score(rows, "happy") >= 7
    if activity_name == "assessment":
        assert len(rows) == 24
