"""One wrong date deletes nothing, and a kiosk in use deletes on time."""

import bisect
import datetime
import random
import time

import pytest

from makeaface.domain.dates import MAX_UNDATED_START_COUNT
from makeaface.domain.store_commands import SaveAttempt, SetDate
from makeaface.storage import ClockSource, MemoryStore, read_system_clock
from tests.support.storage import (
    START_DATE,
    FakeClock,
    create_classroom,
    export_rows,
    find_files_containing,
    make_attempt_record,
    open_store,
    play_round,
    read_buffered_attempts,
    run_command,
)

RETENTION = datetime.timedelta(180)
FAULT_OFFSETS = [-3650, -365, -119, -31, -3, -1, 1, 3, 20, 31, 59, 119, 365, 3650]
# As (month, day) ranges.
HOLIDAYS = [((2, 13), (2, 21)), ((4, 1), (4, 16)), ((7, 20), (9, 2)), ((12, 19), (12, 31))]


def shift_date(day_count, date=START_DATE):
    return date + datetime.timedelta(day_count)


def generate_school_days(weekdays, year_count):
    for day_count in range(365 * year_count):
        date = shift_date(day_count)
        is_holiday = any(start <= (date.month, date.day) <= end for start, end in HOLIDAYS)
        if date.weekday() in weekdays and not is_holiday:
            yield date


class SimulatedKiosk:
    """Starts once on each day of use, plays one round, and records when each round disappears."""

    def __init__(self, source):
        self.store = MemoryStore()
        self.source = source
        self.round_dates = {}
        self.deletion_dates = {}
        self.right_dates = []  # The days on which the kiosk ended up with the right date.
        self.accepted_dates = {}  # By real date.
        self.question_count = 0

    def run_day(self, date, clock_error=0, staff_error=0, *, is_guest_only=False):
        """Errors are in days. For guests, staff give the date only if nobody can play without."""
        system_date = START_DATE if self.source == ClockSource.NONE else date
        clock = FakeClock(shift_date(clock_error, system_date), self.source)
        store = open_store(self.store, clock)
        store.run_maintenance()
        classroom = store.load_classroom()
        is_asked = classroom.is_date_overdue if is_guest_only else classroom.needs_date
        self.question_count += is_asked
        if is_asked or (staff_error and not classroom.needs_date):
            store.submit_command(SetDate(shift_date(staff_error, date)))
        store.submit_command(SaveAttempt(record := make_attempt_record()))
        clock.advance(seconds=6 * 3600)
        store.run_maintenance()  # And the power is cut.
        classroom = store.load_classroom()
        if classroom.is_date_trusted:
            self.accepted_dates[date] = classroom.today
            self.right_dates += [date] * (classroom.today == date)
        self.round_dates[record.round_id] = date
        with self.store.open_reader() as session:
            stored_ids = {key for (key,) in session.connection.execute("SELECT id FROM rounds")}
        for round_id in self.round_dates.keys() - stored_ids:
            self.deletion_dates.setdefault(round_id, date)

    def get_right_date(self, date, count):
        """Return the `count`th day after `date` that had the right date, or else date.max."""
        index = bisect.bisect_right(self.right_dates, date) + count - 1
        return self.right_dates[index] if index < len(self.right_dates) else datetime.date.max

    def list_deletions(self):
        return [
            (date, self.deletion_dates.get(round_id, datetime.date.max))
            for round_id, date in self.round_dates.items()
        ]


USE_PATTERNS = {"daily": range(5), "weekly": [2]}
YEAR_COUNTS = [1, pytest.param(5, marks=pytest.mark.slow)]


@pytest.mark.parametrize("year_count", YEAR_COUNTS)
@pytest.mark.parametrize("source", ClockSource)
@pytest.mark.parametrize("pattern", ["daily", "weekly"])
def test_round_is_deleted_on_second_use_after_deadline(pattern, source, year_count):
    kiosk = SimulatedKiosk(source)
    dates = list(generate_school_days(USE_PATTERNS[pattern], year_count))
    for date in dates:
        kiosk.run_day(date)
    assert kiosk.right_dates == dates
    use_count = 1 if source == ClockSource.NETWORK else 2
    for date, deletion_date in kiosk.list_deletions():
        assert deletion_date == kiosk.get_right_date(date + RETENTION, use_count)


