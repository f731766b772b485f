import pytest

from makeaface.domain.faults import Component
from makeaface.errors import FaultCause, get_fault_cause
from makeaface.game.events import FaultRaised
from makeaface.game.menu.navigation import get_entries
from makeaface.game.state import MenuScene
from makeaface.locales import LANGUAGES, load_translator
from makeaface.ui.canvas import Canvas
from makeaface.ui.menu_text import format_text
from makeaface.ui.renderer import compose_screen
from makeaface.ui.text import draw_text
from makeaface_firmware.controls import Button
from makeaface_firmware.errors import CameraMissingError, DeviceError
from tests.support.game import GameHarness
from tests.support.menu import PUPIL_PAGE, create_busy_game, load_progress, walk_menu


def get_commands(game, language="en"):
    return compose_screen(Canvas((800, 480), load_translator(language)), game.state, game.now, None)


def get_texts(game, language="en"):
    commands = get_commands(game, language)
    return [command.args[0] for command in commands if command.draw_function is draw_text]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_entry_leads_to_fully_translated_page(language):
    translator = load_translator(language)
    for path, game in walk_menu(create_busy_game(3)):
        if isinstance(game.scene, MenuScene):
            assert all(get_texts(game, language)), path
            for entry in get_entries(game.state, game.scene):
                assert format_text(translator, entry.description or entry.label), path


def test_long_list_scrolls_to_keep_selection_visible():
    game = GameHarness().open_menu("page.settings", "page.activity_settings", "page.stories")
    english = load_translator("en")
    for entry in get_entries(game.state, game.scene):
        texts = get_texts(game)
        assert {format_text(english, text) for text in (entry.label, entry.description)} <= {*texts}
        assert not {"Swing", "Thunder"} <= {*texts}
        game.press_buttons(Button.NEXT)


def test_progress_page_shows_dates_scores_help_and_overrules():
    game = load_progress(create_busy_game().open_menu(*PUPIL_PAGE, "page.progress"))
    expected = {"calm", "29 Sep", "30 Sep?", "3.4", "6 of 10", "symbol", "+2 -1", "pass mark"}
    assert expected <= set(get_texts(game))
    assert {"29 sept.", "3,4"} <= set(get_texts(game, "fr"))
    assert "happy" in get_texts(game.press_buttons(Button.NEXT))


def test_assessment_page_shows_first_and_latest():
    game = load_progress(create_busy_game().open_menu(*PUPIL_PAGE, "page.assessments"))
    expected = {"First: 29 September 2027", "Latest: 14 March 2028", "2.7", "6.7"}
    assert expected <= set(get_texts(game))


def test_pupil_grid_marks_each_pupil_who_played_this_week():
    game = create_busy_game(12).open_menu("page.pupils")
    marked_count = sum("ok" in command.args for command in get_commands(game))
    game.load_classroom(played_this_week=frozenset())
    assert marked_count - sum("ok" in command.args for command in get_commands(game)) == 4


def test_expiry_warning_heads_menu_and_gives_dates():
    assert "An assessment expires soon" not in get_texts(GameHarness(2).open_menu())
    texts = get_texts(create_busy_game().open_menu().press_buttons(Button.OK))
    assert {"Blue fox", "Red cat", "29 September 2027"} <= set(texts)


def test_fault_screen_translates_detail():
    event = FaultRaised(Component.CAMERA, "Camera not found", get_fault_cause(CameraMissingError()))
    texts = get_texts(GameHarness().send_event(event), "fr")
    assert load_translator("fr")("fault_cause.camera_missing") in texts
    assert not any("Camera" in text for text in texts)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_fault_cause_has_its_own_text(language):
    texts = {load_translator(language).written[f"fault_cause.{cause}"] for cause in FaultCause}
    assert len(texts) == len(FaultCause)


def test_each_camera_error_has_its_own_cause():
    error_types = [kind for kind in DeviceError.__subclasses__() if "Camera" in kind.__name__]
    expected_causes = [cause for cause in FaultCause if cause.startswith("camera")]
    assert [get_fault_cause(kind()) for kind in error_types] == expected_causes
