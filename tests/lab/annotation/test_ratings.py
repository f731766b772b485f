import zlib
from pathlib import Path

import pytest

from makeaface_lab.datasets.discovery import get_dataset_directory, list_study_samples, load_samples
from makeaface_lab.datasets.rating_files import (
    get_writable_ratings_path,
    read_ratings,
    select_files_to_rate,
    write_ratings,
)
from makeaface_lab.datasets.ratings import Rating, get_majority_label
from makeaface_lab.errors import DatasetError
from makeaface_models.expressions import Expression
from tests.support.lab import create_empty_files

HAPPY = Expression.HAPPY
SAD = Expression.SAD


def test_majority_label_requires_more_than_half_of_the_raters():
    assert get_majority_label([Rating(HAPPY), Rating(SAD)]) is None
    assert get_majority_label([Rating(HAPPY), Rating(None), Rating(HAPPY)]) == HAPPY


def test_load_samples_with_ratings_replaces_the_labels(tmp_path):
    create_empty_files(tmp_path, "happy/1.png", "sad/2.png")
    first = tmp_path / "happy/1.png"
    write_ratings(
        tmp_path / "ratings/ann.csv", {first: Rating(SAD, 8), tmp_path / "sad/2.png": Rating(None)}
    )
    write_ratings(tmp_path / "ratings/ben.csv", {first: Rating(Expression.ANGRY, 4)})
    rated, undecided = load_samples(tmp_path)
    assert list(rated.votes[:4]) == [0, 0, 0.5, 0.5]
    assert list(rated.quality[:4]) == [0, 0, 4, 2]
    assert rated.intended_expression == HAPPY
    assert not undecided.is_labeled


@pytest.mark.parametrize(
    ("working_directory", "argument"),
    [
        (".", "study/frames"),
        ("study/frames", "."),
        ("study/frames/happy", ".."),
        ("study", "frames"),
    ],
)
def test_select_files_to_rate_with_any_path_spelling_selects_the_same_files(
    tmp_path, monkeypatch, working_directory, argument
):
    names = [f"happy/{index}.png" for index in range(60)]
    create_empty_files(tmp_path / "study/frames", *names)
    monkeypatch.chdir(tmp_path / working_directory)
    paths = [sample.source for sample in list_study_samples(Path(argument))]
    selected = select_files_to_rate(get_dataset_directory(Path(argument)), paths, limit=10)
    expected = sorted(names, key=lambda name: zlib.crc32(f"/{name}".encode()))[:10]
    assert [f"happy/{path.name}" for path in selected] == expected


CLEAN = "file,label,quality\nphotos/p1.jpg,sad,8\nphotos/p2.jpg,undecided,0\n"


def write_ratings_text(directory, text, name="ann.csv"):
    create_empty_files(directory, "photos/p1.jpg", "photos/p2.jpg", f"ratings/{name}")
    (directory / "ratings" / name).write_text(text)
    return directory


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ann.csv", CLEAN.replace("label", "expression")),
        ("Ann.CSV", CLEAN),
        ("ann.tsv", CLEAN.replace(",", "\t")),
        ("ann.csv", CLEAN.replace("/", "\\")),
        ("ann.csv", CLEAN.replace("photos", "./photos")),
        ("ann.csv", CLEAN.replace("photos", "{root}/photos")),
        ("ann.csv", CLEAN.replace("file,label,quality", "File Name,Emotion,Rating")),
        ("ann.csv", CLEAN + "photos/p1.jpg,sad,8\nphotos/p1.jpg,,\n"),
        (
            "all.csv",
            "file,label,quality,rater\nphotos/p1.jpg,sad,8,Ann\nphotos/p2.jpg,undecided,0,ann",
        ),
    ],
)
def test_read_ratings_in_any_spelling_gives_the_same_ratings(tmp_path, capsys, name, text):
    write_ratings_text(tmp_path, text.format(root=tmp_path), name)
    expected = {
        tmp_path / "photos/p1.jpg": Rating(SAD, 8),
        tmp_path / "photos/p2.jpg": Rating(None, 0),
    }
    assert read_ratings(tmp_path) == {"ann": expected}
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("label", "face", "no column 'label'.*'face'"),
        ("photos/", "", "line 2.*no file 'p1.jpg'"),
        ("sad", "", "line 2.*no label"),
        ("sad", "sad+angry", "line 2.*one expression"),
        ("p2", "p1", "line 3.*twice"),
    ],
)
def test_read_ratings_with_invalid_content_raises_error(tmp_path, old, new, message):
    with pytest.raises(DatasetError, match=message):
        read_ratings(write_ratings_text(tmp_path, CLEAN.replace(old, new)))


def test_read_ratings_reports_unused_columns_missing_files_and_other_formats(tmp_path, capsys):
    text = "file,label,My Notes\nphotos/p1.jpg,sad,blurred\nphotos/deleted.jpg,sad,\n"
    create_empty_files(tmp_path, "ratings/ben.xlsx")
    read_ratings(write_ratings_text(tmp_path, text))
    stderr = capsys.readouterr().err
    assert all(name in stderr for name in ("'My Notes'", "deleted.jpg", "ben.xlsx"))
    with pytest.raises(DatasetError, match="would be lost"):
        get_writable_ratings_path(tmp_path, "ann")


def test_write_ratings_to_existing_file_keeps_its_name_and_other_labels(tmp_path):
    write_ratings_text(tmp_path, CLEAN.replace("sad", "contempt"), "Ann.CSV")
    write_ratings(get_writable_ratings_path(tmp_path, "ann"), read_ratings(tmp_path)["ann"])
    (path,) = (tmp_path / "ratings").iterdir()
    assert (path.name, path.read_text()) == ("Ann.CSV", CLEAN.replace("sad", "contempt"))


def test_load_samples_rated_only_as_contempt_leaves_the_file_out(tmp_path, capsys):
    rated, _ = load_samples(write_ratings_text(tmp_path, CLEAN.replace("sad", "Contempt")))
    assert (rated.is_labeled, rated.other_label) == (False, "contempt")
    assert "1 contempt" in capsys.readouterr().err
