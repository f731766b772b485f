"""Delete tries permanently: from the store, its free pages, its log and its registered backups.

No later `merge` or `restore` into this store brings an erased pupil back, and the code is free
for a new pupil. The exit status is 1 until an erasure has reached every registered backup.
Exports, reports and copies of backups are yours to delete.

examples:
  sudo makeaface erase --pupil "blue fox"
  sudo makeaface erase --all --yes
  sudo makeaface erase --expired
  sudo makeaface erase --forget /media/usb/room-4.db
"""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from makeaface import storage
from makeaface.commands.arguments import add_config_option, add_data_directory_option
from makeaface.commands.dates import parse_date
from makeaface.domain.pupils import Pupil
from makeaface.errors import KioskError
from makeaface.ipc.client import acquire_lease
from makeaface.storage import Store, read_system_clock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group(required=True)
    scope.add_argument("--pupil", nargs="+", metavar="CODE", help="one pupil, with every try")
    scope.add_argument("--all", action="store_true", help="every pupil and every guest's try")
    scope.add_argument(
        "--expired",
        action="store_true",
        help="apply retention and finish erasures, also in backups that the service cannot reach",
    )
    scope.add_argument(
        "--forget", type=Path, metavar="FILE", help="unregister a backup that you have destroyed"
    )
    parser.add_argument(
        "--today",
        type=parse_date,
        metavar="DATE",
        help="with --expired: confirm the system date, so that retention counts up to it",
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first at a terminal")
    add_data_directory_option(parser)
    add_config_option(parser)


def run(arguments: argparse.Namespace) -> int:
    data_directory: Path = arguments.data_directory
    if arguments.expired:
        return _erase_expired(arguments)
    if arguments.today:
        raise KioskError("--today applies only to --expired")
    store = Store(data_directory)
    store.require_existing()
    if arguments.forget:
        with store.open_writer() as session:
            storage.forget_backup(session, arguments.forget)
            print(f"Forgot the backup {arguments.forget}.")
            return _print_errors(storage.list_incomplete_erasures(session))
    pupil = _find_pupil(store, " ".join(arguments.pupil)) if arguments.pupil else None
    subject = pupil.code if pupil else "every pupil and guest"
    if sys.stdin.isatty() and not arguments.yes:
        question = f"Erase {subject} from {data_directory} and its backups, for good? [y/N] "
        print(question, end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise KioskError("nothing was erased")
    with acquire_lease(data_directory, "store"), store.open_writer(should_check=True) as session:
        report = storage.erase_pupils(session, [pupil.id] if pupil else [], is_inverted=not pupil)
    if session.recovery_message:
        print(f"{session.recovery_message}.")
    print(f"Erased {subject}. Tries: {report.deleted_count}.")
    for path in report.backups.pruned_paths:
        print(f"Also erased from {path}")
    return _print_backup_results(report)


def _find_pupil(store: Store, text: str) -> Pupil:
    """A failed search is repeated after a check, since damage may be what hides the pupil."""
    with suppress(KioskError), store.open_reader() as session:
        return storage.find_erasable_pupil(session, text)
    with store.open_writer(should_check=True) as session:
        if session.recovery_message:
            print(f"{session.recovery_message}.")
        return storage.find_erasable_pupil(session, text)


def _erase_expired(arguments: argparse.Namespace) -> int:
    from makeaface.config.loader import load_config  # Deferred: the other options need no config.

    retention_days = load_config(arguments.config_path).retention_days
    sample = read_system_clock()
    if arguments.today not in (None, sample.date):
        raise KioskError(
            f"--today is {arguments.today}, but the system date is {sample.date}: correct one"
        )
    store = Store(arguments.data_directory)
    summary = f"Deleted the rounds that were certainly over {retention_days} days old"
    if not store.exists():
        print(f"{summary}: 0.")
        return 0
    with store.open_writer() as session:
        report = storage.erase_expired(
            session, retention_days, sample, is_date_confirmed=bool(arguments.today)
        )
    print(f"{summary}: {report.deleted_count}.")
    exit_status = _print_backup_results(report)
    if report.overdue_round_count:
        message = (
            f"{report.overdue_round_count} more rounds are too old by the system date, which "
            f"nothing confirms. If today is {sample.date}, add --today {sample.date}"
        )
        return _print_errors([message])
    return exit_status


def _print_backup_results(report: storage.ErasureReport) -> int:
    """Return the exit status."""
    for path in report.backups.deleted_paths:
        print(f"Deleted {path}, which was damaged")
    for path in report.backups.missing_paths:
        print(f"Not found: {path}. If it is unplugged, plug it in and run this again.")
    return _print_errors(report.backups.failures + report.incomplete_erasures)


def _print_errors(messages: list[str]) -> int:
    """Return the exit status."""
    for message in messages:
        print(f"makeaface: {message}", file=sys.stderr)
    return 1 if messages else 0
