from makeaface.domain.pupils import PICTURE_CODES
from makeaface.domain.store_commands import AddPupil
from makeaface_firmware.controls import Button
from tests.support.game import GameHarness


def test_skipped_code_is_not_offered_again_for_next_pupil():
    game = GameHarness(7).open_menu("page.add", "menu.skip_code", "menu.add_this")
    game.select_entries("menu.add_another", "menu.add_this")
    assert game.effects == [AddPupil(PICTURE_CODES[8]), AddPupil(PICTURE_CODES[9])]


def test_code_picked_from_grid_is_added():
    game = GameHarness().open_menu("page.add", "page.picture_codes")
    game.press_buttons(Button.IMITATE, Button.OK, Button.OK)
    assert game.effects == [AddPupil(PICTURE_CODES[-1])]


def test_freed_code_shows_reminder():
    game = GameHarness().load_classroom(freed_codes=frozenset(PICTURE_CODES[1:2]))
    assert game.open_menu("page.add").scene.get_message(game.state).key == "menu.write_name"
    game.select_entries("menu.skip_code")
    assert game.scene.get_message(game.state).key == "menu.freed_code"


def test_pupil_is_reported_as_added_only_once_stored():
    game = GameHarness().open_menu("page.add", "menu.add_this")
    assert game.scene.get_title(game.state).key == "page.added"
    assert game.load_classroom(pupils=()).scene.get_message(game.state).key == "menu.not_added_yet"


def test_no_pupil_is_added_without_free_code():
    game = GameHarness(len(PICTURE_CODES)).open_menu("page.add").press_buttons(Button.OK)
    assert not game.effects
