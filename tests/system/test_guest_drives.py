"""USB drives, hot-plugged under the real units and used through the GPIO buttons.

The tests depend on their order.
"""

import io
import wave
from contextlib import contextmanager

import PIL.Image
import pytest

from makeaface.game.machine import MENU_HOLD_SECONDS
from makeaface.game.menu.drive_pages import DrivePage
from makeaface.game.menu.main_page import MainPage
from makeaface.game.pages.confirmation_page import CONFIRMATION_HOLD_SECONDS
from makeaface_firmware.panel.pins import ButtonPins
from tests.support.game import GameHarness
from tests.system.guest import GPIO_LINE_PREFIX
from tests.system.machine import run_command

BUTTONS = ButtonPins()
# By the kernel's name for the file system: the command that creates it, and its MBR type.
FORMATS = {
    "vfat": (("mkfs.vfat", "-F", "32"), "c"),
    "exfat": (("mkfs.exfat",), "7"),
    "ntfs3": (("mkntfs", "--force", "--quick", "--partition-start", "2048"), "7"),
}
PARTITION_OFFSET_BYTES = 2**20
START_COUNT_COMMAND = "systemctl show makeaface-drive.socket --value -p NAccepted"
JOB_PATTERN = "makeaface[.]drives[.]jobs"
HELPER_PATTERN = "makeaface[.]drives[.]usb_drive"


@pytest.fixture(scope="module")
def kiosk(guest):
    """The guest with two pupils. It has no staff code, so it is in staff mode."""
    wait_for_status(guest, "Ready")
    guest.edit_config(display_kind="fake")  # Emulated KMSDRM would take most of the time.
    guest.run_script("kill -HUP $(systemctl show makeaface --value -p MainPID)")
    guest.run_script("makeaface pupils add; makeaface pupils add")
    return guest


@pytest.fixture(autouse=True)
def journal_on_failure(guest):
    yield
    print(guest.get_output("journalctl -u 'makeaface*' --no-pager -o cat -n 25; dmesg | tail"))


def wait_for_status(guest, text):
    guest.wait_for_success(f"systemctl show makeaface -p StatusText | grep -q '{text}'")


def create_image(guest, name, file_system=None):
    """Create NAME.img, which is blank or has one formatted partition."""
    image_path = guest.scratch_directory / f"{name}.img"
    image_path.write_bytes(bytes(40 * 2**20))
    if file_system:
        format_argv, partition_type = FORMATS[file_system]
        run_command(*format_argv, image_path)
        image_path.write_bytes(bytes(PARTITION_OFFSET_BYTES) + image_path.read_bytes())
        run_command("sfdisk", image_path, input=f"2048,,{partition_type}")
    return image_path


@contextmanager
def attach_drive(guest, image_path, device_name="sda1"):
    drive_id = guest.attach_drive(image_path)
    try:
        guest.wait_for_success(f"test -b /dev/{device_name}")
        yield
    finally:
        guest.detach_drive(drive_id)
        guest.wait_for_success("! test -e /sys/block/sda")


def run_on_drive(guest, script, file_system="vfat"):
    """Mount the drive as another computer would, and return the output of `script` in its root."""
    return guest.get_output(
        f"mount -t {file_system} /dev/sda1 /mnt; trap 'cd /; umount /mnt' EXIT; cd /mnt; {script}"
    )


def press_buttons(guest, *pins):
    """Let the daemon handle each edge: it would take edges that queue up for contact bounce."""
    wait_script = """sleep 0.1; read pid </sys/fs/cgroup/system.slice/makeaface.service/cgroup.procs
        while read _ _ state _ </proc/$pid/stat; [ $state != S ]; do sleep 0.1; done"""
    for pin in pins:
        for level in ("down", "up"):
            guest.run_script(
                f"echo pull-{level} >$(echo {GPIO_LINE_PREFIX}{pin}/pull); {wait_script}"
            )


def select_entry(guest, page, label_key, **classroom_fields):
    """Activate an entry of `page`, which has just opened."""
    state = GameHarness(2).load_classroom(**classroom_fields).state
    keys = [entry.label.key for entry in page.generate_entries(state)]
    index = keys.index(label_key)
    moves = min([BUTTONS.next] * index, [BUTTONS.imitate] * (len(keys) - index), key=len)
    press_buttons(guest, *moves, BUTTONS.ok)


