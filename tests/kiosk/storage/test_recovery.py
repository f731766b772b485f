import random
import shutil
from pathlib import Path

import pytest

from makeaface.domain.goals import Goal
from makeaface.domain.store_commands import (
    AcknowledgeRecovery,
    AwardSticker,
    SaveAttempt,
    SetGoal,
    UpdatePreferences,
    UpdateSettings,
)
from makeaface.storage import ClockSource, Store
from makeaface.storage.database.files import STORE_FILE_NAME
from makeaface_models.expressions import Expression
from tests.support.storage import (
    PAGE_BYTES,
    FakeClock,
    corrupt_page,
    create_classroom,
    export_rows,
    export_sorted_rows,
    fill_store,
    find_files_containing,
    flip_bit,
    list_leaf_pages,
    make_attempt_record,
    open_store,
    play_round,
    query_file,
    read_buffered_attempts,
    run_command,
    run_sql,
)


@pytest.fixture(scope="module")
def store_bytes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("intact")
    fill_store(directory, 400)
    return (directory / STORE_FILE_NAME).read_bytes()


def corrupt_leaf_pages(data_directory, table, indices):
    """Return the number of rows on those pages."""
    path = data_directory / STORE_FILE_NAME
    pages = list_leaf_pages(path, table)
    for index in indices:
        corrupt_page(path, pages[index][0])
    return sum(pages[index][1] for index in indices)


@pytest.mark.parametrize(
    ("corrupt_bytes", "min_attempt_count"),
    [
        (lambda data: b"not a store" * 99, 0),
        (lambda data: bytes(100) + data[100:], 0),
        (lambda data: data[:-PAGE_BYTES], 300),
        (
            lambda data: data[: -4 * PAGE_BYTES] + b"\xff" * PAGE_BYTES + data[-3 * PAGE_BYTES :],
            300,
        ),
    ],
)
def test_corrupt_store_is_set_aside_and_salvaged(
    tmp_path, store_bytes, corrupt_bytes, min_attempt_count
):
    (tmp_path / STORE_FILE_NAME).write_bytes(data := corrupt_bytes(store_bytes))
    with open_store(tmp_path) as store:
        store.submit_command(SaveAttempt(make_attempt_record()))
        assert store.write_error is None
        assert "set aside" in store.pending_warnings[0]
        assert len(read_buffered_attempts(store)) > min_attempt_count
    assert [path.read_bytes() for path in tmp_path.glob("damaged/*.db")] == [data]


def test_recovery_reads_every_row_between_corrupt_pages(tmp_path):
    fill_store(tmp_path, 8000)
    lost_count = corrupt_leaf_pages(tmp_path, "tries", [2, 60, 61, -3])
    open_store(tmp_path).close()
    # The row between two adjacent leaves is in their parent page, and cannot be sought.
    assert len(export_rows(tmp_path)) >= 8000 - lost_count - 1


def test_recovery_rebuilds_lost_rounds_from_indexes(tmp_path):
    fill_store(tmp_path, 2000)
    columns = ("round", "pupil_id", "place", "score")
    expected = [[row[name] for name in columns] for row in export_rows(tmp_path)]
    corrupt_leaf_pages(tmp_path, "rounds", [1, -1])
    open_store(tmp_path).close()
    assert [[row[name] for name in columns] for row in export_rows(tmp_path)] == expected


@pytest.mark.parametrize(
    "table", ["tries", "rounds", "pupils", "kiosk", "backups", "sqlite_schema"]
)
@pytest.mark.parametrize("is_external", [False, True])
def test_recovery_completes_lost_rows_from_backup(tmp_path, data_directory, table, is_external):
    fill_store(data_directory, 800)
    if is_external:
        run_command(data_directory, "backup", tmp_path / "usb.db")
    if not is_external or table in ("backups", "sqlite_schema"):  # The registry is lost.
        with open_store(data_directory) as store:
            store.run_maintenance()
    expected = export_rows(data_directory)
    corrupt_leaf_pages(data_directory, table, [0, -1])
    with open_store(data_directory) as store:
        assert "set aside" in store.pending_warnings[0]
    assert export_rows(data_directory) == expected
    Store(data_directory).check_integrity()


