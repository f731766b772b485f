import pytest

from makeaface_lab.datasets.csv_io import read_csv, write_csv
from makeaface_lab.datasets.discovery import load_samples
from makeaface_lab.datasets.sample import get_column_values
from makeaface_lab.errors import DatasetError
from tests.support.lab import create_empty_files

CLEAN = (
    "file,subject,site,expression,task,ratings\n"
    "a/1.png,7,paris,happy,request,7;8.5\n"
    "a/2.png,8,nice,sad,imitate,\n"
)


def load_manifest_text(directory, text):
    create_empty_files(directory, "a/1.png", "a/2.png")
    (directory / "manifest.csv").write_bytes(text.encode())
    return load_samples(directory)


def summarize_sample(sample):
    quality = None if sample.quality is None else float(sample.quality.max())
    label = sample.intended_expression
    return (sample.source.name, sample.subject, label, sample.site, sample.task, quality)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Our study,,,,,\n,,,,,\n" + CLEAN + ",,,,,\n",
        CLEAN.replace(",", "\t").replace("a/", "a\\"),
        CLEAN.replace("7;8.5", '"7, 8.5"').replace(",7,", ",007,").replace(",8,", ",8.0,"),
        "sep=;\nFile Name;Participant;SITE;Emotion;Task;Rating 1;Rating 2\n"
        "a/1.png; 7 ;Paris;Happiness;On request;7;8,5\na/2.png;8;NICE;SAD;Imitation;N/A;\n",
    ],
)
def test_manifest_in_any_spreadsheet_dialect_gives_the_same_samples(tmp_path, text):
    assert list(map(summarize_sample, load_manifest_text(tmp_path, text))) == [
        ("1.png", "7", "happy", "paris", "request", 7.75),
        ("2.png", "8", "sad", "nice", "imitate", None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7;8.5", '"7,5"', "line 2.*one rating or two"),
        ("7;8.5", "7,8", "line 2.*more cells than columns"),
        ("7;8.5", "11", "line 2.*from 0 to 10"),
        ("sad", "not sad", "line 3.*'not sad'"),
        ("2.png", "3.png", "line 3.*no file 'a/3.png'"),
        ("2.png", "1.png", "line 3.*listed twice"),
        (",8,", ",,", "line 3.*no subject"),
        ("file", "picture", "no header line"),
        ("expression", "face", "no column 'expression'"),
        ("site", "label", "two columns"),
    ],
)
def test_manifest_with_invalid_content_raises_error_with_line(tmp_path, old, new, message):
    with pytest.raises(DatasetError, match=message):
        load_manifest_text(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("subject", ["Zoé", "€1"])
def test_manifest_in_any_encoding_gives_the_same_sample(tmp_path, encoding, subject):
    create_empty_files(tmp_path, "a.png")
    text = f"file;subject;expression\r\na.png;{subject};sad\r\n"
    (tmp_path / "manifest.csv").write_bytes(text.encode(encoding))
    assert [sample.subject for sample in load_samples(tmp_path)] == [subject]


def test_manifest_that_is_a_workbook_asks_for_csv(tmp_path):
    (tmp_path / "manifest.csv").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(DatasetError, match="CSV UTF-8"):
        load_samples(tmp_path)


def test_write_csv_with_formula_text_escapes_it_and_round_trips(tmp_path):
    write_csv(tmp_path / "a.csv", ["file", "subject"], [["=1+1", 'é,"x'], ["\t=2", ""]])
    assert "\n'\t=2" in (tmp_path / "a.csv").read_text()
    assert "\n'=1+1" in (tmp_path / "a.csv").read_text()
    assert read_csv(tmp_path / "a.csv", "file")[0].cells == {"file": "=1+1", "subject": 'é,"x'}


def load_table(directory, header, first, second):
    """Load two rows that share the columns file and expression."""
    lines = [f"file,expression,{header}", f"a/1.png,happy,{first}", f"a/2.png,sad,{second}"]
    return load_manifest_text(directory, "\n".join(lines))


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("rater,rating", "1,9", 9),
        ("Judge,quality", "2,9", 9),
        ("rater_id,rating", "1,9", 9),
        ("rater_no,judge1", "1,9", 9),
        ("rater1,rating1,rater2,rating2", "1,9,2,8", 8.5),
        ("judge1,judge2", "9,8", 8.5),
        ("rating_ann,rating_ben", "9,8", 8.5),
        ("ann_rating", "9", 9),
        ("rating_ann,rating_sd,rating_mean,rating count", "9,0,3,1", 9),
        ("mean_rating,rating_sd", "9,1", 9),
    ],
)
def test_manifest_with_rating_columns_averages_only_the_ratings(tmp_path, header, cells, expected):
    assert load_table(tmp_path, header, cells, cells)[0].quality.max() == expected


