"""The system calls of a real kiosk process through a complete round, traced with strace."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import UpdateSettings
from makeaface.storage import BufferedStore
from makeaface.storage.database.files import RESERVE_FILE_NAME
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from tests.support.daemon import run_daemon, send_presses, wait_for_status, write_fake_config
from tests.support.storage import read_stored_attempts
from tests.support.videos import write_video

# strace ignores a system call with a "?" prefix if the architecture lacks it.
CREATE_CALLS = (
    "?creat,?mkdir,mkdirat,?mknod,mknodat,?rename,renameat,renameat2,?link,linkat,symlinkat"
)
WRITE_CALLS = "write,writev,pwrite64,pwritev,pwritev2,sendfile,copy_file_range,ftruncate"


def write_smile_video(path):
    pupil = SyntheticPupil()
    expressions = [Expression.NEUTRAL] * 30 + [Expression.HAPPY] * 20
    images = [pupil.render_frame(item, index / 10) for index, item in enumerate(expressions)]
    return write_video(path, images, fps=10)


def find_written_paths(trace):
    create_pattern = CREATE_CALLS.replace("?", "").replace(",", "|")
    write_pattern = WRITE_CALLS.replace(",", "|")
    names = {
        *re.findall(r'open\w*\(.*?"(.*?)", \S*O_(?:WRONLY|RDWR|CREAT)', trace),
        *re.findall(rf'(?m)^\d+ +(?:{create_pattern})\(.*?"(.*?)"', trace),
        *re.findall(rf"(?m)^\d+ +(?:{write_pattern})\(\d+<(/.*?)>", trace),
    }
    return set(map(Path, names))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace: sudo apt install strace")
def test_round_writes_only_store_and_opens_no_ip_socket(tmp_path):
    config_path = write_fake_config(tmp_path, write_smile_video(tmp_path / "smile.avi"))
    data_directory = tmp_path / "data"
    with BufferedStore(data_directory) as store:
        settings = Settings(cue_count=2, expressions=(Expression.HAPPY,), wait_seconds=5)
        store.submit_command(UpdateSettings(None, vars(settings)))
        store.run_maintenance()  # Today's backup.
    (data_directory / RESERVE_FILE_NAME).unlink()
    trace_path = tmp_path / "trace"
    trace_filter = f"trace=socket,?open,openat,{CREATE_CALLS},{WRITE_CALLS}"
    strace_argv = ["strace", "-f", "-y", "--seccomp-bpf", "-e", trace_filter, "-o", trace_path]
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    with run_daemon(
        data_directory, "--config", config_path, argv_prefix=strace_argv, env=environment
    ) as process:
        daemon_pid = wait_for_status(data_directory)["pid"]
        try:
            send_presses(data_directory, Button.REQUEST, Button.NEXT)
            wait_for_status(data_directory, state="ready")
        finally:
            os.kill(daemon_pid, signal.SIGTERM)
        log_lines = process.stderr.read().splitlines()
    assert {record.outcome for record in read_stored_attempts(data_directory)} == {"scored"}

    trace = trace_path.read_text()
    assert set(re.findall(r"socket\((\w+)", trace)) <= {"AF_UNIX", "AF_NETLINK"}
    store_names = ("scores.db", "scores.db-wal", "scores.db-shm", RESERVE_FILE_NAME)
    written_paths = find_written_paths(trace) - {data_directory, Path(os.devnull)}
    assert written_paths == {data_directory / name for name in store_names}
    assert not any((data_directory / RESERVE_FILE_NAME).read_bytes())
    assert (data_directory / "scores.db").stat().st_size < 100_000
    assert log_lines == ["Ready", "Stopped"]
