import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.domain.store_commands import SaveAttempt
from makeaface.storage import Store
from makeaface.storage.database import schema, tables
from makeaface.storage.database.files import STORE_FILE_NAME
from makeaface.storage.queries.export import ATTEMPTS
from makeaface.storage.validation.values import VALIDATORS
from tests.support.storage import (
    create_classroom,
    export_rows,
    find_files_containing,
    make_attempt_record,
    open_store,
    query_file,
    run_command,
)

DOCS_DIRECTORY = Path(__file__).parents[3] / "docs"
VERSION_1_ROWS = [("blue fox", "7.5", "false"), ("", "", "true")]


def summarize_export(data_directory):
    return [(row["pupil"], row["score"], row["counts"]) for row in export_rows(data_directory)]


def test_newer_store_is_left_untouched(tmp_path):
    create_classroom(tmp_path)
    path = tmp_path / STORE_FILE_NAME
    query_file(path, "PRAGMA user_version = 99")
    original_bytes = path.read_bytes()
    with open_store(tmp_path) as store:
        store.submit_command(SaveAttempt(make_attempt_record()))
        store.run_maintenance()
        assert "newer makeaface" in str(store.write_error)
    for argv in (["export"], ["backup"], ["erase", "--all"], ["pupils", "add"]):
        result = run_command(tmp_path, *argv)
        assert (result.exit_status, "newer makeaface" in result.stderr) == (1, True)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], original_bytes)


@pytest.mark.parametrize(
    ("scorer", "level", "score", "expected"),
    [
        ("network", "usual", 7.9, ("8.0", "false")),
        ("network", "usual", 8.0, ("8.0", "true")),
        ("network", "gentle", 4.1, ("4.1", "true")),
        ("movement", "usual", 5.0, ("5.0", "true")),
    ],
)
def test_version_1_attempt_gets_pass_mark_of_its_release(
    version_1_directory, scorer, level, score, expected
):
    with closing(sqlite3.connect(version_1_directory / STORE_FILE_NAME)) as connection, connection:
        query = "UPDATE tries SET scorer = ?, level = ?, score = ? WHERE round = 1"
        connection.execute(query, [scorer, level, score])
    row = export_rows(version_1_directory)[0]
    assert (row["pass_threshold"], row["passed"]) == expected


def test_every_activity_can_be_stored():
    assert all(map(VALIDATORS["activity"], ACTIVITIES))


def test_version_1_store_opens_with_ids_settings_and_attempts(version_1_directory):
    original_rows = export_rows(version_1_directory)
    with open_store(version_1_directory) as store:
        store.run_maintenance()
        (fox,) = store.load_classroom().pupils
        assert store.load_classroom().get_settings(fox.id).is_sound_enabled is False
    assert export_rows(version_1_directory) == original_rows
    assert summarize_export(version_1_directory) == VERSION_1_ROWS


@pytest.mark.parametrize("command", ["restore", "merge"])
def test_version_1_backup_is_imported_unchanged(version_1_directory, data_directory, command):
    path = Path(run_command(version_1_directory, "backup").stdout.strip())
    original_bytes = path.read_bytes()
    assert run_command(data_directory, command, path).exit_status == 0
    open_store(data_directory).close()
    assert export_rows(data_directory) == export_rows(version_1_directory)
    assert path.read_bytes() == original_bytes


def test_erasure_migrates_and_prunes_version_1_backup(version_1_directory):
    assert run_command(version_1_directory, "erase", "--pupil", "blue fox").exit_status == 0
    (path,) = version_1_directory.glob("backups/version-1-*.db")
    assert query_file(path, "SELECT * FROM pragma_user_version, (SELECT count(*) FROM tries)") == [
        (len(schema.MIGRATIONS), 1)
    ]
    assert find_files_containing("blue fox", version_1_directory) == []


@pytest.mark.parametrize(("statement", "is_valid"), [("SELECT 1", True), ("SELECT typo", False)])
def test_migration_is_atomic_and_follows_backup(version_1_directory, statement, is_valid):
    schema.MIGRATIONS.append(("ALTER TABLE kiosk ADD COLUMN room TEXT", statement))
    try:
        assert (run_command(version_1_directory, "pupils", "add").exit_status == 0) == is_valid
    finally:
        schema.MIGRATIONS.pop()
    columns = query_file(version_1_directory / STORE_FILE_NAME, "PRAGMA table_info(kiosk)")
    assert ("room" in [column[1] for column in columns]) == is_valid
    (path,) = version_1_directory.glob("backups/version-1-*.db")
    assert query_file(path, "SELECT count(*) FROM tries") == [(2,)]
    assert query_file(path, "PRAGMA user_version") == [(1,)]  # The older package can restore it.


def test_privacy_page_explains_every_stored_field(tmp_path):
    text = (DOCS_DIRECTORY / "privacy.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| (`.+?) \|", text, re.MULTILINE)
    documented = {(table, name) for table, names in rows for name in re.findall(r"`(\w+)`", names)}
    with Store(tmp_path).open_writer() as session:
        connection = session.connection
        table_names = schema.list_tables(connection)
        assert documented == {
            (table, name)
            for table in table_names
            for name in schema.list_columns(connection, table)
        }
    assert set(table_names) == set(tables.list_declared_tables())


def test_commands_page_explains_every_exported_column():
    section = (DOCS_DIRECTORY / "commands.md").read_text().partition("## export")[2]
    cells = re.findall(r"^\| (`.+?) \|", section.partition("\n## ")[0], re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", " ".join(cells))) >= set(ATTEMPTS.columns)


def test_rows_and_file_names_have_no_time_of_day(tmp_path):
    create_classroom(tmp_path)
    run_command(tmp_path, "backup")
    with Store(tmp_path).open_writer() as session:
        connection = session.connection
        text = "\n".join([*connection.iterdump(), *(path.name for path in tmp_path.rglob("*"))])
    assert not re.search(r"\d:\d\d|\d{6}", text)


def test_parents_notice_states_the_retention_rule_word_for_word():
    text = " ".join((DOCS_DIRECTORY / "privacy.md").read_text().replace("\n>", " ").split())
    first_rule, second_rule = re.findall(r"Points are kept for .+? network\.", text)
    assert first_rule == second_rule.replace("[180]", "180")