@pytest.mark.parametrize("year_count", YEAR_COUNTS)
@pytest.mark.parametrize("pattern", ["daily", "weekly"])
def test_guest_only_kiosk_gets_date_and_deletes(pattern, year_count):
    kiosk = SimulatedKiosk(ClockSource.NONE)
    dates = list(generate_school_days(USE_PATTERNS[pattern], year_count))
    for date in dates:
        kiosk.run_day(date, is_guest_only=True)
    assert kiosk.right_dates == dates[MAX_UNDATED_START_COUNT :: MAX_UNDATED_START_COUNT + 1]
    for date, deletion_date in kiosk.list_deletions():
        start_date = kiosk.get_right_date(shift_date(-1, date), 1)
        if start_date != datetime.date.max:
            assert deletion_date == kiosk.get_right_date(start_date + RETENTION, 2)


@pytest.mark.parametrize("year_count", YEAR_COUNTS)
@pytest.mark.parametrize("source", [ClockSource.NONE, ClockSource.BATTERY])
@pytest.mark.parametrize("pattern", ["daily", "weekly"])
@pytest.mark.parametrize("seed", [1, 5])
def test_careless_staff_and_clock_faults_keep_both_bounds(pattern, source, year_count, seed):
    """Every round has the same two bounds, with a wrong date on about one day in eight."""
    rng = random.Random(seed)
    kiosk = SimulatedKiosk(source)
    dates = list(generate_school_days(USE_PATTERNS[pattern], year_count))
    fault_index = rng.randint(3, 12)
    for index, date in enumerate(dates):
        fault = {}
        if index == fault_index:
            fault_index += rng.randint(4, 12)
            fault[rng.choice(["staff_error", "clock_error"])] = rng.choice(FAULT_OFFSETS)
        kiosk.run_day(date, **fault)
    assert len(kiosk.right_dates) < len(dates)
    if (pattern, year_count) == ("daily", 5):
        assert len(kiosk.deletion_dates) > 800
    for date, deletion_date in kiosk.list_deletions():
        # The kiosk knows only that it was played after the last right date, and before the next.
        earliest_date = max(day for day in kiosk.right_dates if day <= date)
        assert deletion_date > earliest_date + RETENTION, date
        latest_date = kiosk.get_right_date(date, 2)
        if latest_date != datetime.date.max:
            # A wrong date between the two right ones after the deadline costs one more.
            assert deletion_date <= kiosk.get_right_date(latest_date + RETENTION, 3), date


@pytest.mark.parametrize("source", [ClockSource.NONE, ClockSource.BATTERY])
@pytest.mark.parametrize("error", [-365, -59, 15, 59, 365])
def test_one_wrong_date_deletes_nothing(source, error):
    kiosk = SimulatedKiosk(source)
    for day_count in range(0, 180, 3):
        kiosk.run_day(shift_date(day_count), staff_error=error * (day_count == 171))
    assert kiosk.deletion_dates == {}


@pytest.mark.parametrize(
    ("day_count", "is_accepted"), [(-1, False), (0, True), (21, True), (22, False)]
)
def test_clock_chip_is_accepted_within_three_weeks(tmp_path, day_count, is_accepted):
    create_classroom(tmp_path)
    classroom = open_store(tmp_path, FakeClock(shift_date(day_count))).load_classroom()
    assert (classroom.is_date_trusted, classroom.needs_date) == (is_accepted, not is_accepted)


def test_repeated_corrections_on_one_day_delete_nothing():
    store = open_store(None)
    store.submit_command(SaveAttempt(make_attempt_record()))
    for day_count in (*range(400, 420), 0):
        store.submit_command(SetDate(shift_date(day_count)))
        store.run_maintenance()
    assert len(read_buffered_attempts(store)) == 1


def test_clock_that_jumps_on_unattended_kiosk_deletes_nothing():
    clock = FakeClock()
    store = open_store(None, clock)
    store.submit_command(SaveAttempt(make_attempt_record()))
    clock.jump(400)
    for _ in range(40):
        clock.advance(1)
        store.run_maintenance()
    assert len(read_buffered_attempts(store)) == 1


