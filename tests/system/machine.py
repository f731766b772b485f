"""The interface to a Debian system under test, which is controlled through a root shell."""

import json
import os
import shlex
import subprocess
import tomllib
from abc import ABC, abstractmethod
from pathlib import Path

SYSTEM_TESTS_DIRECTORY = Path(__file__).parent
REPOSITORY = SYSTEM_TESTS_DIRECTORY.parent.parent
ROOTS_DIRECTORY = Path(os.environ.get("MAKEAFACE_ROOTS", REPOSITORY / "build/roots")).resolve()
DEBIAN_RELEASE = os.environ.get("RELEASE", "trixie")
VERSION = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]["version"]
WITH_ARM64 = SYSTEM_TESTS_DIRECTORY / "with-arm64"
CONFIG_PATH = "/etc/makeaface/config.toml"
VIDEO_PATH = "/srv/camera.mp4"
FAKE_DEVICES_CONFIG = f"""
[camera]
source = "{VIDEO_PATH}"
[panel]
kind = "fake"
[display]
kind = "fake"
[speaker]
kind = "fake"
"""


def get_package_path(architecture):
    return REPOSITORY / f"dist/makeaface_{VERSION}_{architecture}.deb"


def run_command(*argv, check=True, timeout=900, **options):
    """Run a command on the host. If it fails, the assertion message contains its output."""
    result = subprocess.run(
        list(map(str, argv)), capture_output=True, text=True, timeout=timeout, **options
    )
    assert result.returncode == 0 or not check, f"{argv[-1]}\n{result.stdout}{result.stderr}"
    return result


class Machine(ABC):
    @abstractmethod
    def run_script(self, script, check=True):
        """Run `script` with `sh -e` as root, and return a CompletedProcess."""

    def get_output(self, script):
        return self.run_script(script).stdout.strip()

    def get_exit_status(self, script):
        return self.run_script(script, check=False).returncode

    def get_unit_property(self, name):
        return self.get_output(f"systemctl show makeaface --value -p {name}")

    def read_journal(self):
        return self.get_output("journalctl -u makeaface --no-pager -o cat")

    def get_status(self):
        return json.loads(self.run_script("makeaface status --json", check=False).stdout)

    def export_attempts(self):
        return json.loads(self.get_output("makeaface export --format json"))

    def edit_config(self, **values):
        """Replace values in the config file; `camera_source="pi"` sets camera.source."""
        for name, value in values.items():
            section, key = name.split("_", 1)
            expression = rf"/^\[{section}\]/,/^\[/ s|^{key} = .*|{key} = {json.dumps(value)}|"
            self.run_script(f"sed -i '{expression}' {CONFIG_PATH}")

    def wait_for_status_text(self, expected_text, timeout_seconds=90):
        command = "systemctl show makeaface --value -p StatusText"
        self.wait_for_success(f"{command} | grep -F {shlex.quote(expected_text)}", timeout_seconds)

    def wait_for_success(self, script, timeout_seconds=90):
        """Poll `script` on the machine's own clock, which is much slower under emulation."""
        loop = f"until {script}; do sleep 0.5; done"
        self.run_script(f"timeout {timeout_seconds} sh -c {shlex.quote(loop)}")


def run_in_arm64_root(root, script):
    """Run `script` in the arm64 chroot `root` under qemu-user, and return its standard output."""
    mounts = f"mount --rbind /dev {root}/dev; mount -t proc proc {root}/proc"
    chroot_script = f'{mounts}; exec chroot {root} sh -ec "$0"'
    return run_command(WITH_ARM64, "sh", "-ec", chroot_script, script, timeout=1800).stdout
