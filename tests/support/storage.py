"""Builders for store tests: attempts, a fake clock, exports and disk faults."""

import csv
import datetime
import io
import resource
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path

from makeaface.domain.records import (
    AttemptRecord,
    Outcome,
    TaskType,
    generate_id,
)
from makeaface.domain.store_commands import AddPupil, SaveAttempt
from makeaface.storage import (
    BufferedStore,
    ClockSample,
    ClockSource,
    MemoryStore,
    Store,
    list_incomplete_erasures,
)
from makeaface.storage.database.files import SECONDS_PER_DAY
from makeaface.storage.queries.pupils import add_pupils, insert_pupil
from makeaface.storage.queries.rounds import load_attempts
from makeaface.storage.queries.settings import update_preferences, update_settings
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level
from tests.support.cli import run_cli

START_DATE = datetime.date(2027, 1, 11)
PAGE_BYTES = 4096


class FakeClock:
    def __init__(self, date=START_DATE, source=ClockSource.BATTERY):
        self.date = date
        self.source = source
        self.seconds = 0.0

    def __call__(self):
        return ClockSample(self.date, self.seconds, self.source)

    def advance(self, days=0, seconds=0):
        """Simulate running time."""
        self.jump(days)
        self.seconds += days * SECONDS_PER_DAY + seconds

    def jump(self, days):
        """Simulate a clock step, or time spent switched off."""
        self.date += datetime.timedelta(days)


def make_attempt_record(**fields):
    defaults = {
        "round_id": generate_id(),
        "activity": "request",
        "task": TaskType.REQUEST,
        "target": Expression.HAPPY,
        "cue_number": 1,
        "level": Level.USUAL,
        "outcome": Outcome.SCORED,
        "score": None if "outcome" in fields else 7.5,
        "scorer": "network",
        "model": "model-a",
    }
    return AttemptRecord(**defaults | fields)


def add_pupil(store, code=None):
    """Issue `code` or the next free one, and return the pupil."""
    code = code or store.load_classroom().free_codes[0]
    store.submit_command(AddPupil(code))
    return next(pupil for pupil in store.load_classroom().pupils if pupil.code == code)


def play_round(store, pupil_id=None, **fields):
    """Store a round of four attempts, and return its id."""
    fields = {"round_id": generate_id(), "pupil_id": pupil_id} | fields
    for cue_number, target in enumerate(DEFAULT_EXPRESSIONS, 1):
        store.submit_command(
            SaveAttempt(
                make_attempt_record(**{"cue_number": cue_number, "target": target} | fields)
            )
        )
    return fields["round_id"]


def create_classroom(data_directory, pupils=2):
    """Store a round for each of `pupils` new pupils and for a guest. Return the pupils.

    Each round's `model` names its player, so that a test can search files for it.
    """
    with BufferedStore(data_directory, read_clock=FakeClock()) as store:
        new_pupils = [add_pupil(store) for _ in range(pupils)]
        for pupil in new_pupils:
            play_round(store, pupil.id, model=f"trace of {pupil.code}")
        play_round(store, model="trace of a guest")
    return new_pupils


def read_attempts(connection):
    """Return the attempts of every round that is not undone, in order."""
    return load_attempts(connection, "NOT undone")


def read_stored_attempts(data_directory):
    with Store(data_directory).open_snapshot() as connection:
        return read_attempts(connection)


def read_buffered_attempts(store):
    with store.store.open_reader() as session:
        return read_attempts(session.connection)


def read_incomplete_erasures(data_directory):
    with Store(data_directory).open_reader() as session:
        return list_incomplete_erasures(session)


def run_sql(data_directory, statement, *parameters):
    with Store(data_directory).open_writer() as session:
        return session.connection.execute(statement, parameters).fetchall()


def run_command(data_directory, *argv):
    return run_cli(*argv, "--data-dir", data_directory)


