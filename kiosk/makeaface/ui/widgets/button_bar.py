"""The bottom bar, which labels each button's current action in the order of the panel."""

from makeaface.game.home import pupil_home
from makeaface.game.home.players import get_next_pupil
from makeaface.game.machine import MENU_HOLD_SECONDS
from makeaface.game.menu import navigation
from makeaface.game.round.actions import get_actions
from makeaface.game.selectors import is_in_round
from makeaface.game.state import (
    AvatarChoiceScene,
    ChoiceScene,
    GameState,
    IdleScene,
    MenuScene,
    PausedScene,
    PupilSelectionScene,
    RoundScene,
    StickerScene,
)
from makeaface.ui import palette
from makeaface.ui.canvas import Box, Canvas
from makeaface.ui.widgets.pupil_picker import draw_picture_code
from makeaface_firmware.controls import Button

_BAR_HEIGHT = 58
BUTTON_COLORS = {
    Button.REQUEST: palette.ORANGE,
    Button.IMITATE: palette.PURPLE,
    Button.NEXT: palette.TEXT,
    Button.OK: palette.TEAL,
    Button.BREAK: palette.BLUE,
}

ButtonLabels = dict[Button, str]


def get_button_labels(state: GameState) -> ButtonLabels:
    """Map each button that has an action to the suffix of its `button.*` translation key."""
    match state.scene:
        case PausedScene(is_ready=is_ready):
            ready_labels = {} if is_ready else {Button.REQUEST: "ready", Button.IMITATE: "ready"}
            return {**ready_labels, Button.NEXT: "end", Button.OK: "resume"}
        case RoundScene() as scene:
            return dict(get_actions(scene, is_staff_mode=state.is_staff_mode))
        case MenuScene() as scene:
            return navigation.get_button_labels(state, scene)
        case PupilSelectionScene(activity_name):
            labels = {Button.NEXT: "next_pupil", Button.OK: "play" if activity_name else "choose"}
        case ChoiceScene() | AvatarChoiceScene():
            labels = {Button.NEXT: "next", Button.OK: "choose", Button.BREAK: "back"}
        case StickerScene():
            labels = {Button.OK: "back"}
        case IdleScene() if state.should_ask_staff:
            question = "answer" if state.classroom.has_card_moved else "date"
            labels = {Button.NEXT: "pupil", Button.OK: question}
        case _:
            labels = {Button.NEXT: "pupil", Button.OK: _get_home_label(state)}
    if state.can_start_round:
        labels |= {Button.REQUEST: "request", Button.IMITATE: "imitate"}
    return labels


def _get_home_label(state: GameState) -> str:
    """Label OK, which opens the staff menu if it is held."""
    if state.is_fault_screen_shown:
        return "menu"
    if pupil_home.get_planned_activity(state):
        return "start"
    return "games" if pupil_home.list_options(state) else "menu"


def _draw_staff_sign(canvas: Canvas, box: Box) -> None:
    canvas.draw_rounded_rect(box, palette.TEXT)
    canvas.draw_icon(Box(box.x + 6, box.y + 2, 13, 13), "unlocked", palette.WHITE)
    text_box = Box(box.x + 20, box.y, box.width - 24, box.height)
    canvas.draw_text(text_box, canvas.translator("screen.staff_mode"), 13, palette.WHITE)


def draw_button_bar(canvas: Canvas, state: GameState, now: float) -> None:
    bar = canvas.bounds.get_band(canvas.bounds.height - _BAR_HEIGHT, _BAR_HEIGHT + 1)
    canvas.draw_rounded_rect(bar, palette.SAND, 0)
    slots = bar.get_band(6, 46).layout_row(len(Button), (bar.width - 6) / len(Button) - 6, 6)
    labels = get_button_labels(state)
    for button, slot in zip(Button, slots, strict=True):
        if not (label := labels.get(button)):
            continue
        canvas.draw_rounded_rect(slot, palette.WHITE)
        if state.hold and state.hold.button == button == Button.OK:
            hold_fraction = min(1 - (state.hold.due_time - now) / MENU_HOLD_SECONDS, 1)
            progress_box = slot._replace(width=46 + (slot.width - 46) * hold_fraction)
            canvas.draw_rounded_rect(progress_box, palette.MINT)
        color = BUTTON_COLORS[button]
        canvas.draw_badge(Box(slot.x + 5, slot.y + 5, 36, 36), button, color)
        text_box = Box(slot.x + 46, slot.y, slot.width - 54, slot.height)
        button_name = canvas.translator(f"key.{button}")
        if button == Button.OK and label in ("games", "start") and not is_in_round(state):
            button_name = canvas.translator("key.ok_or_menu")
        canvas.draw_text(text_box.get_band(3, 18), button_name, 13, color, alignment=0)
        action_text = canvas.translator(f"button.{label}")
        canvas.draw_text(text_box.get_band(19, 23), action_text, 17, alignment=0)
        if label == "pupil" and (pupil := get_next_pupil(state)):
            draw_picture_code(canvas, Box(slot.x + slot.width - 42, slot.y + 5, 36, 36), pupil.code)
    if state.is_staff_mode:
        _draw_staff_sign(canvas, Box(bar.x + bar.width - 126, bar.y - 7, 112, 17))
