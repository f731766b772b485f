"""The service under systemd, from `apt install` to `apt purge`. The tests depend on their order."""

import json
import subprocess

import pytest

from tests.support.waiting import wait_until
from tests.system.container import APT_GET
from tests.system.machine import CONFIG_PATH, VIDEO_PATH, get_package_path


@pytest.fixture(scope="module")
def kiosk(container_factory):
    container = container_factory()
    container.upload_file(get_package_path("amd64"), "/srv/makeaface.deb")
    container.run_script(f"{APT_GET} install /srv/makeaface.deb")
    return container


@pytest.fixture(autouse=True)
def journal_on_failure(kiosk):
    yield
    print(kiosk.read_journal()[-4000:])


def read_schema_versions(kiosk, pattern):
    query = "sqlite3.connect(path).execute('PRAGMA user_version')"
    program = f"import sqlite3, sys\nfor path in sys.argv[1:]: print(*next({query}))"
    return set(map(int, kiosk.get_output(f'python3 -c "{program}" {pattern}').split()))


def test_install_without_devices_starts_service_and_reports_fault(kiosk):
    assert kiosk.get_output("systemctl is-enabled makeaface") == "enabled"
    assert kiosk.get_unit_property("ActiveState") == "active"
    kiosk.wait_for_status_text("amera")
    assert kiosk.get_exit_status("makeaface status") == 1
    assert kiosk.get_unit_property("NRestarts") == "0"


def test_package_excludes_lab_and_numpy(kiosk):
    files = kiosk.get_output("dpkg --listfiles makeaface")
    assert "/makeaface_models/weights/" in files
    assert not [name for name in ("/makeaface_lab/", "/numpy/") if name in files]
    result = kiosk.run_script("makeaface lab evaluate", check=False)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr


def test_reload_switches_to_video_and_fake_devices(kiosk):
    pid = kiosk.get_unit_property("MainPID")
    kiosk.edit_config(
        camera_source=VIDEO_PATH, panel_kind="fake", display_kind="fake", speaker_kind="fake"
    )
    kiosk.run_script("systemctl reload makeaface")
    wait_until(lambda: kiosk.get_unit_property("StatusText") == "Ready")
    assert kiosk.get_unit_property("MainPID") == pid
    assert 'Status: "Ready"' in kiosk.get_output("systemctl status makeaface")
    kiosk.run_script("makeaface status && makeaface doctor")


def test_reload_with_invalid_config_fails_reports_fault_and_keeps_config(kiosk):
    kiosk.run_script(f"sed -i 's/^language = .*/langauge = \"fr\"/' {CONFIG_PATH}")
    assert kiosk.get_exit_status("systemctl reload makeaface") != 0
    wait_until(lambda: "langauge" in kiosk.read_journal())
    faults = wait_until(lambda: kiosk.get_status()["faults"])
    assert [fault["part"] for fault in faults] == ["config"]
    assert kiosk.get_exit_status("makeaface status") == 1
    assert (kiosk.get_status()["state"], kiosk.get_status()["language"]) == ("ready", "en")
    kiosk.run_script(f"sed -i s/^langauge/language/ {CONFIG_PATH}; systemctl reload makeaface")
    wait_until(lambda: kiosk.get_status()["language"] == "fr")


def test_service_runs_in_sandbox(kiosk):
    proc_directory = f"/proc/{kiosk.get_unit_property('MainPID')}"
    assert (
        kiosk.get_output(f"stat -c %U {proc_directory} /var/lib/makeaface").split()
        == ["makeaface"] * 2
    )
    assert kiosk.get_output("stat -c %a /var/lib/makeaface") == "700"
    assert kiosk.get_output(f"grep core {proc_directory}/limits").split()[4:6] == ["0", "0"]
    assert int(kiosk.get_output(f"cat {proc_directory}/coredump_filter"), 16) == 0
    output = kiosk.run_script("systemd-analyze verify --man=no makeaface.service 2>&1").stdout
    warnings = [line for line in output.splitlines() if "makeaface" in line]
    assert all("LogFilterPatterns" in line for line in warnings)  # Unsupported on Bookworm.
    print(kiosk.get_output("systemd-analyze security --threshold=20 makeaface").splitlines()[-1])


def test_round_is_scored_without_journal_entries(kiosk):
    initial_journal = kiosk.read_journal()
    kiosk.start_round()
    kiosk.wait_for_status_text("In a round")
    kiosk.wait_for_status_text("Ready", timeout_seconds=240)
    scores = {row["target"]: row["score"] for row in kiosk.export_attempts()}
    assert scores.keys() == {"neutral", "happy", "sad", "angry"}
    assert any(score is not None for score in scores.values())
    assert kiosk.read_journal() == initial_journal
    entries = kiosk.get_output("journalctl -u makeaface -o json").splitlines()
    assert any("MAKEAFACE_EVENT" in json.loads(entry) for entry in entries)