@pytest.mark.parametrize(("day_count", "needs_date"), [(7, False), (365, True)])
def test_kiosk_left_on_runs_on_only_from_expected_date(tmp_path, day_count, needs_date):
    create_classroom(tmp_path)
    clock = FakeClock(source=ClockSource.NONE)
    with open_store(tmp_path, clock) as store:
        store.submit_command(SetDate(shift_date(day_count)))
        for _ in range(3):
            clock.advance(1)
            store.run_maintenance()
        classroom = store.load_classroom()
    assert (classroom.needs_date, len(export_rows(tmp_path))) == (needs_date, 12)
    assert classroom.last_used_date == shift_date(0 if needs_date else day_count + 3)


def test_kiosk_left_on_without_date_stops_guests_too(tmp_path):
    clock = FakeClock(source=ClockSource.NONE)
    store = open_store(tmp_path, clock)
    flags = []
    for _ in range(7):
        flags.append(store.load_classroom().is_date_overdue)
        clock.advance(1)
    assert flags == [False] * 5 + [True] * 2


def test_restart_on_friday_invents_no_date(tmp_path):
    clock = FakeClock(START_DATE, ClockSource.NONE)
    friday = datetime.date(2027, 1, 22)
    with open_store(tmp_path, clock) as store:
        store.submit_command(SaveAttempt(make_attempt_record()))
        store.submit_command(SetDate(friday))
        assert not store.load_classroom().needs_date
        store.submit_command(SaveAttempt(make_attempt_record()))
    with open_store(tmp_path, clock) as store:
        classroom = store.load_classroom()
        assert (classroom.needs_date, classroom.today) == (True, friday)
        clock.source = ClockSource.NETWORK
        clock.date = datetime.date(2027, 1, 26)
        store.submit_command(SetDate(friday))
        store.submit_command(SaveAttempt(make_attempt_record()))
    dates = [(row["date"], row["date_trusted"]) for row in export_rows(tmp_path)]
    assert dates == [("2027-01-11", "false"), ("2027-01-22", "true"), ("2027-01-26", "true")]


def test_clock_that_staff_overruled_is_not_trusted_at_next_start(tmp_path):
    clock = FakeClock(shift_date(3))
    with open_store(tmp_path, clock) as store:
        store.submit_command(SaveAttempt(make_attempt_record()))
        store.submit_command(SetDate(START_DATE))
    clock.jump(1)
    assert open_store(tmp_path, clock).load_classroom().needs_date
    assert export_rows(tmp_path)[0]["date_trusted"] == "false"


def test_retention_reaches_backups_and_wrong_date_does_not(tmp_path, data_directory):
    create_classroom(data_directory)
    run_command(data_directory, "backup")
    run_command(data_directory, "backup", tmp_path / "usb.db")
    has_traces = []
    for day_count in (1, 400, 2, 181, 182):
        with open_store(data_directory, FakeClock(source=ClockSource.NONE)) as store:
            store.submit_command(SetDate(shift_date(day_count)))
            play_round(store)
            store.run_maintenance()
        has_traces.append(b"trace of" in (tmp_path / "usb.db").read_bytes())
    assert has_traces == [True, True, True, True, False]
    assert find_files_containing("trace of", tmp_path) == []


def test_read_system_clock_detects_rtc_and_ntp(tmp_path):
    rtc_path = tmp_path / "sys/class/rtc/rtc0/since_epoch"
    rtc_path.parent.mkdir(parents=True)
    rtc_path.write_text("412\n")  # No battery.
    assert read_system_clock(tmp_path).source == ClockSource.NONE
    rtc_path.write_text(f"{time.time():.0f}\n")
    assert read_system_clock(tmp_path).source == ClockSource.BATTERY
    for microvolts, source in (("4273", ClockSource.NONE), ("2950000", ClockSource.BATTERY)):
        rtc_path.with_name("battery_voltage").write_text(microvolts)  # A Raspberry Pi 5.
        assert read_system_clock(tmp_path).source == source
    (tmp_path / "run/systemd/timesync/synchronized").mkdir(parents=True)
    assert read_system_clock(tmp_path).source == ClockSource.NETWORK


@pytest.mark.parametrize("staff_error", [-365, -730, 365])
def test_wrong_year_on_first_day_deletes_nothing(staff_error):
    kiosk = SimulatedKiosk(ClockSource.NONE)
    kiosk.run_day(START_DATE, staff_error=staff_error)
    for day_count in range(1, 6):
        kiosk.run_day(shift_date(day_count))
    assert (len(kiosk.round_dates), kiosk.deletion_dates) == (6, {})