def open_drive_page(guest):
    press_buttons(guest, BUTTONS.break_)
    wait_for_status(guest, "Ready")
    guest.press_button(BUTTONS.ok, hold_seconds=MENU_HOLD_SECONDS + 1)
    wait_for_status(guest, "In the staff menu")
    select_entry(guest, MainPage(), "drive.title")


def count_helper_starts(guest):
    return int(guest.get_output(START_COUNT_COMMAND))


@contextmanager
def wait_for_job(guest):
    """Wait for the job that the block starts, and yield a list that gets the helper's log lines."""
    start_count = count_helper_starts(guest)
    old_line_count = len(read_helper_log(guest))
    log_lines = []
    yield log_lines
    guest.wait_for_success(f"[ $({START_COUNT_COMMAND}) -gt {start_count} ]", 20)
    guest.wait_for_success(f"! pgrep -f '{JOB_PATTERN}|{HELPER_PATTERN}'")
    log_lines += read_helper_log(guest)[old_line_count:]


def read_helper_log(guest):
    script = "journalctl --sync; journalctl -q -o cat --no-pager -t makeaface-drive"
    return guest.get_output(script).splitlines()


def run_job(guest, label_key, **classroom_fields):
    """Run an entry of the USB drive page, and return the failures that the helper logs."""
    open_drive_page(guest)
    with wait_for_job(guest) as log_lines:
        select_entry(guest, DrivePage(), label_key, **classroom_fields)
    return {line.partition(":")[0] for line in log_lines}


def test_every_unit_scores_at_most_two(kiosk):
    for unit in ("makeaface", "makeaface-drive@test"):
        print(kiosk.get_output(f"systemd-analyze security --threshold=20 {unit}").splitlines()[-1])
    assert kiosk.get_output("stat -c '%U %a' /run/makeaface-drive.sock") == "makeaface 600"


def test_plugging_in_drive_does_nothing(kiosk):
    image_path = create_image(kiosk, "child", "vfat")
    original_bytes = image_path.read_bytes()
    with attach_drive(kiosk, image_path):
        kiosk.run_script("udevadm settle; sleep 3")
        assert kiosk.get_exit_status("grep -s /dev/sda /proc/[0-9]*/mounts | grep .") != 0
    assert (count_helper_starts(kiosk), image_path.read_bytes() == original_bytes) == (0, True)


@pytest.mark.parametrize("file_system", FORMATS)
def test_backup_is_saved(kiosk, file_system):
    with attach_drive(kiosk, create_image(kiosk, file_system, file_system)):
        assert run_job(kiosk, "drive_task.save_backup") == set()
        script = "mkdir -p archive/été; mv makeaface/backup-*.db archive/été/old.db; find . -type f"
        assert "./makeaface/stories/stories.csv" in run_on_drive(kiosk, script, file_system)


def test_moved_backups_are_cleaned_when_their_drives_return(kiosk):
    assert kiosk.get_exit_status("makeaface erase --pupil 'blue fox' --yes") == 1
    for file_system in FORMATS:
        with attach_drive(kiosk, kiosk.scratch_directory / f"{file_system}.img"):
            search_script = "grep -c 'blue fox' archive/*/old.db || true"
            assert run_on_drive(kiosk, search_script, file_system) != "0"
            assert run_job(kiosk, "drive.class_reports", unerased_backups=("a",)) == set()
            assert run_on_drive(kiosk, search_script, file_system) == "0"
            assert len(run_on_drive(kiosk, "ls makeaface/reports-*", file_system).split("\n")) == 3
    assert kiosk.get_exit_status("makeaface erase --expired") == 0


def test_backup_is_restored(kiosk):
    expected_pupils = kiosk.get_output("makeaface pupils list")
    kiosk.run_script("makeaface pupils add")
    with attach_drive(kiosk, kiosk.scratch_directory / "ntfs3.img"):
        assert run_job(kiosk, "drive_task.list_backups") == set()
        with wait_for_job(kiosk):
            press_buttons(kiosk, BUTTONS.ok)
            kiosk.press_button(BUTTONS.ok, hold_seconds=CONFIRMATION_HOLD_SECONDS + 2)
    assert kiosk.get_output("makeaface pupils list") == expected_pupils