def test_manifest_with_one_row_per_rater_merges_votes_and_qualities(tmp_path):
    text = "file,expression,rater,rating\na/1.png,happy,1,9\na/1.png,happy,2,6\na/1.png,sad,3,3\n"
    (sample,) = load_manifest_text(tmp_path, text)
    assert sample.votes[1:3] == pytest.approx([2 / 3, 1 / 3])
    assert sample.quality[1:3] == pytest.approx([5, 1])
    assert sample.get_attribute("rater") == ""


@pytest.mark.parametrize("header", ["child_id", "ChildID", "Participant No.", "pupil", "subj.code"])
def test_manifest_with_subject_synonym_keeps_one_child_in_one_split(tmp_path, header):
    samples = load_table(tmp_path, header, "C1", "c1")
    assert {(sample.group_key, sample.split) for sample in samples} == {("c1", "train")}


@pytest.mark.parametrize("splits", [("train", "test"), ("test", "train"), ("Validation", "Test")])
def test_manifest_with_split_column_uses_it(tmp_path, splits):
    samples = load_table(tmp_path, "Split", *splits)
    assert [sample.split for sample in samples] == [split.lower() for split in splits]
    assert [sample.is_held_out for sample in samples] == [split != "train" for split in splits]


@pytest.mark.parametrize(
    ("header", "first", "second", "message"),
    [
        ("subject,split", "S1,train", "s1,test", "line 3.*splits train and test"),
        ("split", "train", "", "line 3.*train, validation or test"),
        ("school_code", "7", "7", "'school_code' could identify the subjects"),
        ("child_id,child_name", "1,a", "2,b", "'child_id', 'child_name' could each be"),
        ("rater", "1", "2", "'rater' could hold ratings or"),
        ("rating_happy", "1", "2", "'rating_happy' cannot be used"),
    ],
)
def test_manifest_with_ambiguous_column_names_it(tmp_path, header, first, second, message):
    with pytest.raises(DatasetError, match=message):
        load_table(tmp_path, header, first, second)


def test_manifest_with_other_columns_reports_them_and_keeps_their_values(tmp_path, capsys):
    samples = load_table(tmp_path, "subject,Age_Band,start,", "1,6-8,0,x", "2,9-11,0,")
    assert "'Age_Band', 'start', 'unnamed column 6'" in capsys.readouterr().err
    assert list(get_column_values(samples, "age band")) == ["6-8", "9-11"]


@pytest.mark.parametrize("label", ["contempt", "Bored", "happy + contempt", "confused", "mépris"])
def test_manifest_with_label_outside_the_seven_leaves_the_row_unlabeled(tmp_path, label):
    other, sad = load_manifest_text(tmp_path, CLEAN.replace("happy", label))
    assert (other.is_labeled, other.other_label) == (False, label.lower())
    assert sad.is_labeled


@pytest.mark.parametrize("label", ["hapy", "3", "H", "nuetral"])
def test_manifest_with_misspelled_or_coded_label_raises_error(tmp_path, label):
    with pytest.raises(DatasetError, match=f"line 2.*{label!r}"):
        load_manifest_text(tmp_path, CLEAN.replace("happy", label))


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("calm", "neutral"),
        ("triste", "sad"),
        ("cross", "angry"),
        ("frightened", "scared"),
        ("peur", "scared"),
        ("joie", "happy"),
        ("En colère", "angry"),
        ("fâché(e)", "angry"),
        ("de\u0301gou\u0302t", "disgusted"),
    ],
)
def test_manifest_with_a_word_of_the_kiosk_loads_its_expression(tmp_path, label, expected):
    sample, _ = load_manifest_text(tmp_path, CLEAN.replace("happy", label))
    assert sample.intended_expression == expected
