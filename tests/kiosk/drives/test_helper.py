"""The helper unit's logic, without a mount. tests/system/test_guest_drives.py has the real one."""

import io
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection

import pytest

from makeaface.domain.drives import DriveFailure, DriveJob, DriveTask
from makeaface.drive_jobs.context import DrivePaths
from makeaface.drive_jobs.runner import run_job
from makeaface.drives import directory_drive
from makeaface.drives.directory_drive import DirectoryDrive
from makeaface.drives.drive import CHUNK_BYTES, DriveError
from makeaface.drives.remote_drive import RemoteDrive, serve_drive
from makeaface.drives.usb_drive import select_partition
from tests.support.storage import simulate_full_disk


def make_disk(name, *children, transport="usb", size=100, mount_point=None):
    disk = {"path": f"/dev/{name}", "type": "disk", "tran": transport, "size": size}
    return disk | {"mountpoint": mount_point, "children": list(children)}


@contextmanager
def serve_once(socket_path, open_drive):
    with socket.socket(socket.AF_UNIX) as server, ThreadPoolExecutor() as executor:
        server.bind(str(socket_path))
        server.listen()

        def serve_client():
            with Connection(server.accept()[0].detach()) as connection:
                serve_drive(connection, open_drive)

        yield executor.submit(serve_client)


CARD = make_disk("mmcblk0", transport=None)
BOOT_DISK = make_disk("sda", make_disk("sda1", size=900), make_disk("sda2", mount_point="/"))
MAC_DRIVE = make_disk("sdb", make_disk("sdb1", size=2), make_disk("sdb2", size=90))


@pytest.mark.parametrize(
    ("devices", "expected"),
    [
        ([CARD, BOOT_DISK, MAC_DRIVE], "/dev/sdb2"),
        ([make_disk("sdc"), make_disk("sdd", size=0)], "/dev/sdc"),
        ([CARD, BOOT_DISK, make_disk("sdc", transport="sata")], DriveFailure.NO_DRIVE),
        ([MAC_DRIVE, make_disk("sdc")], DriveFailure.SEVERAL_DRIVES),
    ],
)
def test_partition_selection(devices, expected):
    try:
        outcome = str(select_partition(devices))
    except DriveError as error:
        outcome = error.failure
    assert outcome == expected


@pytest.mark.parametrize("size_bytes", [0, CHUNK_BYTES, CHUNK_BYTES + 1])
def test_file_survives_round_trip_through_socket(tmp_path, size_bytes):
    content = os.urandom(size_bytes)
    with serve_once(tmp_path / "s", lambda: DirectoryDrive(tmp_path / "drive")):
        drive = RemoteDrive(tmp_path / "s")
        drive.upload_file("makeaface/été/a", io.BytesIO(content))
        drive.download_file(*drive.list_files(), tmp_path / "copy")
        drive.close()
    assert (tmp_path / "copy").read_bytes() == content


def test_helper_failures_reach_result(drive, pupils, tmp_path):
    def fail_to_mount():
        raise DriveError(DriveFailure.UNFORMATTED)

    job = DriveJob(DriveTask.SAVE_BACKUP)
    context = replace(drive.context, paths=DrivePaths(drive.data_directory, None, tmp_path / "s"))
    assert run_job(job, context).failure == DriveFailure.KIOSK_ERROR
    with serve_once(tmp_path / "s", fail_to_mount):
        result = run_job(job, context)
    assert (result.failure, result.is_unmounted) == (DriveFailure.UNFORMATTED, False)


@pytest.mark.parametrize("path", ["../a.db", "/a.db", "makeaface/../a", "lesson.docx", "makeaface"])
def test_write_outside_own_files_is_refused(tmp_path, path):
    with pytest.raises(ValueError, match="path must be"):
        DirectoryDrive(tmp_path / "drive").upload_file(path, io.BytesIO(b"x"))
    assert list(tmp_path.rglob("*")) == [tmp_path / "drive"]


def test_links_and_special_files_are_never_opened(tmp_path):
    drive = DirectoryDrive(tmp_path / "drive")
    (tmp_path / "private").mkdir()
    (tmp_path / "private/a.db").write_text("private")
    (tmp_path / "drive/makeaface").symlink_to(tmp_path / "private")
    (tmp_path / "drive/link.db").symlink_to(tmp_path / "private/a.db")
    os.mkfifo(tmp_path / "drive/fifo.db")
    assert drive.list_files() == []
    for path in ("makeaface/a.db", "link.db", "fifo.db"):
        with pytest.raises(DriveError):
            drive.read_chunk(path, 0, 10)
        with pytest.raises(DriveError):
            drive.upload_file(path, io.BytesIO(b"x"))
    assert [path.read_text() for path in (tmp_path / "private").iterdir()] == ["private"]


def test_failed_write_keeps_old_file(tmp_path):
    drive = DirectoryDrive(tmp_path)
    drive.upload_file("a.db", io.BytesIO(b"old"))
    with simulate_full_disk(), pytest.raises(DriveError):
        drive.upload_file("a.db", io.BytesIO(b"new"))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_replaced_file_is_overwritten(tmp_path):
    drive = DirectoryDrive(tmp_path)
    drive.upload_file("a.db", io.BytesIO(b"old"))
    with (tmp_path / "a.db").open("rb") as old_stream:
        drive.upload_file("a.db", io.BytesIO(b"new"))
        assert old_stream.read() == bytes(3)


def test_listing_is_bounded_and_starts_with_own_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(directory_drive, "MAX_ENTRY_COUNT", 6)
    for path in ("makeaface/deep/a", *(f"photos/{number}" for number in range(9))):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    paths = DirectoryDrive(tmp_path).list_files()
    assert (len(paths), paths[0]) == (3, "makeaface/deep/a")
