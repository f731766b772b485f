"""The calendar on which staff give the date. No run of presses on OK chooses one."""

import calendar
import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.dates import PLAUSIBLE_YEARS, is_expected_date
from makeaface.domain.store_commands import SetDate
from makeaface.game.events import ButtonPressed, Event
from makeaface.game.pages.question_page import QuestionPage
from makeaface.game.state import GameState, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text
from makeaface_firmware.controls import Button

_MIN_DATE = datetime.date(PLAUSIBLE_YEARS[0], 1, 1)
_MAX_DATE = datetime.date(PLAUSIBLE_YEARS[-1], 12, 31)
_MONTHS_PER_YEAR = 12
_DAYS_PER_MONTH = 30.44
_MAX_GAP_IN_DAYS = 59  # A longer gap is read back in months or years.


@dataclass(frozen=True, kw_only=True)
class DatePage(QuestionPage):
    """NEXT and IMITATE select a day and move by one. While none is, OK offers another month."""

    month: datetime.date  # Its first day.
    selected_date: datetime.date | None = None

    def get_title(self, state: GameState) -> Text:
        return Text("page.date" if state.classroom.is_date_from_network else "date.question")

    def get_message(self, state: GameState) -> Text | None:
        classroom = state.classroom
        return (
            Text("date.network", date=classroom.today) if classroom.is_date_from_network else None
        )

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if state.classroom.is_date_from_network:
            yield MenuEntry(Text("menu.done"), icon_name="ok")
        elif not (date := self.selected_date):
            page = MonthPage(parent=self, year=self.month.year, selected_index=self.month.month - 1)
            yield MenuEntry(Text("date.other_month"), page, icon_name="calendar")
        else:
            is_expected = is_expected_date(date, state.classroom.last_used_date)
            read_back_page = None if is_expected else DateReadBackPage(parent=self, date=date)
            yield MenuEntry(Text("date.full", date=date), read_back_page, icon_name="ok")

    def get_button_labels(self, state: GameState) -> dict[Button, str] | None:
        if state.classroom.is_date_from_network:
            return None
        labels = {Button.REQUEST: "back", Button.BREAK: "leave"}
        labels |= {Button.IMITATE: "previous_day", Button.NEXT: "next_day"}
        return labels | {Button.OK: "choose" if self.selected_date else "month"}

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        match event:
            case _ if state.classroom.is_date_from_network:
                return None
            case ButtonPressed(Button.NEXT | Button.IMITATE as button):
                date = self._move_selection(state, 1 if button == Button.NEXT else -1)
                page = replace(self, month=date.replace(day=1), selected_date=date)
                return SceneTransition(replace(state, scene=page))
            case ButtonPressed(Button.REQUEST) if self.selected_date:
                return SceneTransition(replace(state, scene=replace(self, selected_date=None)))
        return None

    def activate_entry(self, state: GameState, entry: MenuEntry) -> SceneTransition:
        if entry.next_scene:
            return super().activate_entry(state, entry)
        if state.classroom.is_date_from_network or not self.selected_date:
            return self.finish_question(state, ())
        return self.accept_date(state, self.selected_date)

    def accept_date(self, state: GameState, date: datetime.date) -> SceneTransition:
        classroom = replace(state.classroom, today=date, needs_date=False, is_date_overdue=False)
        return self.finish_question(replace(state, classroom=classroom), (SetDate(date),))

    def _move_selection(self, state: GameState, day_count: int) -> datetime.date:
        """The first press selects the last day of use, or in another month its first or last."""
        if self.selected_date:
            return _clamp_date(self.selected_date + datetime.timedelta(day_count))
        last_date = _get_last_date(state)
        if last_date.replace(day=1) == self.month:
            return last_date
        _, last_day = calendar.monthrange(self.month.year, self.month.month)
        return self.month.replace(day=1 if day_count > 0 else last_day)


@dataclass(frozen=True, kw_only=True)
class DateSubpage(MenuScene):
    parent: DatePage

    def get_deadline(self, state: GameState) -> float:
        return self.parent.get_deadline(state)


@dataclass(frozen=True, kw_only=True)
class MonthPage(DateSubpage):
    year: int

    def get_title(self, state: GameState) -> Text:
        return Text("date.which_month", year=self.year)

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for month_number in range(1, _MONTHS_PER_YEAR + 1):
            month = datetime.date(self.year, month_number, 1)
            yield MenuEntry(Text("date.month", date=month), replace(self.parent, month=month))
        for name, year, icon_name in (
            ("later", self.year + 1, "next"),
            ("earlier", self.year - 1, "left"),
        ):
            page = replace(self, year=year if year in PLAUSIBLE_YEARS else self.year)
            yield MenuEntry(Text(f"date.year_{name}"), page, icon_name=icon_name)


@dataclass(frozen=True, kw_only=True)
class DateReadBackPage(DateSubpage):
    """Asks again about a date that is not within three weeks after the last day of use."""

    date: datetime.date

    def get_title(self, state: GameState) -> Text:
        return Text("date.is_today", date=self.date)

    def get_message(self, state: GameState) -> Text:
        if not (last_date := state.classroom.last_used_date):
            return Text("date.first")
        day_count = (self.date - last_date).days
        key = "date.gap_after" if day_count > 0 else "date.gap_before"
        return Text(key, gap=_describe_gap(abs(day_count)), date=last_date)

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text("date.no"), replace(self.parent, selected_date=None), icon_name="left")
        yield MenuEntry(Text("date.yes"), icon_name="ok")

    def activate_entry(self, state: GameState, entry: MenuEntry) -> SceneTransition:
        if entry.next_scene:
            return super().activate_entry(state, entry)
        return self.parent.accept_date(state, self.date)


def create_date_page(state: GameState, *, parent: MenuScene | None = None) -> DatePage:
    """Return the calendar, open at the month of the last day of use."""
    return DatePage(parent=parent, month=_get_last_date(state).replace(day=1))


def _get_last_date(state: GameState) -> datetime.date:
    return _clamp_date(state.classroom.last_used_date or state.classroom.today)


def _clamp_date(date: datetime.date) -> datetime.date:
    return min(max(date, _MIN_DATE), _MAX_DATE)


def _describe_gap(day_count: int) -> Text:
    unit, count = "day", day_count
    if day_count > _MAX_GAP_IN_DAYS:
        unit, count = "month", round(day_count / _DAYS_PER_MONTH)
        if count >= _MONTHS_PER_YEAR:
            unit, count = "year", round(count / _MONTHS_PER_YEAR)
    return Text(f"date.one_{unit}" if count == 1 else f"date.{unit}_count", count=count)
