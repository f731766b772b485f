"""Event handling that all staff menu pages share. `machine` delegates to this module."""

from dataclasses import replace

from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.game.events import ButtonPressed, Event
from makeaface.game.menu.main_page import MainPage
from makeaface.game.menu.moved_card_page import MovedCardPage
from makeaface.game.pages.date_page import DatePage
from makeaface.game.pages.question_page import QuestionPage
from makeaface.game.pages.staff_code_pages import (
    EnterStaffCodePage,
    open_staff_page,
    request_staff_code,
)
from makeaface.game.state import GameState, IdleScene, MenuEntry, MenuScene, Scene, SceneTransition
from makeaface.game.text import Text
from makeaface_firmware.controls import Button


def open_menu(state: GameState, now: float) -> GameState:
    """A moved card asks first, since an erasure on a copy would be merged into the original."""
    page = MovedCardPage() if state.classroom.has_card_moved else MainPage()
    return open_staff_page(state, page, now)


def get_entries(state: GameState, scene: MenuScene) -> tuple[MenuEntry, ...]:
    """Return the entries of `scene`. A page without content has a single "Back" entry."""
    entries = tuple(scene.generate_entries(state))
    return entries or (MenuEntry(Text("button.back"), scene.parent or IdleScene()),)


def get_selected_index(state: GameState, scene: MenuScene) -> int:
    """Return `scene.selected_index`, clamped because a new snapshot can shorten the page."""
    return min(scene.selected_index, len(get_entries(state, scene)) - 1)


def get_button_labels(state: GameState, scene: MenuScene) -> dict[Button, str]:
    """Map each button that has an action to the suffix of its `button.*` translation key."""
    if (labels := scene.get_button_labels(state)) is not None:
        return labels
    entries = get_entries(state, scene)
    entry = entries[get_selected_index(state, scene)]
    labels = {Button.REQUEST: "back", Button.BREAK: "leave"}
    if len(entries) > 1:
        labels |= {Button.IMITATE: "previous", Button.NEXT: "next"}
    if entry.label.key == "button.back":
        return labels | {Button.OK: "back"}
    is_in_place = entry.next_scene is None or type(entry.next_scene) is type(scene)
    return labels | {Button.OK: "change" if entry.value is not None and is_in_place else "choose"}


def handle_event(state: GameState, scene: MenuScene, event: Event, now: float) -> SceneTransition:
    """Offer `event` to the page, and navigate if it is a press that the page does not handle."""
    if isinstance(event, ButtonPressed) and scene.requires_staff_mode:
        if state.is_staff_mode:
            state = replace(state, staff_access=state.staff_access.extend_unlock(now))
        elif event.button != Button.BREAK:  # Staff mode has ended while the page was open.
            return SceneTransition(open_menu(state, now))
    result = scene.handle_event(state, event, now)
    if result is None and isinstance(event, ButtonPressed):
        result = _handle_press(state, scene, event.button, now)
    return result or SceneTransition(state)


def handle_timeout(state: GameState, scene: MenuScene, now: float) -> SceneTransition:
    return scene.handle_timeout(state, now) or SceneTransition(replace(state, scene=IdleScene()))


def get_scene_for_classroom(state: GameState, classroom: ClassroomSnapshot) -> Scene:
    """Return the scene to display once `classroom` replaces `state.classroom`."""
    scene = state.scene
    is_pupil_erased = not set(state.classroom.pupils) <= set(classroom.pupils)
    destination = scene.next_scene if isinstance(scene, EnterStaffCodePage) else scene
    question = destination.get_root() if isinstance(destination, MenuScene) else None
    if isinstance(question, QuestionPage):  # It closes if a clock or a command has answered it.
        is_open = (
            classroom.needs_date if isinstance(question, DatePage) else classroom.has_card_moved
        )
        return IdleScene() if is_pupil_erased or not is_open else scene
    page = scene if isinstance(scene, MenuScene) else None
    while page:
        if page.pupil and page.pupil not in classroom.pupils:
            return MainPage()
        page = page.parent
    return scene


def _handle_press(
    state: GameState, scene: MenuScene, button: Button, now: float
) -> SceneTransition:
    """BREAK leaves the menu, REQUEST goes back, IMITATE and NEXT move, and OK activates."""
    entries = get_entries(state, scene)
    index = get_selected_index(state, scene)
    match button:
        case Button.BREAK:
            return SceneTransition(replace(state, scene=IdleScene()))
        case Button.REQUEST:
            return SceneTransition(replace(state, scene=scene.parent or IdleScene()))
        case Button.NEXT | Button.IMITATE:
            index = (index + (1 if button == Button.NEXT else -1)) % len(entries)
            return SceneTransition(replace(state, scene=replace(scene, selected_index=index)))
    entry = entries[index]
    if entry.requires_staff_code:
        return SceneTransition(
            request_staff_code(state, entry.next_scene or scene, now, parent=scene)
        )
    return scene.activate_entry(state, entry)
