"""The pages that concern the kiosk itself rather than a pupil or a round."""

from collections.abc import Iterator
from dataclasses import dataclass

from makeaface.domain.store_commands import UpdatePreferences
from makeaface.game.menu.removal_pages import NewYearPage
from makeaface.game.pages.date_page import create_date_page
from makeaface.game.pages.staff_code_pages import ChooseStaffCodePage
from makeaface.game.setup.first_pages import SetupLanguagePage
from makeaface.game.state import GameState, MenuEntry, MenuScene
from makeaface.game.text import Text
from makeaface.locales import LANGUAGES


@dataclass(frozen=True, kw_only=True)
class KioskPage(MenuScene):
    title_key = "page.kiosk"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(
            Text("page.date"), create_date_page(state, parent=self), icon_name="calendar"
        )
        yield MenuEntry(Text("page.language"), LanguagePage(parent=self), icon_name="request")
        yield MenuEntry(
            Text("page.new_year"),
            NewYearPage(parent=self),
            icon_name="star",
            requires_staff_code=True,
        )
        yield MenuEntry(Text("setup.title"), SetupLanguagePage(parent=self), icon_name="wrench")
        has_code = state.classroom.preferences.staff_code_hash is not None
        yield MenuEntry(
            Text("staff_code.change" if has_code else "page.choose_staff_code"),
            ChooseStaffCodePage(parent=self, next_scene=self),
            icon_name="lock",
            requires_staff_code=has_code,  # Otherwise a new code would allow an erasure.
        )


@dataclass(frozen=True, kw_only=True)
class LanguagePage(MenuScene):
    """Each language is listed under its own name, so that anyone can switch back."""

    title_key = "page.language"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for language in LANGUAGES:
            effect = UpdatePreferences({"language": language})
            yield MenuEntry(Text(f"language.{language}"), self.parent, (effect,))
