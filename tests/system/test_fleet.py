"""The playbook, run by Ansible over SSH against two containers. The tests depend on their order."""

import csv
import os
import shlex
import sys

import pytest

from tests.support.waiting import wait_until
from tests.system.machine import FAKE_DEVICES_CONFIG, REPOSITORY, VIDEO_PATH, run_command

PASSWORD = "for-tests"


@pytest.fixture(scope="module")
def control_directory(tmp_path_factory):
    """The administrator's working directory."""
    directory = tmp_path_factory.mktemp("control")
    run_command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", directory / "key")
    return directory


@pytest.fixture(scope="module")
def kiosks(container_factory, control_directory):
    """The containers have no network, so SSH reaches each through a pipe."""
    kiosks = {"first": container_factory(), "second": container_factory()}
    host_config = "Host off\n  ProxyCommand false\n"
    for name, kiosk in kiosks.items():
        kiosk.run_script(f"useradd -m -G sudo admin; echo admin:{PASSWORD} | chpasswd")
        kiosk.run_script("mkdir -p /home/admin/.ssh /run/sshd")
        kiosk.upload_file(control_directory / "key.pub", "/home/admin/.ssh/authorized_keys")
        host_config += (
            f"Host {name}\n  ProxyCommand {shlex.join(kiosk.nsenter_argv)} /usr/sbin/sshd -i\n"
        )
    (control_directory / "ssh").write_text(
        f"IdentityFile {control_directory}/key\nUserKnownHostsFile {control_directory}/known\n"
        f"StrictHostKeyChecking accept-new\nControlMaster auto\nControlPersist 20\n{host_config}"
    )
    (control_directory / "inventory.ini").write_text(
        "[kiosks]\noff\nfirst\nsecond\n[kiosks:vars]\nmakeaface_config=school.toml\n"
        f"ansible_user=admin\nansible_become_password={PASSWORD}\n"
        "ansible_python_interpreter=/usr/bin/python3\n"
    )
    return kiosks


def run_playbook(control_directory, config, *options):
    (control_directory / "school.toml").write_text(config)
    environment = {
        "ANSIBLE_HOME": str(control_directory),
        "ANSIBLE_SSH_ARGS": f"-F {control_directory}/ssh -o ControlPersist=20",
        "ANSIBLE_PIPELINING": "true",
        "LC_ALL": "C.UTF-8",
    }
    result = run_command(
        *(sys.executable, "-m", "ansible", "playbook", "-i", control_directory / "inventory.ini"),
        *(REPOSITORY / "deploy/fleet/playbook.yml", *options),
        check=False,
        env=os.environ | environment,
        input="",
    )
    print(result.stdout, result.stderr)
    return result


def test_playbook_with_failing_canary_leaves_other_kiosks_unchanged(control_directory, kiosks):
    assert (
        run_playbook(
            control_directory, FAKE_DEVICES_CONFIG.replace(f'"{VIDEO_PATH}"', '"pi"')
        ).returncode
        != 0
    )
    assert kiosks["first"].get_status()["state"] == "fault"
    kiosks["second"].run_script("test ! -e /usr/bin/makeaface")


def test_playbook_configures_fleet_and_reports_unreachable_kiosk(control_directory, kiosks):
    result = run_playbook(control_directory, FAKE_DEVICES_CONFIG)
    assert [kiosk.get_status()["state"] for kiosk in kiosks.values()] == ["ready", "ready"]
    assert result.returncode != 0
    assert "--limit off" in result.stdout
    assert {path.name for path in control_directory.glob("exports/*")} == {
        "first.csv",
        "second.csv",
    }


def test_playbook_is_idempotent(control_directory, kiosks):
    result = run_playbook(control_directory, FAKE_DEVICES_CONFIG, "--limit", "first")
    assert result.returncode == 0
    assert "changed=0" in result.stdout


def test_playbook_with_invalid_config_keeps_installed_config(control_directory, kiosks):
    result = run_playbook(
        control_directory, f'langauge = "fr"\n{FAKE_DEVICES_CONFIG}', "--tags", "configure"
    )
    assert result.returncode != 0
    assert "langauge" in result.stdout
    assert (
        kiosks["first"].get_output("cat /etc/makeaface/config.toml") == FAKE_DEVICES_CONFIG.strip()
    )


def test_playbook_does_not_interrupt_round_and_collects_attempts(control_directory, kiosks):
    kiosk = kiosks["first"]
    kiosk.start_round()
    wait_until(kiosk.export_attempts)
    kiosk.press_button("break")
    options = ("--limit", "first", "-e", "makeaface_patience_seconds=1")
    assert (
        run_playbook(
            control_directory, f'language = "fr"\n{FAKE_DEVICES_CONFIG}', *options
        ).returncode
        != 0
    )
    assert (kiosk.get_status()["in_round"], kiosk.get_status()["language"]) == (True, "en")

    assert (
        run_playbook(
            control_directory, FAKE_DEVICES_CONFIG, "--limit", "first", "--tags", "collect"
        ).returncode
        == 0
    )
    export_path = control_directory / "exports/first.csv"
    rows = csv.DictReader(export_path.read_text(encoding="utf-8-sig").splitlines())
    assert [row["round"] for row in rows] == [row["round"] for row in kiosk.export_attempts()]
    assert export_path.stat().st_mode & 0o777 == 0o600
