"""Check the config, a real inference, the store, the clock, the disk and every device.

Each failure names its remedy. A running kiosk finishes its round, then releases its devices
until the checks end. On a terminal you are asked to look at each LED, to listen, and to press
each button.

examples:
  sudo makeaface doctor
  sudo makeaface doctor --json
  makeaface doctor --config-only --config new.toml

exit status:
  0  no check failed, though there may be warnings
  1  a check failed
"""

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from makeaface.commands.arguments import add_config_option, add_data_directory_option
from makeaface.config.loader import load_config
from makeaface.config.schema import Config
from makeaface.diagnostics import system_checks
from makeaface.diagnostics.results import run_check
from makeaface.domain.checks import CheckResult, CheckStatus
from makeaface.errors import REPORTED_ERRORS
from makeaface.ipc.client import acquire_lease
from makeaface_firmware.errors import describe_import_error

_MESSAGE_WIDTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser)
    add_data_directory_option(parser)
    parser.add_argument("--config-only", action="store_true", help="check only the config")
    parser.add_argument("--json", action="store_true", help="print one JSON object; ask nothing")


def run(arguments: argparse.Namespace) -> int:
    results = []
    for result in _run_checks(arguments):
        results.append(result)
        if not arguments.json:
            print(_format_result(result), flush=True)
    is_ok = all(result.status != CheckStatus.FAILED for result in results)
    if arguments.json:
        print(json.dumps({"ok": is_ok, "checks": [result.to_json() for result in results]}))
    return 0 if is_ok else 1


def _format_result(result: CheckResult) -> str:
    label = "ok" if result.status == CheckStatus.OK else result.status.upper()
    prefix = f"{label:9}{result.name:9}"
    lines = textwrap.wrap(
        result.message, _MESSAGE_WIDTH, break_long_words=False, break_on_hyphens=False
    )
    return prefix + f"\n{' ' * len(prefix)}".join(lines)


def _run_checks(arguments: argparse.Namespace) -> Iterator[CheckResult]:
    data_directory = arguments.data_directory
    config: Config | None = None

    def check_config() -> str:
        nonlocal config
        config = load_config(arguments.config_path)
        system_checks.validate_scorer_file(config)
        return str(arguments.config_path or "no file, so the defaults apply")

    yield run_check("config", check_config)
    if arguments.config_only:
        return
    yield from system_checks.run_system_checks(config, data_directory)
    yield run_check("service", partial(system_checks.check_service, data_directory))
    if config:
        config = system_checks.load_active_config(config, data_directory)
        is_interactive = sys.stdin.isatty() and sys.stdout.isatty() and not arguments.json
        yield from _run_device_checks(config, data_directory, is_interactive=is_interactive)


def _run_device_checks(
    config: Config, data_directory: Path, *, is_interactive: bool
) -> Iterator[CheckResult]:
    with ExitStack() as exit_stack:
        try:
            from makeaface.devices import create_devices
            from makeaface.diagnostics.device_checks import DeviceChecker

            exit_stack.enter_context(acquire_lease(data_directory, "devices"))
        except ImportError as error:
            yield CheckResult("devices", CheckStatus.FAILED, describe_import_error(error))
        except REPORTED_ERRORS as error:
            yield CheckResult("devices", CheckStatus.FAILED, str(error))
        else:
            ask_question = _read_answer if is_interactive else None
            yield from DeviceChecker(config, create_devices(config), ask_question).run_checks()


def _read_answer(question: str) -> bool:
    try:
        return not input(f"{question} [Y/n] ").strip().lower().startswith("n")
    except EOFError:
        raise KeyboardInterrupt from None