def test_story_is_imported(kiosk):
    image, recording = io.BytesIO(), io.BytesIO()
    PIL.Image.new("RGB", (40, 30), "teal").save(image, "PNG")
    with wave.open(recording, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(400))
    script = f"""cd makeaface/stories; echo 'The bus is here.,happy,bus,bus' >>stories.csv
        echo {image.getvalue().hex().upper()} | basenc -d --base16 >bus.png
        echo {recording.getvalue().hex().upper()} | basenc -d --base16 >bus.wav"""
    with attach_drive(kiosk, kiosk.scratch_directory / "exfat.img"):
        run_on_drive(kiosk, script, "exfat")
        open_drive_page(kiosk)
        select_entry(kiosk, DrivePage(), "drive.stories")
        with wait_for_job(kiosk):
            press_buttons(kiosk, BUTTONS.ok)
    assert "The bus is here." in kiosk.get_output("cat /var/lib/makeaface/stories/index.json")


def test_full_drive_keeps_its_files(kiosk):
    with attach_drive(kiosk, kiosk.scratch_directory / "vfat.img"):
        listing_script = "find . -type f -printf '%p %s\\n' | sort"
        fill_script = "fallocate -l $(($(df -B1 --output=avail . | tail -1) - 8192)) filler"
        files = run_on_drive(kiosk, f"{fill_script}; {listing_script}")
        assert run_job(kiosk, "drive_task.save_backup") == {"full"}
        assert run_on_drive(kiosk, listing_script) == files


def test_write_protected_drive_is_reported(kiosk):
    with attach_drive(kiosk, f"{create_image(kiosk, 'locked', 'vfat')},readonly=on"):
        assert run_job(kiosk, "drive_task.save_backup") == {"read_only"}


def test_unformatted_drive_is_reported_and_untouched(kiosk):
    image_path = create_image(kiosk, "blank")
    with attach_drive(kiosk, image_path, "sda"):
        assert run_job(kiosk, "drive_task.save_backup") == {"unformatted"}
    assert not image_path.read_bytes().strip(b"\0")


def test_disk_that_system_has_mounted_is_ignored(kiosk):
    """A Pi that has booted from USB has such a disk."""
    with attach_drive(kiosk, create_image(kiosk, "boot", "vfat")):
        kiosk.run_script("mount /dev/sda1 /mnt")
        assert run_job(kiosk, "drive_task.save_backup") == {"no_drive"}
        assert kiosk.get_output("ls /mnt; umount /mnt") == ""


def test_mount_is_invisible_to_daemon_and_ends_when_drive_is_pulled(kiosk):
    drive_id = kiosk.attach_drive(create_image(kiosk, "pulled", "vfat"))
    open_drive_page(kiosk)
    with wait_for_job(kiosk) as log_lines:
        select_entry(kiosk, DrivePage(), "drive_task.save_support")
        kiosk.run_script(
            f"""until grep -qs /dev/sda1 /proc/$(pgrep -f '{HELPER_PATTERN}')/mounts
            do sleep 0.1; done; kill -STOP $(pgrep -f '{JOB_PATTERN}')"""
        )
        helper_pid = kiosk.get_output(f"pgrep -f '{HELPER_PATTERN}'")
        mounts = kiosk.run_script("grep -ls /dev/sda1 /proc/[0-9]*/mounts", check=False).stdout
        kiosk.detach_drive(drive_id)
        kiosk.run_script(
            f"while test -b /dev/sda1; do sleep 1; done; kill -CONT $(pgrep -f '{JOB_PATTERN}')"
        )
    assert mounts.split() == [f"/proc/{helper_pid}/mounts"]
    assert log_lines[-1].startswith("io_error")


def test_failures_have_lost_nothing(kiosk):
    with attach_drive(kiosk, kiosk.scratch_directory / "pulled.img"):
        assert run_job(kiosk, "drive_task.save_support") == set()
        text = run_on_drive(kiosk, "cat makeaface/support-*.txt")
    assert "passes the integrity check" in text
    assert "In the staff menu" in text
    assert len(kiosk.get_output("makeaface pupils list").splitlines()) == 2  # With the header.
    assert kiosk.get_output("ls -A /var/lib/makeaface/staging") == ""
    assert (kiosk.get_status()["faults"], kiosk.get_unit_property("NRestarts")) == ([], "0")
