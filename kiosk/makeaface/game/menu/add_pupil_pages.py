"""The pages that add a pupil under a picture code of the teacher's choice."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.pupils import Pupil
from makeaface.domain.store_commands import AddPupil
from makeaface.game.pages.pupil_grid import PupilGridPage
from makeaface.game.state import GameState, MenuEntry, MenuScene
from makeaface.game.text import Text


@dataclass(frozen=True, kw_only=True)
class AddPupilPage(MenuScene):
    title_key = "page.add"
    preferred_code: str | None = None

    def get_picture_code(self, state: GameState) -> str | None:
        """Return the code on offer, or None if none is free."""
        free_codes = state.classroom.free_codes
        if self.preferred_code in free_codes:
            return self.preferred_code
        return next(iter(free_codes), None)

    def get_message(self, state: GameState) -> Text:
        picture_code = self.get_picture_code(state)
        if picture_code in state.classroom.freed_codes:
            return Text("menu.freed_code")
        return Text("menu.write_name" if picture_code else "menu.no_codes")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if not (picture_code := self.get_picture_code(state)):
            return
        free_codes = state.classroom.free_codes
        index = free_codes.index(picture_code)
        next_page = replace(self, preferred_code=free_codes[(index + 1) % len(free_codes)])
        added_page = PupilAddedPage(
            parent=self.parent, picture_code=picture_code, next_page=next_page
        )
        yield MenuEntry(
            Text("menu.add_this"), added_page, (AddPupil(picture_code),), icon_name="add"
        )
        if len(free_codes) > 1:
            yield MenuEntry(Text("menu.skip_code"), next_page, icon_name="next")
            code_page = PictureCodePage(parent=self, selected_index=index)
            yield MenuEntry(Text("page.picture_codes"), code_page, icon_name="list")


@dataclass(frozen=True, kw_only=True)
class PictureCodePage(PupilGridPage):
    title_key = "page.picture_codes"
    parent: AddPupilPage

    def get_message(self, state: GameState) -> Text | None:
        return None if state.classroom.free_codes else Text("menu.no_codes")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for picture_code in state.classroom.free_codes:
            page = replace(self.parent, preferred_code=picture_code, selected_index=0)
            yield MenuEntry(Text("screen.guest"), page, pupil=Pupil("", picture_code))


@dataclass(frozen=True, kw_only=True)
class PupilAddedPage(MenuScene):
    picture_code: str
    next_page: AddPupilPage  # Continues after `picture_code`, so skipped codes stay skipped.

    def get_title(self, state: GameState) -> Text:
        return Text("page.added" if self._is_stored(state) else "page.add")

    def get_message(self, state: GameState) -> Text:
        return Text("menu.write_name" if self._is_stored(state) else "menu.not_added_yet")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text("menu.done"), self.parent, icon_name="ok")
        yield MenuEntry(Text("menu.add_another"), self.next_page, icon_name="add")

    def _is_stored(self, state: GameState) -> bool:
        return any(pupil.code == self.picture_code for pupil in state.classroom.pupils)
