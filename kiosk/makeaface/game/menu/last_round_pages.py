"""The pages that correct the latest round."""

from collections.abc import Iterator
from dataclasses import dataclass

from makeaface.domain.records import TryRecord
from makeaface.domain.store_commands import (
    MoveRound,
    OverrideTry,
    RejectTry,
    SetRoundUndone,
    SetTryUndone,
)
from makeaface.game.pages.pupil_grid import PupilGridPage, list_players
from makeaface.game.state import GameState, MenuEntry, MenuScene
from makeaface.game.text import Text, create_verbatim_text


@dataclass(frozen=True, kw_only=True)
class LastRoundPage(MenuScene):
    title_key = "page.last_round"

    def get_message(self, state: GameState) -> Text | None:
        return None if state.classroom.last_round else Text("menu.no_round")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if not (last_round := state.classroom.last_round):
            return
        yield MenuEntry(
            Text("menu.bring_back" if last_round.is_undone else "menu.undo"),
            effects=(SetRoundUndone(last_round.id, not last_round.is_undone),),
            icon_name="undo",
        )
        player_ids = [pupil.id if pupil else None for pupil in list_players(state)]
        index = player_ids.index(last_round.pupil_id) if last_round.pupil_id in player_ids else 0
        move_page = MoveRoundPage(parent=self, selected_index=index)
        yield MenuEntry(Text("menu.move"), move_page, icon_name="person")
        if last_round.tries and not last_round.is_undone:
            yield MenuEntry(Text("page.tries"), TryListPage(parent=self), icon_name="list")


@dataclass(frozen=True, kw_only=True)
class MoveRoundPage(PupilGridPage):
    title_key = "page.move"

    def get_message(self, state: GameState) -> Text | None:
        return None if state.classroom.last_round else Text("menu.no_round")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if last_round := state.classroom.last_round:
            for pupil in list_players(state):
                effect = MoveRound(last_round.id, pupil.id if pupil else None)
                yield MenuEntry(Text("screen.guest"), self.parent, (effect,), pupil=pupil)


@dataclass(frozen=True, kw_only=True)
class TryListPage(MenuScene):
    title_key = "page.tries"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        last_round = state.classroom.last_round
        for record in last_round.tries if last_round else ():
            yield MenuEntry(
                _get_try_label(record),
                TryPage(parent=self, record=record),
                value=_describe_result(record),
                icon_name=record.target,
            )


@dataclass(frozen=True, kw_only=True)
class TryPage(MenuScene):
    record: TryRecord

    def get_title(self, state: GameState) -> Text:
        return _get_try_label(self.record)

    def get_message(self, state: GameState) -> Text:
        return Text("try.result", result=_describe_result(self.record))

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        record = self.record
        key = (record.round_id, record.cue_number, record.attempt_number)
        if record.is_undone:
            effect = SetTryUndone(*key, is_undone=False)
            yield MenuEntry(Text("try.bring_back"), self.parent, (effect,), icon_name="undo")
            return
        if not record.is_success:
            yield MenuEntry(Text("try.accept"), self.parent, (OverrideTry(*key),), icon_name="ok")
        else:
            yield MenuEntry(Text("try.reject"), self.parent, (RejectTry(*key),), icon_name="left")
        effect = SetTryUndone(*key, is_undone=True)
        yield MenuEntry(Text("try.undo"), self.parent, (effect,), icon_name="undo")


def _get_try_label(record: TryRecord) -> Text:
    return Text("try.name", face=Text(f"word.{record.target}"), number=record.attempt_number)


def _describe_result(record: TryRecord) -> Text:
    if record.is_undone:
        return Text("try.undone")
    if record.is_accepted or record.is_rejected:
        return Text("try.accepted" if record.is_accepted else "try.rejected")
    if record.score is None:
        return Text("try.unscored")
    if record.is_passed is None:
        return create_verbatim_text(record.score)
    return Text("try.passed" if record.is_passed else "try.not_passed", score=record.score)
