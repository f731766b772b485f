"""`run` as a separate process, with real signals, and `status` against it."""

import json
import os
import random
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest

from makeaface.errors import KioskError
from makeaface.ipc.client import acquire_lease, send_request
from makeaface.paths import get_socket_path
from makeaface_firmware.controls import Button
from tests.support.cli import run_cli
from tests.support.daemon import (
    MAKEAFACE_ARGV,
    run_daemon,
    send_presses,
    wait_for_status,
    write_fake_config,
)
from tests.support.devices import write_module
from tests.support.storage import read_stored_attempts
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def shared_service(tmp_path_factory):
    directory = tmp_path_factory.mktemp("service")
    config_path = write_fake_config(directory)
    data_directory = directory / ("deep" * 30)  # Too long for a socket address.
    with run_daemon(data_directory, "--config", config_path) as process:
        yield SimpleNamespace(
            process=process, config_path=config_path, data_directory=data_directory
        )


@pytest.fixture
def service(shared_service):
    """A running daemon that tests share. Each test leaves it idle and without a fault."""
    wait_for_status(shared_service.data_directory, message="Ready")
    return shared_service


def run_status(data_directory, *argv):
    return run_cli("status", "--data-dir", data_directory, *argv)


def test_status_of_running_daemon_reports_ready(service):
    result = run_status(service.data_directory, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_status, report["state"], report["pid"]) == (0, "ready", service.process.pid)
    assert list(report)[-4:] == ["temperature_celsius", "throttling", "disk_free_mb", "last_faults"]
    assert get_socket_path(service.data_directory).stat().st_mode & 0o007 == 0


def test_second_run_on_same_directory_is_refused(service):
    result = run_cli("run", "--config", service.config_path, "--data-dir", service.data_directory)
    assert result.exit_status == 1 and "already running" in result.stderr
    assert wait_for_status(service.data_directory)["pid"] == service.process.pid


def test_lease_rejects_presses_and_second_lease(service):
    data_directory = service.data_directory
    with acquire_lease(data_directory, "store") as is_daemon_running:
        assert is_daemon_running and send_request(data_directory, "status")["state"] == "lent"
        assert "not accepting" in run_status(data_directory, "--press", "request").stderr
        with (
            pytest.raises(KioskError, match="another command"),
            acquire_lease(data_directory, "devices"),
        ):
            pass
    wait_for_status(data_directory, state="ready")


def test_sighup_with_invalid_config_reports_fault_until_corrected(service):
    config_text = service.config_path.read_text()
    service.config_path.write_text(f'langauge = "fr"\n{config_text}')
    service.process.send_signal(signal.SIGHUP)
    # Signal delivery is asynchronous, so a request that is sent later can be handled first.
    result = wait_until(lambda: run_status(service.data_directory), lambda last: last.exit_status)
    assert result.exit_status == 1 and "Did you mean language?" in result.stdout
    service.config_path.write_text(f'language = "fr"\n{config_text}')
    service.process.send_signal(signal.SIGHUP)
    wait_for_status(service.data_directory, language="fr", message="Ready")


def test_wait_for_rest_during_round_exits_4(service):
    assert "In a round" in run_status(service.data_directory, "--press", "REQUEST").stdout
    assert run_status(service.data_directory, "--wait-for-rest", 0).exit_status == 4
    send_presses(service.data_directory, Button.BREAK, Button.NEXT)
    assert run_status(service.data_directory, "--wait-for-rest", 60).exit_status == 0


def test_sigterm_during_round_saves_attempts_and_exits_0(tmp_path):
    data_directory = tmp_path / "data"
    with run_daemon(data_directory, "--config", write_fake_config(tmp_path)) as process:
        send_presses(data_directory, Button.REQUEST, Button.NEXT, Button.NEXT)
        process.terminate()
        assert process.wait(60) == 0
        assert process.stderr.read().splitlines() == ["Ready", "Stopped"]
    assert read_stored_attempts(data_directory)[0].outcome == "skipped"
    assert not get_socket_path(data_directory).exists()
    result = run_status(data_directory)
    assert result.exit_status == 3 and "Not running" in result.stdout


def test_run_with_invalid_config_fails_and_status_shows_cause(tmp_path):
    config_path = tmp_path / "bad.toml"
    config_path.write_text("[panel.leds]\nfault = 5")
    result = run_cli("run", "--config", config_path, "--data-dir", tmp_path)
    assert result.exit_status == 1 and "GPIO 5 is used twice" in result.stderr
    assert "used twice" in run_status(tmp_path).stdout
    history = json.loads(run_status(tmp_path, "--json").stdout)["last_faults"]
    assert history[0]["part"] == "config" and "used twice" in history[0]["message"]


@pytest.mark.parametrize("hold_text", ["-1", "61", "nan", "long"])
def test_status_with_invalid_hold_is_usage_error(tmp_path, hold_text):
    result = run_status(tmp_path, "--press", "ok", "--hold", hold_text)
    assert result.exit_status == 2 and "--hold: must be a number from 0 to 60" in result.stderr


def test_run_with_numpy_mismatch_reports_it_without_traceback(tmp_path):
    write_module(tmp_path, "cv2", "raise ImportError('numpy.core.multiarray failed to import')")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    argv = [*MAKEAFACE_ARGV, "run", "--data-dir", tmp_path]
    result = subprocess.run(argv, env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "built for another numpy" in result.stderr and "Traceback" not in result.stderr


def test_status_imports_no_heavy_module(tmp_path):
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    argv = [*MAKEAFACE_ARGV, "status", "--data-dir", tmp_path]
    result = subprocess.run(argv, env=environment, capture_output=True, text=True)
    module_names = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 3 and "json" in module_names
    assert not module_names & {"numpy", "cv2", "pygame", "sqlite3", "gpiozero"}


@pytest.mark.slow
def test_restart_after_sigkill_keeps_every_written_attempt(tmp_path):
    config_path = write_fake_config(tmp_path)
    data_directory = tmp_path / "data"
    rng = random.Random(1)
    for round_count in range(1, 5):
        with run_daemon(data_directory, "--config", config_path):
            send_presses(data_directory, Button.REQUEST, Button.NEXT, Button.NEXT)
            send_request(data_directory, "refresh")  # Responds after the queued writes.
            written_records = read_stored_attempts(data_directory)
            send_presses(data_directory, Button.NEXT)
            time.sleep(rng.random() / 200)
        assert len({record.round_id for record in written_records}) == round_count
        assert set(written_records) <= set(read_stored_attempts(data_directory))
