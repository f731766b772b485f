import re

from makeaface.locales import load_translator
from tools.render_teacher_screens import OUTPUT_DIRECTORY, build_screens

GUIDE = (OUTPUT_DIRECTORY.parents[1] / "teacher.md").read_text("utf-8")


def test_guide_shows_exactly_the_rendered_screens():
    names = set(build_screens())
    assert set(re.findall(r"images/teacher/(\w+)\.png", GUIDE)) == names
    assert {path.stem for path in OUTPUT_DIRECTORY.iterdir()} == names


def test_each_bold_label_in_the_guide_is_on_a_screen():
    labels = {label for path in re.findall(r"\*\*(.+?)\*\*", GUIDE) for label in path.split(" › ")}
    texts = {text.replace("’", "'") for text in load_translator("en").written.values()}
    assert len(labels) > 30
    assert labels - texts == set()
