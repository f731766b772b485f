"""Show the kiosk's state, frame rate, temperature, throttling, disk space and last faults.

examples:
  sudo makeaface status
  sudo makeaface status --json
  sudo makeaface status --wait-for-rest 900 && sudo systemctl restart makeaface
  sudo makeaface status --press request

exit status:
  0  running with no fault
  1  running with a fault, still starting, or not responding
  3  not running
  4  still in a round when --wait-for-rest timed out
"""

import argparse
import json
import math
import time
from pathlib import Path

from makeaface.commands.arguments import add_data_directory_option, create_range_parser
from makeaface.diagnostics.status_report import create_status_report, format_status_report
from makeaface.ipc.client import send_request
from makeaface.ipc.protocol import MAX_HOLD_SECONDS, Response
from makeaface_firmware.controls import Button

_POLL_INTERVAL_SECONDS = 0.25
_EXIT_FAULT = 1
_EXIT_NOT_RUNNING = 3
_EXIT_WAIT_TIMED_OUT = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_directory_option(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--wait-for-rest",
        dest="idle_timeout_seconds",
        type=create_range_parser(float, 0, math.inf),
        metavar="SECONDS",
        help="first wait, for at most this long, until no round is being played",
    )
    parser.add_argument(
        "--press",
        dest="button_name",
        type=str.lower,
        choices=[button.value for button in Button],
        help="first press this button",
    )
    parser.add_argument(
        "--hold",
        dest="hold_seconds",
        type=create_range_parser(float, 0, MAX_HOLD_SECONDS),
        default=0.0,
        metavar="SECONDS",
        help=f"how long --press holds it, from 0 to {MAX_HOLD_SECONDS}",
    )


def run(arguments: argparse.Namespace) -> int:
    data_directory = arguments.data_directory
    if arguments.button_name:
        response = send_request(
            data_directory, "press", button=arguments.button_name, seconds=arguments.hold_seconds
        )
        if response is not None:
            time.sleep(arguments.hold_seconds)
    status = _wait_until_idle(data_directory, arguments.idle_timeout_seconds or 0)
    report = create_status_report(status, data_directory)
    print(json.dumps(report) if arguments.json else format_status_report(report))
    if not status:
        return _EXIT_NOT_RUNNING
    if arguments.idle_timeout_seconds is not None and status["in_round"]:
        return _EXIT_WAIT_TIMED_OUT
    return _EXIT_FAULT if status["faults"] or status["state"] == "starting" else 0


def _wait_until_idle(data_directory: Path, timeout_seconds: float) -> Response | None:
    """Poll until no round is in progress or the timeout expires, and return the last status."""
    deadline = time.monotonic() + timeout_seconds
    while True:
        status = send_request(data_directory, "status")
        if not status or not status["in_round"] or time.monotonic() >= deadline:
            return status
        time.sleep(_POLL_INTERVAL_SECONDS)