def test_commands_run_as_root_keep_store_ownership(kiosk):
    attempts = kiosk.export_attempts()
    kiosk.run_script("makeaface backup; makeaface backup /root/copy; makeaface merge /root/copy")
    kiosk.run_script("makeaface restore /root/copy")
    assert kiosk.export_attempts() == attempts
    assert kiosk.get_output("find /var/lib/makeaface ! -user makeaface") == ""


def test_report_renders_with_bundled_jinja2(kiosk):
    assert "</html>" in kiosk.get_output("makeaface report -o -")


def test_stop_in_round_exits_cleanly_and_keeps_finished_attempts(kiosk):
    attempt_count = len(kiosk.export_attempts())
    kiosk.start_round()
    wait_until(lambda: len(kiosk.export_attempts()) > attempt_count)
    finished_attempts = kiosk.export_attempts()
    assert kiosk.get_status()["in_round"]
    kiosk.run_script("systemctl stop makeaface")
    assert (kiosk.get_unit_property("Result"), kiosk.get_unit_property("ExecMainStatus")) == (
        "success",
        "0",
    )
    assert kiosk.get_exit_status("makeaface status") == 3
    assert kiosk.export_attempts()[: len(finished_attempts)] == finished_attempts
    kiosk.run_script("systemctl start makeaface")
    kiosk.wait_for_status_text("Ready")


def test_watchdog_restarts_frozen_process(kiosk):
    assert kiosk.get_unit_property("NRestarts") == "0"
    pid = kiosk.get_unit_property("MainPID")
    kiosk.run_script(f"kill -STOP {pid}")
    wait_until(lambda: kiosk.get_unit_property("MainPID") not in (pid, "0"))
    kiosk.wait_for_status_text("Ready")
    assert "Watchdog timeout" in kiosk.read_journal()
    assert "most recent call first" in kiosk.get_output("journalctl --no-pager -o cat")


def test_restart_has_no_rate_limit(kiosk):
    assert kiosk.get_unit_property("StartLimitIntervalUSec") == "0"
    kiosk.run_script("systemctl kill --signal=KILL makeaface")
    wait_until(
        lambda: (
            kiosk.get_unit_property("NRestarts") == "2"
            and kiosk.get_unit_property("ActiveState") == "active"
        )
    )
    kiosk.wait_for_status_text("Ready")


def test_upgrade_waits_for_round_then_backs_up_and_migrates(kiosk):
    kiosk.run_script("""
        cd /srv; dpkg-deb --raw-extract makeaface.deb next; rm -r /var/lib/makeaface/backups
        sed -i 's/^Version: .*/&+next/' next/DEBIAN/control
        echo 'MIGRATIONS.append(("CREATE TABLE next (id)",))' \\
            >>next/usr/lib/makeaface/common/makeaface/storage/database/schema.py
        dpkg-deb -Znone --build next next.deb; rm -r next""")
    config = kiosk.get_output(f"cat {CONFIG_PATH}")
    pid = kiosk.get_unit_property("MainPID")
    kiosk.start_round()
    kiosk.press_button("break")
    upgrade = subprocess.Popen(
        [*kiosk.nsenter_argv, "sh", "-c", f"{APT_GET} install /srv/next.deb"]
    )
    wait_until(lambda: kiosk.get_exit_status("pgrep -f '[w]ait-for-rest'") == 0)
    attempts = kiosk.export_attempts()
    assert (kiosk.get_status()["in_round"], kiosk.get_unit_property("MainPID")) == (True, pid)
    kiosk.press_button("next")
    assert upgrade.wait(300) == 0
    kiosk.wait_for_status_text("Ready")
    assert kiosk.get_output("dpkg-query --show makeaface").endswith("+next")
    assert kiosk.get_unit_property("MainPID") != pid
    assert kiosk.get_output(f"cat {CONFIG_PATH}") == config
    assert kiosk.export_attempts() == attempts
    (version,) = read_schema_versions(kiosk, "/var/lib/makeaface/*.db")
    assert read_schema_versions(kiosk, "/var/lib/makeaface/backups/scores-*") == {version - 1}


def test_purge_keeps_store(kiosk):
    attempts = kiosk.export_attempts()
    kiosk.run_script(f"{APT_GET} purge makeaface")
    assert kiosk.get_unit_property("ActiveState") == "inactive"
    kiosk.run_script("test ! -e /usr/lib/makeaface; test ! -e /etc/makeaface")
    kiosk.run_script(f"{APT_GET} install /srv/next.deb")
    assert kiosk.get_output("systemctl is-enabled makeaface") == "enabled"
    assert kiosk.export_attempts() == attempts
