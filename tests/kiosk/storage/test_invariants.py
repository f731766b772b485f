"""A state machine that runs every operation against a model of the store's invariants."""

import datetime
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from makeaface.domain.store_commands import (
    KeepClass,
    SaveAttempt,
    SetDate,
    SetRoundUndone,
    StartNewClass,
)
from makeaface.storage import Store
from makeaface.storage.database.files import STORE_FILE_NAME
from tests.support.storage import (
    FakeClock,
    add_pupil,
    corrupt_page,
    flip_bit,
    list_leaf_pages,
    make_attempt_record,
    open_store,
    query_file,
    run_command,
)

TMPFS_DIRECTORY = "/dev/shm"  # No step cuts the power, and fsync would take most of the time.
RETENTION_DAYS = 20
FLIPPED_COLUMNS = ["id FROM rounds", "id FROM pupils", "code FROM pupils", "target FROM tries"]
INDICES = st.integers(0, 5)


@dataclass
class Round:
    pupil_id: str | None
    day: int
    latest_day: int  # From which its age may count.


@dataclass
class Kiosk:
    directory: Path
    round_ids: set = field(default_factory=set)  # What its store must hold, unless expired.
    erased_ids: set = field(default_factory=set)  # What its store must never hold.
    is_drive_present: bool = True

    @property
    def data_directory(self):
        return self.directory / "data"

    @property
    def backup_path(self):
        return self.directory / "usb" / "backup.db"


def read_round_ids(path):
    return {
        row[0] for row in query_file(path, "SELECT id FROM rounds JOIN tries ON round = number")
    }


class StoreMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=TMPFS_DIRECTORY))
        self.day = 0
        self.rounds = {}
        self.lost_ids = set()  # Erased on some kiosk, or destroyed by the simulated disk.
        self.kiosks = [Kiosk(self.root / "0")]
        self.kiosks[0].backup_path.parent.mkdir(parents=True)
        run_command(self.kiosks[0].data_directory, "pupils", "add", "3")
        self.pupil_ids = self.read_pupil_ids(self.kiosks[0])  # Every id that was ever issued.
        self.play(0, 0)

    def teardown(self):
        shutil.rmtree(self.root)

    def get_kiosk(self, index):
        return self.kiosks[index % len(self.kiosks)]

    def start_kiosk(self, kiosk, date_error=0):
        clock = FakeClock()
        clock.jump(self.day)
        store = open_store(kiosk.data_directory, clock, RETENTION_DAYS)
        if date_error or store.load_classroom().needs_date:
            store.submit_command(SetDate(clock.date + datetime.timedelta(date_error)))
        store.run_maintenance()
        assert store.write_error is None
        return store

    def read_pupil_ids(self, kiosk):
        rows = query_file(kiosk.data_directory / STORE_FILE_NAME, "SELECT id FROM pupils")
        return {pupil_id for (pupil_id,) in rows}

    def select_live_ids(self, round_ids):
        return {key for key in round_ids if self.day - self.rounds[key].day <= RETENTION_DAYS}

    def read_store(self, kiosk):
        return read_round_ids(kiosk.data_directory / STORE_FILE_NAME)

    def adopt_tombstones(self, kiosk):
        rows = query_file(kiosk.data_directory / STORE_FILE_NAME, "SELECT id FROM erased")
        erased_ids = {row[0] for row in rows} & set(self.rounds)
        assert erased_ids <= self.lost_ids
        kiosk.erased_ids |= erased_ids
        kiosk.round_ids -= erased_ids

    @rule(kiosk_index=INDICES, pupil_index=INDICES)
    def play(self, kiosk_index, pupil_index):
        kiosk = self.get_kiosk(kiosk_index)
        store = self.start_kiosk(kiosk)
        pupils = [*store.load_classroom().pupils, None]
        pupil = pupils[pupil_index % len(pupils)]
        record = make_attempt_record(pupil_id=pupil and pupil.id)
        store.submit_command(SaveAttempt(record))
        self.rounds[record.round_id] = Round(record.pupil_id, self.day, self.day)
        kiosk.round_ids.add(record.round_id)

    @rule(kiosk_index=INDICES)
    def undo(self, kiosk_index):
        store = self.start_kiosk(self.get_kiosk(kiosk_index))
        if last_round := store.load_classroom().last_round:
            store.submit_command(SetRoundUndone(last_round.id, not last_round.is_undone))

    @rule(kiosk_index=INDICES)
    def back_up(self, kiosk_index):
        kiosk = self.get_kiosk(kiosk_index)
        result = run_command(kiosk.data_directory, "backup", kiosk.backup_path)
        assert result.exit_status == (0 if kiosk.is_drive_present else 1), result.stderr

    @rule(kiosk_index=INDICES)
    def toggle_drive(self, kiosk_index):
        kiosk = self.get_kiosk(kiosk_index)
        old_name, new_name = ("usb", "unplugged")[:: 1 if kiosk.is_drive_present else -1]
        (kiosk.directory / old_name).rename(kiosk.directory / new_name)
        kiosk.is_drive_present = not kiosk.is_drive_present

    @rule(kiosk_index=INDICES)
    def restore(self, kiosk_index):
        kiosk = self.get_kiosk(kiosk_index)
        if kiosk.backup_path.exists():
            kiosk.round_ids = read_round_ids(kiosk.backup_path) - kiosk.erased_ids - self.lost_ids
            assert run_command(kiosk.data_directory, "restore", kiosk.backup_path).exit_status == 0

    @precondition(lambda self: len(self.kiosks) == 1)
    @rule()
    def copy_card_for_new_class(self):
        original = self.kiosks[0]
        copy = Kiosk(self.root / "1", erased_ids=set(original.erased_ids))
        copy.backup_path.parent.mkdir(parents=True)
        shutil.copytree(original.data_directory, copy.data_directory)
        self.kiosks.append(copy)
        store = self.start_kiosk(copy)
        store.run_erasure(StartNewClass())
        assert self.read_pupil_ids(copy) == set()
        self.pupil_ids |= {add_pupil(store).id for _ in range(2)}

    @rule(kiosk_index=INDICES, is_answered=st.booleans())
    def move_card(self, kiosk_index, is_answered):
        kiosk = self.get_kiosk(kiosk_index)
        # The old directory stays, empty, so that its inode is never reused.
        old_directory = kiosk.data_directory.rename(tempfile.mkdtemp(dir=self.root))
        kiosk.data_directory.mkdir()
        for path in list(old_directory.iterdir()):
            path.rename(kiosk.data_directory / path.name)
        store = self.start_kiosk(kiosk)
        assert store.load_classroom().has_card_moved
        if is_answered:
            store.submit_command(KeepClass())

    @rule(kiosk_index=INDICES)
    def merge_own_backup(self, kiosk_index):
        kiosk = self.get_kiosk(kiosk_index)
        if kiosk.backup_path.exists():
            assert "Merged" in run_command(kiosk.data_directory, "merge", kiosk.backup_path).stdout

    @precondition(lambda self: len(self.kiosks) > 1)
    @rule(kiosk_index=INDICES)
    def merge(self, kiosk_index):
        target = self.get_kiosk(kiosk_index)
        source = self.get_kiosk(kiosk_index + 1)
        assert "Merged" in run_command(target.data_directory, "merge", source.data_directory).stdout
        target.round_ids |= source.round_ids - self.lost_ids
        self.adopt_tombstones(target)

    @rule(kiosk_index=INDICES, pupil_index=INDICES)
    def erase(self, kiosk_index, pupil_index):
        kiosk = self.get_kiosk(kiosk_index)
        store_path = kiosk.data_directory / STORE_FILE_NAME
        pupil_ids = query_file(store_path, "SELECT id FROM pupils ORDER BY number")
        if not pupil_ids:
            return
        (pupil_id,) = pupil_ids[pupil_index % len(pupil_ids)]
        query = f"SELECT id FROM rounds WHERE pupil = '{pupil_id}'"
        paths = [path for path in self.root.rglob("*.db") if "damaged" not in path.parts]
        round_ids = {row[0] for row in query_file(store_path, query)}
        self.lost_ids |= {row[0] for path in paths for row in query_file(path, query)}
        result = run_command(kiosk.data_directory, "erase", "--pupil", pupil_id)
        kiosk.erased_ids |= round_ids
        kiosk.round_ids -= round_ids
        for path in kiosk.directory.rglob("*.db"):  # It is complete, or says where it is not.
            if query_file(path, query):
                assert (result.exit_status, path.name in result.stderr) == (1, True), result

    @rule(
        kiosk_index=INDICES,
        table=st.sampled_from(["tries", "rounds", "pupils", "rounds_by_pupil", "backups"]),
    )
    def corrupt(self, kiosk_index, table):
        kiosk = self.get_kiosk(kiosk_index)
        path = kiosk.data_directory / STORE_FILE_NAME
        if table != "tries":
            run_command(kiosk.data_directory, "backup")
        else:  # Only what a reachable backup holds can survive.
            backups = [
                *kiosk.data_directory.glob("backups/[as]*.db"),
                *kiosk.directory.glob("usb/*.db"),
            ]
            kiosk_id = query_file(path, "SELECT id FROM kiosk")
            own_backups = [b for b in backups if query_file(b, "SELECT id FROM kiosk") == kiosk_id]
            safe_ids = set().union(*map(read_round_ids, own_backups))
            self.lost_ids |= self.read_store(kiosk) - safe_ids
            kiosk.round_ids &= safe_ids
        corrupt_page(path, list_leaf_pages(path, table)[0][0])
        assert "set aside" in self.start_kiosk(kiosk).pending_warnings[0]
        Store(kiosk.data_directory).check_integrity()

    @rule(
        kiosk_index=INDICES,
        column=st.sampled_from(FLIPPED_COLUMNS),
        rng=st.randoms(use_true_random=True),
    )
    def flip_one_bit(self, kiosk_index, column, rng):
        kiosk = self.get_kiosk(kiosk_index)
        path = kiosk.data_directory / STORE_FILE_NAME
        run_command(kiosk.data_directory, "backup")
        if rows := query_file(path, f"SELECT {column} ORDER BY 1"):
            text = rows[0][0].encode()
            match = rng.choice(list(re.finditer(text, path.read_bytes())))
            flip_bit(path, match.start() + rng.randrange(len(text)), rng.randrange(8))
            self.start_kiosk(kiosk)
            Store(kiosk.data_directory).check_integrity()

    @rule(kiosk_index=INDICES)
    def lose_store_file(self, kiosk_index):
        kiosk = self.get_kiosk(kiosk_index)
        run_command(kiosk.data_directory, "backup")
        (kiosk.data_directory / STORE_FILE_NAME).unlink()
        assert self.start_kiosk(kiosk).load_classroom().is_store_recovered

    @rule(kiosk_index=INDICES, date_error=st.sampled_from([-400, 15, 119, 3650]))
    def give_wrong_date(self, kiosk_index, date_error):
        self.start_kiosk(self.get_kiosk(kiosk_index), date_error)
        for _ in range(2):
            self.day += 1
            self.start_kiosk(self.get_kiosk(kiosk_index))
        for round_ in self.rounds.values():  # Those of the last day of use may count from today.
            round_.latest_day = max(round_.latest_day, self.day * (round_.day >= self.day - 2))

    @rule(holiday_length=st.sampled_from([0, 12, 40]))
    def use_for_two_days(self, holiday_length):
        self.day += holiday_length
        expired_ids = {
            key
            for key, round_ in self.rounds.items()
            if self.day - round_.latest_day > RETENTION_DAYS
        }
        for _ in range(2):
            for kiosk in self.kiosks:
                self.start_kiosk(kiosk)
            self.day += 1
        for kiosk in self.kiosks:
            assert not self.read_store(kiosk) & expired_ids

    @invariant()
    def check_store_contents(self):
        for kiosk in self.kiosks:
            stored_ids = self.read_store(kiosk)
            assert self.select_live_ids(kiosk.round_ids) <= stored_ids
            assert not kiosk.erased_ids & stored_ids

    @invariant()
    def check_every_round_has_a_copy(self):
        paths = [path for path in self.root.rglob("*.db") if "damaged" not in path.parts]
        surviving_ids = set().union(*map(read_round_ids, paths))
        assert self.select_live_ids(set(self.rounds) - self.lost_ids) <= surviving_ids

    @invariant()
    def check_pupil_ids_identify_children(self):
        for kiosk in self.kiosks:
            assert self.read_pupil_ids(kiosk) <= self.pupil_ids
            query = "SELECT id, pupil FROM rounds"
            for round_id, pupil_id in query_file(kiosk.data_directory / STORE_FILE_NAME, query):
                assert pupil_id == self.rounds[round_id].pupil_id


@pytest.mark.slow
def test_random_operations_keep_invariants(monkeypatch):
    monkeypatch.setattr("makeaface.storage.spooling.reserve.RESERVE_BYTES", 1)
    options = settings(max_examples=200, stateful_step_count=6, phases=[Phase.generate])
    run_state_machine_as_test(StoreMachine, settings=options)
