"""The pages on which staff enter or choose the staff code, which switches on staff mode."""

import math
from dataclasses import dataclass, replace
from random import Random

from makeaface.domain.records import generate_id
from makeaface.domain.store_commands import UpdatePreferences
from makeaface.game.effects import Effects
from makeaface.game.events import ButtonPressed, Event
from makeaface.game.pages.date_page import DatePage
from makeaface.game.staff_access import (
    STAFF_CODE_LENGTH,
    STAFF_MODE_SECONDS,
    StaffAccess,
    get_lockout_seconds,
    hash_staff_code,
    verify_staff_code,
)
from makeaface.game.state import GameState, MenuScene, Scene, SceneTransition
from makeaface.game.text import Text
from makeaface_firmware.controls import Button


@dataclass(frozen=True, kw_only=True)
class StaffCodePage(MenuScene):
    """Base class: collects presses of every button but Break, which leaves the menu."""

    requires_staff_mode = False
    next_scene: Scene  # Opened on success.
    effects: Effects = ()  # Emitted on success.
    buttons: tuple[Button, ...] = ()

    def get_button_labels(self, state: GameState) -> dict[Button, str]:
        return dict.fromkeys(Button, "code") | {Button.BREAK: "leave"}

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        if not isinstance(event, ButtonPressed) or event.button == Button.BREAK:
            return None
        page = replace(self, buttons=(*self.buttons, event.button))
        if len(page.buttons) < STAFF_CODE_LENGTH:
            return SceneTransition(replace(state, scene=page))
        return page.submit_code(state, now)

    def submit_code(self, state: GameState, now: float) -> SceneTransition:
        raise NotImplementedError

    def unlock_kiosk(self, state: GameState, now: float, **changes: object) -> SceneTransition:
        """Switch on staff mode. `changes` are fields of KioskPreferences."""
        effect = UpdatePreferences({"staff_code_failure_count": 0, **changes})
        access = StaffAccess(unlock_end_time=now + STAFF_MODE_SECONDS)
        state = replace(state, scene=self.next_scene, staff_access=access)
        return SceneTransition(state, (effect, *self.effects))


@dataclass(frozen=True, kw_only=True)
class EnterStaffCodePage(StaffCodePage):
    title_key = "page.staff_code"
    has_failed: bool = False

    def get_message(self, state: GameState) -> Text:
        if self.has_failed:
            return Text("staff_code.retry")
        is_for_date = isinstance(self.next_scene, DatePage)
        return Text("staff_code.enter_for_date" if is_for_date else "staff_code.enter")

    def submit_code(self, state: GameState, now: float) -> SceneTransition:
        code_hash = state.classroom.preferences.staff_code_hash
        if code_hash is None:  # An administrator has reset it meanwhile.
            return SceneTransition(
                request_staff_code(state, self.next_scene, now, parent=self.parent)
            )
        if verify_staff_code(self.buttons, code_hash):
            return self.unlock_kiosk(state, now)
        if _is_too_simple(self.buttons):  # No guess: a child who taps one button locks nobody out.
            return SceneTransition(replace(state, scene=replace(self, buttons=(), has_failed=True)))
        failure_count = _get_failure_count(state) + 1
        access = replace(state.staff_access, failure_count=failure_count, lockout_end_time=None)
        state = replace(state, staff_access=access)
        state = request_staff_code(state, self.next_scene, now, parent=self.parent)
        if isinstance(state.scene, EnterStaffCodePage):
            state = replace(state, scene=replace(state.scene, has_failed=True))
        return SceneTransition(
            state, (UpdatePreferences({"staff_code_failure_count": failure_count}),)
        )


@dataclass(frozen=True, kw_only=True)
class ChooseStaffCodePage(StaffCodePage):
    """Asks for a new code twice."""

    title_key = "page.choose_staff_code"
    requires_staff_mode = True
    timeout_seconds = 300  # Long enough to agree on a code with a colleague.
    message_key: str = "staff_code.choose"
    first_buttons: tuple[Button, ...] = ()

    def get_message(self, state: GameState) -> Text:
        return Text(self.message_key)

    def submit_code(self, state: GameState, now: float) -> SceneTransition:
        if self.buttons == self.first_buttons:
            salt = generate_id(Random(f"{state.session_seed} {now}"))
            code_hash = hash_staff_code(self.buttons, salt)
            return self.unlock_kiosk(state, now, staff_code_hash=code_hash)
        page = replace(self, buttons=(), first_buttons=())
        if self.first_buttons:
            page = replace(page, message_key="staff_code.mismatch")
        elif _is_too_simple(self.buttons):
            page = replace(page, message_key="staff_code.too_simple")
        else:
            page = replace(page, message_key="staff_code.repeat", first_buttons=self.buttons)
        return SceneTransition(replace(state, scene=page))


@dataclass(frozen=True, kw_only=True)
class StaffCodeLockoutPage(MenuScene):
    title_key = "page.staff_code"
    requires_staff_mode = False
    minute_count: int

    def get_message(self, state: GameState) -> Text:
        return Text("staff_code.locked", minutes=self.minute_count)


@dataclass(frozen=True, kw_only=True)
class StaffCodeUnreadablePage(MenuScene):
    title_key = "page.staff_code"
    requires_staff_mode = False

    def get_message(self, state: GameState) -> Text:
        return Text("staff_code.unreadable")


def open_staff_page(state: GameState, page: MenuScene, now: float) -> GameState:
    """Open `page`: directly in staff mode, and otherwise once the code has been entered."""
    if not state.is_staff_mode:
        return request_staff_code(state, page, now)
    return replace(state, scene=page, staff_access=state.staff_access.extend_unlock(now))


def request_staff_code(
    state: GameState, next_scene: Scene, now: float, *, parent: MenuScene | None = None
) -> GameState:
    """Open the page that asks for the code, that chooses the first one, or that refuses."""
    if state.is_staff_code_unreadable:
        return replace(state, scene=StaffCodeUnreadablePage(parent=parent))
    if state.classroom.preferences.staff_code_hash is None:
        return replace(state, scene=ChooseStaffCodePage(parent=parent, next_scene=next_scene))
    access = state.staff_access
    end_time = access.lockout_end_time or now + get_lockout_seconds(_get_failure_count(state))
    state = replace(state, staff_access=replace(access, lockout_end_time=end_time))
    if now < end_time:
        minute_count = math.ceil(round(end_time - now, 3) / 60)
        return replace(state, scene=StaffCodeLockoutPage(parent=parent, minute_count=minute_count))
    return replace(state, scene=EnterStaffCodePage(parent=parent, next_scene=next_scene))


def lock_kiosk(state: GameState) -> GameState:
    """End staff mode."""
    return replace(state, staff_access=replace(state.staff_access, unlock_end_time=None))


def _is_too_simple(buttons: tuple[Button, ...]) -> bool:
    """Return whether a child who keeps pressing one button would enter `buttons`."""
    return len(set(buttons)) == 1


def _get_failure_count(state: GameState) -> int:
    stored_count = state.classroom.preferences.staff_code_failure_count
    return max(state.staff_access.failure_count, stored_count)