def export_rows(data_directory, *options):
    result = run_command(data_directory, "export", *options)
    assert result.exit_status == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def find_files_containing(text, directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return [path for path in paths if text.encode() in path.read_bytes()]


def load_released_store(path, script_name):
    """Create `path` from a dump of what a release stored."""
    path.parent.mkdir(exist_ok=True)
    script_path = Path(__file__).parents[1] / "contracts" / f"{script_name}.sql"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script_path.read_text())
    return path


def query_file(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def list_leaf_pages(path, table):
    """Return (page number, row count) for each leaf page of `table`, in key order."""
    query = f"SELECT pageno, ncell FROM dbstat WHERE name = '{table}' AND pagetype = 'leaf'"
    return query_file(path, f"{query} ORDER BY path")


def corrupt_page(path, page_number):
    with path.open("r+b") as stream:
        stream.seek((page_number - 1) * PAGE_BYTES)
        stream.write(bytes(PAGE_BYTES))


def flip_bit(path, offset, bit_index):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1 << bit_index
    path.write_bytes(data)


@contextmanager
def simulate_full_disk():
    """Make every write to a regular file fail in this process."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def open_store(data_directory, clock=None, retention_days=180):
    return BufferedStore(data_directory, retention_days, clock or FakeClock())


def create_memory_store(classroom):
    """Return a store in memory with the pupils, settings, profiles and date of `classroom`."""
    store = MemoryStore()
    with store.open_writer() as session:
        connection = session.connection
        update_settings(connection, None, vars(classroom.settings))
        update_preferences(connection, **vars(classroom.preferences))
        for pupil in classroom.pupils:
            insert_pupil(connection, pupil)
        for pupil_id, settings in classroom.pupil_settings.items():
            update_settings(connection, pupil_id, vars(settings))
        for pupil_id, profile in classroom.profiles.items():
            connection.execute(
                "INSERT INTO profiles VALUES (?, ?, ?, ?, 0)", [pupil_id, *astuple(profile)]
            )
    source = ClockSource.NONE if classroom.needs_date else ClockSource.BATTERY
    return open_store(store, FakeClock(classroom.today, source))


def export_sorted_rows(data_directory):
    return sorted(tuple(row.values()) for row in export_rows(data_directory, "--undone"))


def fill_store(data_directory, attempt_count, pupil_count=30):
    """Add rounds of four attempts over 180 days, shared between `pupil_count` pupils and guests."""
    with Store(data_directory).open_writer() as session:
        add_pupils(session.connection, pupil_count)
    insert_rounds(data_directory, attempt_count, pupil_count)


def insert_rounds(data_directory, attempt_count, pupil_count=30):
    """This also fills a store of version 2, for a benchmark's baseline."""
    with closing(sqlite3.connect(data_directory / "scores.db")) as connection, connection:
        is_version_2 = connection.execute("PRAGMA user_version").fetchone() == (2,)
        age_columns = (
            "running_day, certain_by" if is_version_2 else "revision, retention_start_date"
        )
        connection.execute("BEGIN")
        connection.execute(
            f"""WITH RECURSIVE counter (n) AS
                (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < :round_count)
            INSERT INTO rounds (id, kiosk, pupil, date, date_trusted, activity, {age_columns})
            SELECT lower(hex(randomblob(8))), (SELECT id FROM kiosk),
                (SELECT id FROM pupils WHERE number = n % (:pupil_count + 10)),
                day, true, 'request', 0, day
            FROM (SELECT n, date('2027-01-04', (n * 180 / :round_count) || ' days') AS day
                FROM counter)""",
            {"round_count": attempt_count // 4, "pupil_count": pupil_count},
        )
        connection.execute("""
            INSERT INTO tries (round, place, attempt, task, target, level, outcome, score,
                corrected, not_at_rest, counts, scorer, model, pass_threshold, passed)
            SELECT number, key + 1, 1, iif(number % 2, 'request', 'imitate'), value, 'usual',
                'scored', (number * 37 + key * 211) % 1000 / 100.0, true, false,
                (number + key) % 20 = 0, 'network', 'a0b1c2d3e4f5',
                5.0, (number * 37 + key * 211) % 1000 >= 500
            FROM rounds CROSS JOIN json_each('["neutral", "happy", "sad", "angry"]')""")
