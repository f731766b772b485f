import itertools
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from makeaface.domain.store_commands import AcceptAttempt, MoveRound, SetRoundUndone
from makeaface.storage.database.files import STORE_FILE_NAME
from tests.support.storage import (
    PAGE_BYTES,
    add_pupil,
    create_classroom,
    export_rows,
    export_sorted_rows,
    open_store,
    play_round,
    query_file,
    run_command,
)


def test_merge_keeps_same_code_on_two_kiosks_as_two_pupils(tmp_path):
    target = tmp_path / "a"
    first_fox, _ = create_classroom(target)
    second_fox, _ = create_classroom(tmp_path / "b")
    result = run_command(target, "merge", tmp_path / "b", tmp_path / "b")
    assert [line.partition(". ")[2] for line in result.stdout.splitlines()] == [
        "New tries: 12. New pupils: 2.",
        "New tries: 0. New pupils: 0.",
    ]
    assert len({row["pupil"] for row in export_rows(target)}) == 5
    pupils = open_store(target).load_classroom().pupils
    assert (pupils[0], len(pupils)) == (first_fox, 2)
    for command in ("erase", "report"):
        result = run_command(target, command, "--pupil", "blue fox")
        assert (result.exit_status, "ambiguous" in result.stderr) == (1, True)
    assert len(export_rows(target)) == 24
    run_command(target, "erase", "--pupil", f"Blue-Fox {second_fox.id[:4]}")
    pupil_ids = {row["pupil_id"] for row in export_rows(target)}
    assert (first_fox.id in pupil_ids, second_fox.id in pupil_ids) == (True, False)


def test_merge_names_bad_sources_and_merges_the_rest(tmp_path):
    create_classroom(tmp_path / "a")
    original_bytes = (tmp_path / "a" / STORE_FILE_NAME).read_bytes()
    (tmp_path / "notes.db").write_text("my notes" * 99)
    (tmp_path / "empty.db").touch()
    (tmp_path / "cut.db").write_bytes(original_bytes[:-PAGE_BYTES])
    query_file(tmp_path / "foreign.db", "CREATE TABLE tries (x)")
    bad_paths = [tmp_path / f"{name}.db" for name in ("notes", "empty", "cut", "foreign", "absent")]
    result = run_command(tmp_path / "all", "merge", *bad_paths, tmp_path / "a")
    assert result.exit_status == 1
    assert all(str(path) in result.stderr for path in bad_paths)
    assert (tmp_path / "a" / STORE_FILE_NAME).read_bytes() == original_bytes
    for path in bad_paths:
        assert run_command(tmp_path / "all", "restore", path).exit_status == 1
    assert export_sorted_rows(tmp_path / "all") == export_sorted_rows(tmp_path / "a")


ACTIONS = st.sampled_from(["play", "play", "undo", "move", "override", "erase", "backup"])


@pytest.mark.slow
@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.integers(0, 1), ACTIONS, st.integers(0, 2)), min_size=6, max_size=16),
    st.randoms(),
)
def test_merge_in_any_order_equals_union_of_kiosks(tmp_path_factory, steps, rng):
    root = tmp_path_factory.mktemp("merge")
    directories = [root / "a", root / "b"]
    stores = [open_store(directory) for directory in directories]
    player_ids = [[add_pupil(store).id, add_pupil(store).id, None] for store in stores]
    sources = []
    erased_ids = []
    for kiosk_index, action, player_index in steps:
        store = stores[kiosk_index]
        pupil_id = player_ids[kiosk_index][player_index]
        last_round = store.load_classroom().last_round
        if action == "play":
            play_round(store, pupil_id)
        elif action == "backup":  # And carried out of reach.
            path = run_command(directories[kiosk_index], "backup").stdout.strip()
            sources.append(shutil.move(path, root / f"{len(sources)}.db"))
        elif action == "erase" and pupil_id:
            run_command(directories[kiosk_index], "erase", "--pupil", pupil_id)
            erased_ids.append(pupil_id)
        elif action == "undo" and last_round:
            store.submit_command(SetRoundUndone(last_round.id, not last_round.is_undone))
        elif action == "move" and last_round:
            store.submit_command(MoveRound(last_round.id, pupil_id))
        elif action == "override" and last_round:
            store.submit_command(AcceptAttempt(last_round.id, player_index + 1, 1))
    sources = (sources + directories) * 2
    rng.shuffle(sources)
    assert run_command(root / "all", "merge", *sources).exit_status == 0

    def list_rows(*directories):
        rows = itertools.chain(*(export_rows(path, "--undone") for path in directories))
        return sorted(tuple((row | {"pupil": ""}).values()) for row in rows)

    assert list_rows(root / "all") == list_rows(*directories)
    listing = run_command(root / "all", "pupils", "list").stdout
    assert not any(pupil_id in listing for pupil_id in erased_ids)