def test_recovery_does_not_revive_erased_pupil(tmp_path, data_directory):
    create_classroom(data_directory)
    run_command(data_directory, "backup", tmp_path / "usb.db")
    (tmp_path / "usb.db").rename(tmp_path / "unplugged")
    run_command(data_directory, "erase", "--pupil", "blue fox")
    (tmp_path / "unplugged").rename(tmp_path / "usb.db")
    corrupt_leaf_pages(data_directory, "tries", [0])
    open_store(data_directory).close()
    assert {row["pupil"] for row in export_rows(data_directory)} == {"red cat", ""}


def test_corruption_under_running_kiosk_is_recovered_on_read(tmp_path):
    pupils = create_classroom(tmp_path)
    with open_store(tmp_path) as store:
        store.run_maintenance()
        corrupt_leaf_pages(tmp_path, "pupils", [0])
        assert store.load_classroom().pupils == tuple(pupils)


def test_damaged_store_is_deleted_after_thirty_days(tmp_path):
    (tmp_path / STORE_FILE_NAME).write_text("rubbish" * 99)
    clock = FakeClock(source=ClockSource.NETWORK)
    file_counts = []
    with open_store(tmp_path, clock) as store:
        for day_count in (0, 1, 30, 1):
            clock.advance(day_count)
            store.run_maintenance()
            file_counts.append(len(list(tmp_path.glob("damaged/*"))))
    assert file_counts == [1, 1, 1, 0]


def test_erasure_saves_readable_rows_of_damaged_file_before_deleting_it(tmp_path):
    create_classroom(tmp_path)
    (tmp_path / "damaged").mkdir()
    damaged_path = shutil.copy(tmp_path / STORE_FILE_NAME, tmp_path / "damaged" / "scores-1.db")
    run_sql(tmp_path, "DELETE FROM rounds")  # As if an earlier recovery had missed them.
    assert run_command(tmp_path, "erase", "--pupil", "blue fox").exit_status == 0
    assert (damaged_path.exists(), find_files_containing("blue fox", tmp_path)) == (False, [])
    run_command(tmp_path, "merge", *tmp_path.glob("backups/salvaged-*"))
    assert len(export_rows(tmp_path)) == 8


def test_restore_repairs_store_corrupted_under_running_kiosk(tmp_path, data_directory):
    create_classroom(data_directory)
    run_command(data_directory, "backup", tmp_path / "good.db")
    with open_store(data_directory) as store:
        (data_directory / STORE_FILE_NAME).write_text("rubbish" * 999)
        assert run_command(data_directory, "restore", tmp_path / "good.db").exit_status == 0
        play_round(store)
    assert len(export_rows(data_directory)) == 16


@pytest.fixture(scope="module")
def backed_up_directory(tmp_path_factory):
    """A store with a row of most kinds, all of which are in its automatic backup."""
    directory = tmp_path_factory.mktemp("backed-up")
    fox, cat = create_classroom(directory)
    with open_store(directory) as store:
        for _ in range(4):
            play_round(store, cat.id, avatar="mia", is_passed=True, pass_threshold=5.0)
        store.submit_command(SetGoal(fox.id, Goal(Expression.SAD)))
        store.submit_command(AwardSticker(fox.id, "a round"))
        store.submit_command(UpdateSettings(fox.id, {"plan": ("story",), "level": "gentle"}))
        store.submit_command(UpdatePreferences({"staff_code_hash": "a hash", "language": "fr"}))
        store.run_maintenance()
    return directory


def copy_card(source, destination):
    shutil.copytree(source, destination, ignore=shutil.ignore_patterns("reserve"))
    return destination / STORE_FILE_NAME


