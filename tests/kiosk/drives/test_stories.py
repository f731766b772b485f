import csv
import io
import os
import unicodedata
import wave
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from makeaface.domain.drives import DriveFailure, DriveTask
from makeaface.drive_jobs import story_import
from makeaface.stories.library import get_voice_directory, load_stories
from makeaface.stories.spreadsheet import read_story_rows
from tests.support.drives import (
    HEADER,
    DriveHarness,
    encode_image,
    encode_ods,
    encode_recording,
    encode_xlsx,
)

IMAGE = encode_image()
SENTENCE = "Léa’s œuf, at 5 €, is “cracked”."
ROWS = [
    ["Our stories"],
    [""],
    ["Notes", "Photo", "Phrase", "Visage(s)"],
    ["", 12, SENTENCE, "Fâché(e) ou triste"],
]
FRENCH_CSV = "".join(";".join(map(str, row)) + "\r\n" for row in ROWS)


def list_problems(result):
    return [(p.kind, p.file_name, p.row_number, p.value) for p in result.problems]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", FRENCH_CSV.encode("cp1252")),
        ("a.CSV", FRENCH_CSV.encode("utf-8-sig")),
        ("a.csv", unicodedata.normalize("NFD", FRENCH_CSV).replace("\r\n", "\r")),
        ("a.txt", FRENCH_CSV.replace(";", "\t").encode("utf-16")),
        (
            "a.csv",
            f'STORY,Face 1,Face 2,Story photo\n"{SENTENCE} 🥚",Angry,sadness,C:\\12.HEIC\n,,,\n',
        ),
        ("a.xlsx", encode_xlsx(ROWS)),
        ("a.ods", encode_ods(ROWS)),
    ],
    ids=["cp1252", "bom", "nfd", "utf-16", "english", "xlsx", "ods"],
)
def test_spreadsheets_as_teachers_save_them(drive, name, content):
    result = drive.import_files({name: content, "Photos/12.JPG": IMAGE, f"._{name}": "metadata"})
    assert (result.problems, drive.list_stories()) == ((), [(SENTENCE, "angry sad")])


