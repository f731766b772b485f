"""Copy the store, with the school's stories and voice, to one file. The kiosk can keep running.

Without FILE the copy goes into backups/ in the data directory. Every backup is registered, so
that `erase` reaches it. An earlier backup at FILE is replaced, unless it holds tries that the
new one lacks: then it is kept under another name.

examples:
  sudo makeaface backup
  sudo makeaface backup /media/usb/room-4.db
"""

import argparse
import sys
from pathlib import Path

from makeaface.commands.arguments import add_data_directory_option
from makeaface.storage import Store, create_backup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "destination",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a new file, an earlier backup to replace, or a directory",
    )
    add_data_directory_option(parser)


def run(arguments: argparse.Namespace) -> int:
    data_directory: Path = arguments.data_directory
    if not arguments.destination and not Store(data_directory).exists():
        print(f"There is no store in {data_directory} yet, so nothing to back up.", file=sys.stderr)
        return 0
    report = create_backup(Store(data_directory), arguments.destination)
    print(report.path)
    if report.kept_path:
        print(
            f"The earlier backup holds tries that this one lacks. It is kept as {report.kept_path}",
            file=sys.stderr,
        )
    if report.unsaved_attempt_count:
        print(
            f"Includes tries that the kiosk could not save: {report.unsaved_attempt_count}.",
            file=sys.stderr,
        )
    for warning in report.warnings:
        print(f"makeaface: {warning}", file=sys.stderr)
    return 0
