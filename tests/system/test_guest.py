"""The installed package on real picamera2, lgpio, KMSDRM and ALSA, inside its sandbox, with the
default config. The camera shows colour bars. The tests depend on their order."""

import pytest

from makeaface_firmware.panel.pins import ButtonPins, LedPins
from tests.support.waiting import wait_until
from tests.system.qemu import TIMEOUT_SECONDS

BUTTONS = ButtonPins()
LEDS = LedPins()


@pytest.fixture(autouse=True)
def journal_on_failure(guest):
    yield
    print(guest.read_journal()[-4000:])


def list_open_files(guest):
    # `ls` fails if a descriptor is closed during the listing.
    return guest.run_script(
        f"ls -l /proc/{guest.get_unit_property('MainPID')}/fd", check=False
    ).stdout


def start_round(guest):
    guest.press_button(BUTTONS.request)
    guest.wait_for_status_text("In a round")
    wait_until(lambda: guest.is_led_lit(LEDS.camera), timeout_seconds=TIMEOUT_SECONDS)


def test_boot_reaches_ready_and_replaces_login_prompt(guest):
    guest.wait_for_status_text("Ready")
    assert guest.get_exit_status("systemctl is-active getty@tty1") != 0
    assert "/dev/dri/card0" in list_open_files(guest)
    wait_until(lambda: guest.capture_screen("ready").mean() > 60)  # The console is black.
    assert [guest.is_led_lit(pin) for pin in (LEDS.request, LEDS.camera, LEDS.fault)] == [1, 0, 0]


def test_starting_login_prompt_does_not_stop_service(guest):
    """Raspberry Pi OS runs this command at the end of its first-boot user setup."""
    pid = guest.get_unit_property("MainPID")
    guest.run_script("systemctl enable --now getty@tty1")
    # A unit of Type=idle counts as active while its condition is being evaluated.
    guest.wait_for_success("systemctl is-active getty@tty1 | grep -x inactive", 20)
    assert guest.get_unit_property("MainPID") == pid


def test_login_prompt_runs_only_while_service_is_stopped(guest):
    guest.run_script("systemctl stop makeaface; systemctl start getty@tty1")
    guest.wait_for_success("pgrep --terminal tty1 agetty", 20)
    guest.run_script("systemctl start makeaface")
    guest.wait_for_status_text("Ready")
    assert guest.get_exit_status("systemctl is-active getty@tty1") != 0


def test_sound_outputs_are_listed_and_open_by_name(guest):
    program = """
from makeaface_firmware.sound_outputs import list_sound_outputs
from makeaface_firmware.speaker import MixerSpeaker
(output,) = list_sound_outputs()
MixerSpeaker(output.card_name).check_connection()
print(output.card_name)
"""
    python = "PYTHONPATH=/usr/lib/makeaface/common:/usr/lib/makeaface/python3.13 python3"
    assert guest.get_output(f"{python} -c '{program}'") == "plughw:CARD=Intel"


def test_service_memory_is_locked(guest):
    assert (
        int(
            guest.get_output(
                f"grep VmLck /proc/{guest.get_unit_property('MainPID')}/status"
            ).split()[1]
        )
        > 0
    )
    assert (
        guest.get_output("cat /sys/fs/cgroup/system.slice/makeaface.service/memory.swap.max") == "0"
    )


def test_button_press_starts_camera_and_break_stops_it(guest):
    start_round(guest)
    wait_until(lambda: guest.get_status()["frames_per_second"], timeout_seconds=TIMEOUT_SECONDS)
    guest.capture_screen("round")
    proc_directory = f"/proc/{guest.get_unit_property('MainPID')}"
    memory_files = f"{proc_directory}/status {proc_directory}/smaps_rollup"
    print(guest.get_output(f"grep -hE '^(VmHWM|VmRSS|Pss):' {memory_files}; free -m"))
    assert "dmabuf" in list_open_files(guest)
    guest.press_button(BUTTONS.break_)
    wait_until(lambda: not guest.is_led_lit(LEDS.camera))
    wait_until(lambda: "dmabuf" not in list_open_files(guest))
    guest.capture_screen("break")
    guest.press_button(BUTTONS.next)
    guest.wait_for_status_text("Ready")
    assert (guest.get_status()["faults"], guest.get_unit_property("NRestarts")) == ([], "0")


def test_doctor_leases_and_returns_every_device(guest):
    print(guest.get_output("makeaface doctor"))
    guest.wait_for_status_text("Ready")
    assert guest.get_unit_property("NRestarts") == "0"


def test_power_cut_in_round_loses_no_finished_attempt(guest):
    attempt_count = len(guest.export_attempts())
    start_round(guest)

    def skip_cue():
        guest.press_button(BUTTONS.next)
        return len(attempts := guest.export_attempts()) > attempt_count and attempts

    finished_attempts = wait_until(skip_cue, timeout_seconds=TIMEOUT_SECONDS)
    assert guest.get_unit_property("StatusText") == "In a round"
    guest.cut_power()
    guest.power_on()
    guest.wait_for_status_text("Ready")
    assert guest.export_attempts()[: len(finished_attempts)] == finished_attempts
    wait_until(lambda: guest.capture_screen("after-power-cut").mean() > 60)
