"""Replace the store's pupils, settings and tries with those of a backup.

The backup's stories and voice are added, and a new card also takes its staff code and language.
What is replaced is first copied into backups/ in the data directory. Erased pupils stay erased.
A running kiosk finishes its round first. To add a backup's tries and lose none, use `merge`.

example:
  sudo makeaface restore /media/usb/room-4.db
"""

import argparse
import sys
from pathlib import Path

from makeaface.commands.arguments import add_data_directory_option
from makeaface.ipc.client import acquire_lease
from makeaface.storage import Store, restore_backup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="FILE", help="made by `makeaface backup`")
    add_data_directory_option(parser)


def run(arguments: argparse.Namespace) -> int:
    with acquire_lease(arguments.data_directory, "store"):
        report = restore_backup(Store(arguments.data_directory), arguments.source)
    if report.recovery_message:
        print(f"{report.recovery_message}.")
    if report.previous_store_path:
        print(f"The store as it was is in {report.previous_store_path}")
    print(
        f"Restored from {report.source_path}. "
        f"Tries: {report.summary.attempt_count}. Pupils: {report.summary.pupil_count}."
    )
    for message in report.incomplete_erasures:
        print(f"makeaface: {message}", file=sys.stderr)
    return 0
