"""The staff menu's first page."""

from collections.abc import Iterator
from dataclasses import dataclass

from makeaface.game.menu.activity_pages import ActivitiesPage
from makeaface.game.menu.add_pupil_pages import AddPupilPage
from makeaface.game.menu.drive_pages import DrivePage
from makeaface.game.menu.kiosk_pages import KioskPage
from makeaface.game.menu.last_round_pages import LastRoundPage
from makeaface.game.menu.notice_pages import ExpiryListPage, RecoveryPage
from makeaface.game.menu.pupil_pages import PupilListPage
from makeaface.game.menu.settings_pages import SettingsPage
from makeaface.game.pages.staff_code_pages import ChooseStaffCodePage, lock_kiosk
from makeaface.game.state import GameState, IdleScene, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text

_LOCK_ENTRY = MenuEntry(Text("staff_code.lock"), IdleScene(), icon_name="lock")


@dataclass(frozen=True, kw_only=True)
class MainPage(MenuScene):
    title_key = "page.main"

    def get_message(self, state: GameState) -> Text | None:
        return Text("removal.unerased_backup") if state.classroom.unerased_backups else None

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if state.classroom.is_store_recovered:
            yield MenuEntry(Text("recovery.title"), RecoveryPage(parent=self), icon_name="wrench")
        if state.classroom.expiring_assessments:
            yield MenuEntry(Text("expiry.entry"), ExpiryListPage(parent=self), icon_name="calendar")
        pupil = state.selected_pupil
        pupil_index = state.classroom.pupils.index(pupil) if pupil else 0
        for name, page, icon_name in (
            ("activities", ActivitiesPage(parent=self), "star"),
            ("last_round", LastRoundPage(parent=self), "undo"),
            ("pupils", PupilListPage(parent=self, selected_index=pupil_index), "chart"),
            ("add", AddPupilPage(parent=self), "add"),
            ("settings", SettingsPage(parent=self), "sliders"),
        ):
            yield MenuEntry(Text(f"page.{name}"), page, icon_name=icon_name)
        yield MenuEntry(Text("drive.title"), DrivePage(parent=self), icon_name="down")
        yield MenuEntry(Text("page.kiosk"), KioskPage(parent=self), icon_name="wrench")
        if state.classroom.preferences.staff_code_hash:
            yield _LOCK_ENTRY
        else:
            code_page = ChooseStaffCodePage(parent=self, next_scene=self)
            yield MenuEntry(Text("page.choose_staff_code"), code_page, icon_name="lock")

    def activate_entry(self, state: GameState, entry: MenuEntry) -> SceneTransition:
        return super().activate_entry(lock_kiosk(state) if entry is _LOCK_ENTRY else state, entry)
