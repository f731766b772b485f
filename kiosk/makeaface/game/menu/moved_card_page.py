"""The question that a card asks once it finds itself on another board."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.store_commands import KeepClass, StartNewClass
from makeaface.game.menu.removal_pages import ErasureResultPage
from makeaface.game.pages.confirmation_page import HoldToConfirmPage
from makeaface.game.pages.date_page import create_date_page
from makeaface.game.pages.question_page import PendingAction, QuestionPage
from makeaface.game.state import GameState, IdleScene, MenuEntry, SceneTransition
from makeaface.game.text import Text


@dataclass(frozen=True, kw_only=True)
class MovedCardPage(QuestionPage):
    title_key = "moved.title"

    def get_message(self, state: GameState) -> Text:
        return Text("moved.question", count=len(state.classroom.pupils))

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text("menu.not_now"), IdleScene(), icon_name="left")
        yield MenuEntry(Text("moved.same_class"), effects=(KeepClass(),), icon_name="ok")
        confirmation_page = HoldToConfirmPage(
            parent=self,
            title=Text("moved.new_class_title"),
            message=Text("moved.confirm", count=len(state.classroom.pupils)),
            effects=(StartNewClass(),),
            next_scene=ErasureResultPage(message=Text("moved.done")),
        )
        label = Text("moved.new_class")
        yield MenuEntry(label, confirmation_page, icon_name="add", requires_staff_code=True)

    def activate_entry(self, state: GameState, entry: MenuEntry) -> SceneTransition:
        if not entry.effects:
            return super().activate_entry(state, entry)
        state = replace(state, classroom=replace(state.classroom, has_card_moved=False))
        if state.classroom.needs_date:
            page = create_question_page(state, self.pending_action)
            return SceneTransition(replace(state, scene=page), entry.effects)
        return self.finish_question(state, entry.effects)


def create_question_page(state: GameState, action: PendingAction | None = None) -> QuestionPage:
    """Return the first of the questions that are open."""
    if state.classroom.has_card_moved:
        return MovedCardPage(pending_action=action)
    return replace(create_date_page(state), pending_action=action)