@pytest.mark.parametrize("has_backup", [True, False])
def test_flipped_bit_in_expression_is_repaired(backed_up_directory, data_directory, has_backup):
    path = copy_card(backed_up_directory, data_directory)
    if not has_backup:
        shutil.rmtree(data_directory / "backups")
    path.write_bytes(path.read_bytes().replace(b"angry", b"aogry", 1))
    result = run_command(data_directory, "backup")
    assert (result.exit_status, "is damaged" in result.stderr) == (1, True)
    assert open_store(data_directory).load_classroom().is_store_recovered
    assert export_rows(data_directory) == export_rows(backed_up_directory)


def list_used_offsets(path):
    """Return the offsets of the bytes that hold rows, index entries or their pointers."""
    data = path.read_bytes()
    offsets = []
    for start, name in query_file(path, f"SELECT (pageno - 1) * {PAGE_BYTES}, name FROM dbstat"):
        page_offsets = [start + index for index in range(PAGE_BYTES) if data[start + index]]
        offsets += page_offsets[100::20] if name == "sqlite_schema" else page_offsets
    return offsets


@pytest.mark.parametrize("flip_count", [25, pytest.param(150, marks=pytest.mark.slow)])
def test_random_flipped_bit_never_stops_kiosk_or_doubles_anything(
    backed_up_directory, tmp_path, flip_count
):
    rng = random.Random(flip_count)
    offsets = list_used_offsets(backed_up_directory / STORE_FILE_NAME)
    expected_rows = export_sorted_rows(backed_up_directory)
    recovery_count = 0
    for _ in range(flip_count):
        flip = rng.choice(offsets), rng.randrange(8)
        flip_bit(copy_card(backed_up_directory, tmp_path / "card"), *flip)
        with open_store(tmp_path / "card") as store:
            store.run_maintenance()
            classroom = store.load_classroom()
            assert [pupil.code for pupil in classroom.pupils] == ["blue fox", "red cat"], flip
            assert all(store.load_progress(pupil.id).round_count for pupil in classroom.pupils)
            rows = export_sorted_rows(tmp_path / "card")
            assert len(rows) == len(expected_rows), flip
            if classroom.is_store_recovered:
                recovery_count += 1
                assert rows == expected_rows, flip
            play_round(store)
            assert store.write_error is None, flip
        shutil.rmtree(tmp_path / "card")
    assert recovery_count > flip_count / 2


@pytest.mark.parametrize("first_argv", [None, ["pupils", "add", "red owl"]])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_missing_or_empty_store_is_recovered_and_staff_are_told(
    backed_up_directory, data_directory, damage, first_argv
):
    damage(copy_card(backed_up_directory, data_directory))
    result = run_command(data_directory, "export")
    assert (result.exit_status, "is missing or empty" in result.stderr) == (1, True)
    if first_argv:
        run_command(data_directory, *first_argv)
    with open_store(data_directory) as store:
        classroom = store.load_classroom()
        assert (classroom.is_store_recovered, classroom.preferences.staff_code_hash) == (
            True,
            "a hash",
        )
        store.submit_command(AcknowledgeRecovery())
        assert not store.load_classroom().is_store_recovered
    assert export_rows(data_directory) == export_rows(backed_up_directory)


def test_missing_store_takes_preferences_from_newest_backup(data_directory):
    clock = FakeClock()
    with open_store(data_directory, clock) as store:
        store.submit_command(UpdatePreferences({"staff_code_hash": "old"}))
        run_command(data_directory, "backup")
        store.submit_command(UpdatePreferences({"staff_code_hash": "new"}))
        store.run_maintenance()
    (data_directory / STORE_FILE_NAME).unlink()
    assert open_store(data_directory).load_classroom().preferences.staff_code_hash == "new"


def test_erasure_stays_incomplete_after_store_is_lost(tmp_path, data_directory):
    create_classroom(data_directory)
    open_store(data_directory).run_maintenance()
    run_command(data_directory, "backup", tmp_path / "usb.db")
    (tmp_path / "usb.db").rename(tmp_path / "unplugged")
    run_command(data_directory, "erase", "--pupil", "blue fox")
    (data_directory / STORE_FILE_NAME).unlink()
    classroom = open_store(data_directory).load_classroom()
    assert (len(classroom.pupils), classroom.unerased_backups) == (1, ("usb.db",))
