import pytest

from makeaface_lab.errors import DatasetError
from makeaface_lab.recording.timeline import Span, find_recordings
from makeaface_models.expressions import Expression

RELEASED_TIMELINE = (
    "subject,site,start,end,prompt,task,stimulus\n"
    "7,paris,1.5,4,happy,request,\n"
    "7,paris,5,8,sad,imitate,mia\n"
)


def load_timeline_text(directory, text, name="timeline.csv"):
    (directory / "video.mkv").touch()
    (directory / name).write_text(text)
    return find_recordings([directory])[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("timeline.csv", RELEASED_TIMELINE),
        ("Timeline.CSV", RELEASED_TIMELINE.replace(",", ";").replace(".", ",")),
        ("timeline.csv", RELEASED_TIMELINE.replace("prompt", "Expression").replace("7,", "007,")),
        (
            "timeline.csv",
            RELEASED_TIMELINE.replace("imitate", "Imitation").replace("7,paris,5", ",,5"),
        ),
    ],
)
def test_timeline_in_any_spelling_gives_the_same_recording(tmp_path, name, text):
    recording = load_timeline_text(tmp_path, text, name)
    assert (recording.subject, recording.site) == ("7", "paris")
    assert recording.spans == [
        Span(Expression.HAPPY, "request", "", 1.5, 4),
        Span(Expression.SAD, "imitate", "mia", 5, 8),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("prompt", "face", "no column 'prompt'"),
        ("7,paris,5", "8,paris,5", "line 3.*subject is '8'"),
        (",5,8", ",3,8", "line 3.*before another row's end"),
        ("sad", "sad and angry", "line 3.*one expression"),
    ],
)
def test_timeline_with_invalid_content_raises_error(tmp_path, old, new, message):
    with pytest.raises(DatasetError, match=message):
        load_timeline_text(tmp_path, RELEASED_TIMELINE.replace(old, new))


def test_timeline_with_other_column_and_prompt_reports_both(tmp_path, capsys):
    text = RELEASED_TIMELINE.replace("stimulus", "Notes").replace("sad", "contempt")
    assert load_timeline_text(tmp_path, text).spans[1].target is None
    stderr = capsys.readouterr().err
    assert "'Notes'" in stderr
    assert "'contempt' is left out" in stderr