@settings(max_examples=40)
@given(
    st.text('abéÈçœ’«»€,;"=<{}| ', min_size=1, max_size=30).map(lambda text: f"A{text}."),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_sentence_survives_any_delimiter_and_encoding(tmp_path_factory, text, delimiter, encoding):
    path = tmp_path_factory.getbasetemp() / "property.csv"
    with path.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([HEADER.split(",")[:3], [text, "a", "b"]])
    assert [row.sentence for row in read_story_rows(path)] == [" ".join(text.split())]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_saving_adds_example_that_imports_once_filled_in(drive, pupils, language):
    drive = DriveHarness(drive.data_directory, drive.root, language)
    drive.run_task(DriveTask.SAVE_CSV)
    assert drive.run_task(DriveTask.IMPORT_STORIES).failure == DriveFailure.NO_STORIES
    directory = drive.root / drive.run_task(DriveTask.SAVE_EXAMPLE).saved_path
    (example_path,) = directory.iterdir()
    with example_path.open("a") as stream:
        stream.write({"en": ",", "fr": ";"}[language].join(["Hello.", "calme", "a"]))
    (directory / "a.jpg").write_bytes(IMAGE)
    drive.run_task(DriveTask.SAVE_CSV)
    drive.run_task(DriveTask.IMPORT_STORIES)
    assert drive.list_stories() == [("Hello.", "neutral")]


def test_only_latest_format_of_spreadsheet_is_read(drive):
    drive.write_files({"a.csv": f"{HEADER}Old.,sad,12", "12.jpg": IMAGE})
    os.utime(drive.stories_directory / "a.csv", (1e9, 1e9))
    drive.import_files({"a.xlsx": encode_xlsx(ROWS)})
    assert drive.list_stories() == [(SENTENCE, "angry sad")]


def test_each_faulty_row_and_file_is_named_and_rest_is_imported(drive, monkeypatch):
    monkeypatch.setattr(story_import, "MAX_FILE_MEGABYTES", 1)
    rows_and_problems = {
        "a.,sad,a": ("duplicate_sentence", "s.csv", ""),
        ",sad,a": ("no_sentence", "s.csv", ""),
        "x" * 201 + ",sad,a": ("sentence_too_long", "s.csv", "200"),
        "B.,,a": ("no_expression", "s.csv", ""),
        "C.,not sad,a": ("unknown_expression", "s.csv", "not"),
        "D.,sad": ("no_image", "s.csv", ""),
        "E.,sad,../b.jpg": ("missing_file", "s.csv", "../b.jpg"),
        "F.,sad,two": ("ambiguous_file", "s.csv", "two"),
        "G.,sad,bad": ("invalid_image", "bad.jpg", ""),
        "H.,sad,huge": ("file_too_large", "huge.jpg", "1"),
        "I.,sad,a,bad": ("invalid_recording", "bad.mp3", ""),
        "J.,sad,a,long": ("recording_too_long", "long.wav", "30"),
        "K, L, M.,sad,a": ("extra_cells", "s.csv", ""),
    }
    result = drive.import_files(
        dict.fromkeys(("a.jpg", "../b.jpg", "two.jpg", "two.png"), IMAGE)
        | dict.fromkeys(("bad.jpg", "bad.mp3", "bad.xlsx", "notes.csv"), "text")
        | {
            "s.csv": HEADER + "\n".join(["A.,happy,a", *rows_and_problems]),
            "tall.xlsx": encode_xlsx([[1] * 1100, *[[1]] * 1000]),
            "twice.csv": "Sentence,Faces,Picture,Photo",
            "huge.jpg": bytes(10**6 + 1),
            "long.wav": encode_recording(31, "wav", "pcm_s16le"),
        }
    )
    assert list_problems(result) == [
        ("invalid_spreadsheet", "bad.xlsx", None, ""),
        ("no_header", "notes.csv", None, ""),
        ("too_many_cells", "tall.xlsx", None, ""),
        ("duplicate_column", "twice.csv", None, "Photo"),
        *(
            (kind, name, number, value)
            for number, (kind, name, value) in enumerate(rows_and_problems.values(), 3)
        ),
    ]
    assert drive.list_stories() == [("A.", "happy")]


def test_story_limit_is_reported_once(drive, monkeypatch):
    monkeypatch.setattr(story_import, "MAX_STORY_COUNT", 1)
    result = drive.import_files({"s.csv": f"{HEADER}A,sad,a\nB,sad,a\nC,sad,a", "a.jpg": IMAGE})
    assert list_problems(result) == [("too_many_stories", "s.csv", 3, "1")]
    assert drive.list_stories() == [("A", "sad")]


def test_phone_photograph_is_upright_small_and_without_metadata(drive):
    photograph = PIL.Image.new("RGB", (2400, 1800), "white")
    photograph.paste("black", (0, 0, 1200, 1800))
    exif = PIL.Image.Exif()
    exif.update({0x0112: 6, 0x010F: "Phone of Mrs Smith"})  # Rotate clockwise; the make.
    output = io.BytesIO()
    photograph.save(output, "JPEG", exif=exif)
    drive.import_files({"s.csv": f"{HEADER}A,sad,a", "a.jpg": output.getvalue()})
    image_path = load_stories(drive.data_directory)[0].custom_content.image_path
    with PIL.Image.open(image_path) as image:
        assert (image.size, image.getpixel((400, 50))) == ((450, 600), (0, 0, 0))
    assert b"Smith" not in image_path.read_bytes()


def test_phone_recording_becomes_wav_with_same_pitch(drive):
    drive.import_files(
        {"s.csv": f"{HEADER}A,sad,a,a", "a.jpg": IMAGE, "a.m4a": encode_recording(seconds=1)}
    )
    content = load_stories(drive.data_directory)[0].custom_content
    with wave.open(str(content.recording_path)) as reader:
        samples = np.frombuffer(reader.readframes(reader.getframerate()), np.int16)
    assert np.abs(np.fft.rfft(samples)).argmax() == 440
    assert content.recording_seconds == pytest.approx(1, abs=0.15)


def test_heic_photograph_is_imported(drive):
    content = (Path(__file__).parents[1] / "batch/files/drawn_smile.heic").read_bytes()
    result = drive.import_files({"s.csv": f"{HEADER}A,happy,img_1", "IMG_1.HEIC": content})
    assert (result.story_count, result.problems) == (1, ())


def test_import_updates_reworded_story_and_keeps_other_drives_stories(drive):
    drive.write_files({"a.jpg": IMAGE, "b.jpg": encode_image("red")})
    drive.import_files({"s.csv": f"{HEADER}Helo.,sad,a\nOther.,sad,b"})
    drive.import_files({"s.csv": f"{HEADER}Hello.,sad,a\nAgain.,sad,a"})
    drive.import_files({"s.csv": f"{HEADER}Hello.,happy,a\nAgain.,sad,a"})
    assert drive.list_stories() == [("Other.", "sad"), ("Hello.", "happy"), ("Again.", "sad")]


def test_removal_deletes_only_that_storys_files(drive):
    drive.write_files({"a.jpg": IMAGE, "b.jpg": encode_image("red"), "a.m4a": encode_recording()})
    drive.import_files({"s.csv": f"{HEADER}Private.,sad,a,a\nB.,sad,b"})
    removed_story, kept_story = load_stories(drive.data_directory)
    drive.run_task(DriveTask.REMOVE_STORIES, story_ids=(removed_story.id,))
    assert load_stories(drive.data_directory) == (kept_story,)
    assert len(list((drive.data_directory / "stories").iterdir())) == 2


def test_prompts_are_imported_by_name_and_removed(drive):
    names = ("Ask Happy.m4a", "fr/ask.sad.m4a", "hello.m4a")
    result = drive.import_files({f"../voice/{name}": encode_recording() for name in names})
    assert list_problems(result) == [("unknown_prompt", "hello.m4a", None, "")]
    directory = get_voice_directory(drive.data_directory)
    expected_paths = {directory / "en/ask.happy.wav", directory / "fr/ask.sad.wav"}
    assert (result.recording_count, set(directory.glob("*/*"))) == (2, expected_paths)
    drive.run_task(DriveTask.REMOVE_VOICE)
    assert list(directory.glob("*/*")) == []
