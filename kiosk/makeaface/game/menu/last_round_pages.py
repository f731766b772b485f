"""The pages that correct the latest round."""

from collections.abc import Iterator
from dataclasses import dataclass

from makeaface.domain.records import AttemptRecord
from makeaface.domain.store_commands import (
    AcceptAttempt,
    MoveRound,
    RejectAttempt,
    SetAttemptUndone,
    SetRoundUndone,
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
        if last_round.attempts and not last_round.is_undone:
            yield MenuEntry(Text("page.attempts"), AttemptListPage(parent=self), icon_name="list")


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
class AttemptListPage(MenuScene):
    title_key = "page.attempts"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        last_round = state.classroom.last_round
        for record in last_round.attempts if last_round else ():
            yield MenuEntry(
                _get_attempt_label(record),
                AttemptPage(parent=self, record=record),
                value=_describe_result(record),
                icon_name=record.target,
            )


@dataclass(frozen=True, kw_only=True)
class AttemptPage(MenuScene):
    record: AttemptRecord

    def get_title(self, state: GameState) -> Text:
        return _get_attempt_label(self.record)

    def get_message(self, state: GameState) -> Text:
        return Text("attempt.result", result=_describe_result(self.record))

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        record = self.record
        key = (record.round_id, record.cue_number, record.attempt_number)
        if record.is_undone:
            effect = SetAttemptUndone(*key, is_undone=False)
            yield MenuEntry(Text("attempt.bring_back"), self.parent, (effect,), icon_name="undo")
            return
        if not record.is_success:
            yield MenuEntry(
                Text("attempt.accept"), self.parent, (AcceptAttempt(*key),), icon_name="ok"
            )
        else:
            yield MenuEntry(
                Text("attempt.reject"), self.parent, (RejectAttempt(*key),), icon_name="left"
            )
        effect = SetAttemptUndone(*key, is_undone=True)
        yield MenuEntry(Text("attempt.undo"), self.parent, (effect,), icon_name="undo")


def _get_attempt_label(record: AttemptRecord) -> Text:
    return Text("attempt.name", face=Text(f"word.{record.target}"), number=record.attempt_number)


def _describe_result(record: AttemptRecord) -> Text:
    if record.is_undone:
        return Text("attempt.undone")
    if record.is_accepted or record.is_rejected:
        return Text("attempt.accepted" if record.is_accepted else "attempt.rejected")
    if record.score is None:
        return Text("attempt.unscored")
    if record.is_passed is None:
        return create_verbatim_text(record.score)
    return Text("attempt.passed" if record.is_passed else "attempt.not_passed", score=record.score)
