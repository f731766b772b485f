import csv
import io
import os
import re
import shutil
from pathlib import Path

import numpy as np
import PIL.ExifTags
import PIL.Image
import pytest

import makeaface
from makeaface_models.expressions import Expression
from tests.support.cli import run_cli
from tests.support.scenes import render_pupil, render_room

DOCS_DIRECTORY = Path(__file__).parents[3] / "docs"
FOREST_PATH = Path(__file__).parents[2] / "lab/released_files/forest.npz"


def extract_examples(path):
    return re.findall(r"```python\n(.*?)```", path.read_text(), re.DOTALL)


def test_documented_examples_run(media_directory, tmp_path, monkeypatch, capsys):
    shutil.copytree(media_directory, tmp_path, dirs_exist_ok=True)
    (tmp_path / "videos").mkdir()
    shutil.copy(media_directory / "a.mp4", tmp_path / "videos")
    (tmp_path / "videos/empty.mp4").touch()
    monkeypatch.chdir(tmp_path)
    outputs = []
    examples = extract_examples(DOCS_DIRECTORY / "api.md")
    for example in examples + extract_examples(DOCS_DIRECTORY.parent / "README.md"):
        exec(example, {})
        outputs.append(capsys.readouterr().out)
    assert re.match(r"time +1\.\d+\nhappy +[89]\.", outputs[0])
    assert outputs[1] == "10 faces scored; 1 unreadable files\n"
    assert re.fullmatch(r"ok [89]\.\d+ (usual|tricky)\n", outputs[2])
    assert re.fullmatch(r"ok [89]\.\d+\n", outputs[3])
    assert outputs[4].split()[:8] == ["time", "status", "happy", "sad", "yaw", "0", "0.0", "ok"]


def test_score_files_gives_the_rows_of_the_command(media_directory):
    rows = list(makeaface.score_files(media_directory, landmarks=True))
    result = run_cli("score", media_directory, "--format", "csv", "--landmarks")
    expected = [{key: "" if v is None else str(v) for key, v in row.items()} for row in rows]
    assert len(rows) == 22
    assert list(csv.DictReader(io.StringIO(result.stdout))) == expected


def test_score_files_row_without_face_has_same_documented_keys(media_directory, tmp_path):
    PIL.Image.new("RGB", (99, 99), "gray").save(tmp_path / "wall.png")
    paths = [media_directory / "smile.jpg", tmp_path / "wall.png"]
    face_row, wall_row = makeaface.score_files(paths, baseline=media_directory / "resting.jpg")
    assert list(face_row) == list(wall_row)
    assert (wall_row["status"], wall_row["happy"], wall_row["yaw"]) == ("no_face", None, None)
    manual = (DOCS_DIRECTORY / "score.md").read_text()
    keys = {re.sub(r"^(baseline_gain|level_passed)_.*", r"\1_happy", key) for key in face_row}
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_score_files_raises_for_bad_file_or_argument(tmp_path):
    with pytest.raises(makeaface.ScoringError, match=r"absent\.png"):
        list(makeaface.score_files([tmp_path / "absent.png"]))
    with pytest.raises(makeaface.ScoringError, match="unknown scorer"):
        makeaface.score_files([], scorer="netwrok")
    with pytest.raises(ValueError, match="fps must be positive, got 0"):
        makeaface.score_files([], fps=0)


def test_score_image_keeps_no_baseline_between_calls(media_directory):
    image = np.asarray(PIL.Image.open(media_directory / "smile.jpg"))
    before = makeaface.score_image(image)
    with_baseline = makeaface.score_image(image, baseline=media_directory / "resting.jpg")
    assert with_baseline["baseline_gain_happy"] > 1
    assert with_baseline["happy"] == before["happy"] > 8
    assert makeaface.score_image(image) == before


def test_score_image_converts_pillow_palette_image(media_directory):
    assert (
        makeaface.score_image(PIL.Image.open(media_directory / "smile.jpg").quantize())["happy"] > 7
    )


@pytest.mark.parametrize(
    "image", [np.zeros((9, 9, 3)), np.zeros((3, 9, 9), np.uint8), np.zeros((0, 0), np.uint8), None]
)
def test_score_image_rejects_other_arrays(image):
    with pytest.raises(ValueError, match="must be a non-empty uint8 array"):
        makeaface.score_image(image)


