"""A systemd-nspawn container with systemd as PID 1."""

import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.support.waiting import wait_until
from tests.system.machine import (
    DEBIAN_RELEASE,
    ROOTS_DIRECTORY,
    SYSTEM_TESTS_DIRECTORY,
    Machine,
    run_command,
)

PACKAGES = ["systemd-sysv", "dbus", "udev", "openssh-server", "sudo"]
ENVIRONMENT = ["PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8"]
APT_GET = "DEBIAN_FRONTEND=noninteractive apt-get --yes"


class Container(Machine):
    def __init__(self, pid):
        self.root_directory = Path(f"/proc/{pid}/root")
        self.nsenter_argv = ["nsenter", "--all", "--target", str(pid), "env", "-i", *ENVIRONMENT]

    def run_script(self, script, check=True):
        argv = [*self.nsenter_argv, "sh", "-ec", script]
        return run_command(*argv, check=check, stdin=subprocess.DEVNULL)

    def upload_file(self, source_path, container_path):
        shutil.copyfile(source_path, self.root_directory / container_path.lstrip("/"))

    def press_button(self, button):
        self.run_script(f"makeaface status --press {button}")

    def start_round(self):
        # Retried, because the previous round's summary screen ignores presses.
        def attempt_start():
            self.press_button("request")
            return self.get_status()["in_round"]

        wait_until(attempt_start)


def _find_init_pid(cgroup_directory):
    procs_path = cgroup_directory / "payload/init.scope/cgroup.procs"
    return procs_path.exists() and min(map(int, procs_path.read_text().split()), default=None)


@contextmanager
def boot_container(scratch_directory):
    root = ROOTS_DIRECTORY / DEBIAN_RELEASE
    if not root.exists():
        run_command(SYSTEM_TESTS_DIRECTORY / "make-root", DEBIAN_RELEASE, "amd64", root, *PACKAGES)
    mount = run_command("findmnt", "--noheadings", "--first-only", "-t", "cgroup2", "-o", "TARGET")
    cgroup_directory = Path(mount.stdout.strip()) / f"makeaface-test-{uuid.uuid4().hex}"
    cgroup_directory.mkdir()
    nspawn = subprocess.Popen(
        [SYSTEM_TESTS_DIRECTORY / "container.sh", root, scratch_directory, cgroup_directory],
        stdin=subprocess.DEVNULL,
    )
    try:
        container = Container(wait_until(lambda: _find_init_pid(cgroup_directory)))
        wait_until(lambda: container.get_exit_status("systemctl is-active multi-user.target") == 0)
        yield container
    finally:
        nspawn.kill()
        nspawn.wait()
        wait_until(lambda: "populated 0" in (cgroup_directory / "cgroup.events").read_text())
        for directory in sorted(cgroup_directory.glob("**/"), reverse=True):
            directory.rmdir()
