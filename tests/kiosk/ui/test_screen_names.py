from typing import get_args

from makeaface.game.phases import Phase
from makeaface.game.state import MenuScene, RoundScene, Scene
from makeaface.ui.screen_names import get_screen_name
from tests.support.gallery import build_gallery

# Gallery entry -> the name in the files of `demo --screenshots`.
EXPECTED_NAMES = {
    "idle": "rest",
    "fault_camera": "fault",
    "selection": "choosing",
    "intro": "schedule",
    "framing": "framing",
    "baseline": "resting",
    "story": "telling",
    "request": "trying",
    "result": "result",
    "movement": "hinting",
    "relax": "relaxing",
    "warmup": "warmup",
    "closing": "closing",
    "question": "question",
    "choice": "activities",
    "avatars": "avatars",
    "stickers": "stickers",
    "mirror": "mirroring",
    "paused": "break",
    "summary": "finished",
    "menu_main": "menu",
}


def test_get_screen_name_each_screen_returns_stable_name():
    gallery = build_gallery()
    assert {key: get_screen_name(gallery[key].state) for key in EXPECTED_NAMES} == EXPECTED_NAMES
    assert {get_screen_name(game.state) for game in gallery.values()} == {*EXPECTED_NAMES.values()}


def test_gallery_covers_all_scenes_and_phases():
    expected_types = {*get_args(Scene), *get_args(Phase)} - {RoundScene, MenuScene}
    assert {type(game.phase) for game in build_gallery().values()} >= expected_types
