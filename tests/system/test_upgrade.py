"""An upgrade from release 0.1.0, with a used store and an edited config."""

import json
import os
import sys
from types import SimpleNamespace

import pytest

from tests.support.waiting import wait_until
from tests.system.container import APT_GET
from tests.system.machine import (
    CONFIG_PATH,
    REPOSITORY,
    ROOTS_DIRECTORY,
    VERSION,
    VIDEO_PATH,
    get_package_path,
    run_command,
)

RELEASE_COMMIT = "2fd5fd8"
RELEASE_PACKAGE_PATH = ROOTS_DIRECTORY / "makeaface_0.1.0_amd64.deb"
DATA_DIRECTORY = "/var/lib/makeaface"
EXPORT_COMMAND = "makeaface export --format json --undone"
DUMP_PROGRAM = f"""
import json, sqlite3
store = sqlite3.connect("file:{DATA_DIRECTORY}/scores.db?mode=ro", uri=True)
store.row_factory = sqlite3.Row
tables = ["pupils", "rounds", "tries", "erased"]
print(json.dumps({{t: list(map(dict, store.execute("SELECT * FROM " + t))) for t in tables}}))
"""


def build_release_package(source_directory):
    archive_path = source_directory / "source.tar"
    run_command("git", "archive", "--output", archive_path, RELEASE_COMMIT, cwd=REPOSITORY)
    options = {"cwd": source_directory, "env": os.environ | {"PYTHON": sys.executable}}
    run_command("tar", "-xf", archive_path, **options)
    run_command(sys.executable, "-m", "build", "--wheel", **options)
    (wheel_path,) = source_directory.glob("dist/*.whl")
    run_command("deploy/build-deb", wheel_path, "amd64", ROOTS_DIRECTORY, **options)


def capture_snapshot(kiosk):
    return SimpleNamespace(
        config=kiosk.get_output(f"cat {CONFIG_PATH}"),
        attempts=json.loads(kiosk.get_output(EXPORT_COMMAND)),
        tables=json.loads(kiosk.get_output(f"runuser -u makeaface -- python3 -c '{DUMP_PROGRAM}'")),
        backup_names=set(kiosk.get_output(f"ls {DATA_DIRECTORY}/backups").split()),
    )


def play_round(kiosk, *, pupil_count):
    """Select the `pupil_count`th pupil (0 is a guest), and play until one attempt has a score."""
    attempt_count = len(kiosk.export_attempts())
    for _ in range(pupil_count):
        kiosk.press_button("next")
    kiosk.start_round()
    wait_until(
        lambda: any(row["score"] is not None for row in kiosk.export_attempts()[attempt_count:]),
        timeout_seconds=240,
    )
    kiosk.press_button("break")
    kiosk.press_button("next")
    kiosk.wait_for_status_text("Ready")


@pytest.fixture(scope="module")
def kiosk(container_factory, tmp_path_factory):
    """A container in which release 0.1.0 has been configured and used."""
    container = container_factory()
    if not RELEASE_PACKAGE_PATH.exists():
        build_release_package(tmp_path_factory.mktemp("release"))
    container.upload_file(RELEASE_PACKAGE_PATH, "/srv/old.deb")
    container.upload_file(get_package_path("amd64"), "/srv/new.deb")
    container.run_script(f"{APT_GET} install /srv/old.deb")
    container.edit_config(
        camera_source=VIDEO_PATH,
        panel_kind="fake",
        display_kind="fake",
        speaker_kind="fake",
        speaker_volume_percent=35,
    )
    container.run_script(f"""
        sed -i 's/^language = .*/language = "fr"  # Salle 4/' {CONFIG_PATH}
        systemctl reload makeaface
        makeaface pupils add 3""")
    container.wait_for_status_text("Ready")
    play_round(container, pupil_count=1)
    container.run_script("makeaface backup; makeaface backup /root/old-copy")
    return container


@pytest.fixture(scope="module")
def old_snapshot(kiosk):
    """The state before the upgrade, which this fixture then performs."""
    snapshot = capture_snapshot(kiosk)
    # Enter accepts dpkg's default for an edited conffile, which is to keep it.
    kiosk.run_script(f"echo | {APT_GET} install /srv/new.deb")
    kiosk.wait_for_status_text("Ready")
    return snapshot


def select_columns(rows, old_rows):
    return [{name: row[name] for name in old_rows[0]} for row in rows] if old_rows else rows


def rename_columns(old_row):
    """Running days no longer count towards retention."""
    new_names = {"certain_by": "retention_start_date"}
    return {new_names.get(name, name): old_row[name] for name in old_row.keys() - {"running_day"}}


def test_upgrade_runs_new_version_with_edited_config(kiosk, old_snapshot):
    status = kiosk.get_status()
    assert VERSION != "0.1.0"
    assert (status["version"], status["language"], status["faults"]) == (VERSION, "fr", [])
    assert capture_snapshot(kiosk).config == old_snapshot.config
    kiosk.run_script("makeaface doctor")


def test_upgrade_keeps_every_row_and_backup(kiosk, old_snapshot):
    snapshot = capture_snapshot(kiosk)
    assert len(old_snapshot.tables["pupils"]) == 3
    assert any(row["pupil"] and row["score"] is not None for row in old_snapshot.attempts)
    assert select_columns(snapshot.attempts, old_snapshot.attempts) == old_snapshot.attempts
    for name, old_rows in old_snapshot.tables.items():
        old_rows = [rename_columns(row) for row in old_rows]
        assert select_columns(snapshot.tables[name], old_rows) == old_rows, name
    assert snapshot.backup_names >= old_snapshot.backup_names


def test_upgrade_removes_old_modules_and_keeps_ownership(kiosk, old_snapshot):
    module_names = kiosk.get_output("ls /usr/lib/makeaface/common").split()
    assert not {"kiosk", "models", "firmware"} & set(module_names)
    assert kiosk.get_output(f"find {DATA_DIRECTORY} ! -user makeaface") == ""


def test_upgraded_kiosk_scores_under_same_id_and_restores_old_backup(kiosk, old_snapshot):
    play_round(kiosk, pupil_count=0)
    assert {row["kiosk"] for row in kiosk.export_attempts()} == {old_snapshot.attempts[0]["kiosk"]}
    kiosk.run_script("makeaface restore /root/old-copy")
    assert (
        select_columns(capture_snapshot(kiosk).attempts, old_snapshot.attempts)
        == old_snapshot.attempts
    )