def test_score_files_fps_samples_frames(media_directory):
    rows = makeaface.score_files(media_directory / "a.mp4", fps=2)
    assert [row["frame"] for row in rows] == [0, 5, 10, 15]


def test_score_files_all_faces_yields_a_row_for_each_face(tmp_path):
    room = render_room((Expression.HAPPY, 250, 0.9), (Expression.NEUTRAL, 700, 0.9))
    PIL.Image.fromarray(room).save(tmp_path / "two.png")
    rows = list(makeaface.score_files(tmp_path, all_faces=True))
    assert [row["track_id"] for row in rows] == [0, 1]
    assert sorted(row["happy"] > 5 for row in rows) == [False, True]


def test_all_faces_excludes_baseline_and_cropped(media_directory):
    with pytest.raises(makeaface.ScoringError, match="cannot be used for all faces"):
        makeaface.score_files([], all_faces=True, baseline=media_directory / "resting.jpg")
    with pytest.raises(ValueError, match="mutually exclusive"):
        makeaface.score_files([], all_faces=True, cropped=True)


def test_cropped_scores_an_image_in_which_no_face_is_detected(tmp_path):
    image = PIL.Image.new("L", (48, 48), "gray")
    image.save(tmp_path / "crop.png")
    (row,) = makeaface.score_files(tmp_path, cropped=True)
    assert row["status"] == makeaface.score_image(image, cropped=True)["status"] == "ok"
    assert makeaface.score_image(image)["status"] == "no_face"


def test_smooth_false_disables_smoothing_in_files_and_streams(media_directory):
    def score_video(**options):
        return [row["happy"] for row in makeaface.score_files(media_directory / "a.mp4", **options)]

    def score_stream(**options):
        pipeline = makeaface.FacePipeline(**options)
        pipeline.process_frame(render_pupil(), 0)
        return pipeline.process_frame(render_pupil(Expression.HAPPY), 0.02)["happy"]

    assert score_video(smooth=False) != score_video()
    assert score_stream(smooth=False) > score_stream()


@pytest.mark.parametrize(
    "score",
    [
        makeaface.score_image,
        lambda image, **options: makeaface.FacePipeline(**options).process_frame(image),
    ],
    ids=["score_image", "FacePipeline"],
)
def test_landmarks_baseline_and_scorer_options_apply(score):
    image = render_pupil(Expression.HAPPY)
    assert {"x_0", "baseline_gain_happy"}.isdisjoint(score(image))
    row = score(image, landmarks=True, baseline=render_pupil())
    assert 160 < row["x_0"] < row["x_16"] < 480
    assert row["baseline_gain_happy"] > 1
    assert score(image, scorer=FOREST_PATH)["scared"] is None  # The forest never learned it.


def test_score_image_reloads_a_scorer_file_that_has_changed(tmp_path):
    path = Path(shutil.copy(FOREST_PATH, tmp_path))
    assert makeaface.score_image(render_pupil(), scorer=path)["status"] == "ok"
    path.write_bytes(b"damaged")
    os.utime(path, (0, 0))
    with pytest.raises(makeaface.ScoringError):
        makeaface.score_image(render_pupil(), scorer=path)


def test_score_image_ignores_alpha_and_applies_exif_orientation():
    pixels = render_pupil(Expression.HAPPY)
    expected = makeaface.score_image(pixels)
    assert makeaface.score_image(np.dstack([pixels, pixels[..., 0]])) == expected
    image = PIL.Image.fromarray(pixels[::-1, ::-1])
    image.getexif()[PIL.ExifTags.Base.Orientation] = 3  # Rotated by 180 degrees.
    assert makeaface.score_image(image) == expected


def test_face_pipeline_reset_tracking_forgets_earlier_frames():
    image = render_pupil(Expression.HAPPY)
    pipeline = makeaface.FacePipeline()
    pipeline.process_frame(render_pupil(), 0)
    pipeline.reset_tracking()
    row = pipeline.process_frame(image, 0.02)
    assert row == makeaface.FacePipeline().process_frame(image, 0.02)
    assert row["time"] == 0.02
