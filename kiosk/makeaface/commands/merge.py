"""Add other kiosks' stores to this one, which is created if necessary. Sources are not changed.

Merging the same store again adds only what is new. Two kiosks' "blue fox" stay two pupils.
A pupil who was erased from any of the stores is erased here too.

example:
  makeaface merge room-4.db room-5.db --data-dir school
"""

import argparse
import sys
from pathlib import Path

from makeaface.commands.arguments import add_data_directory_option
from makeaface.ipc.client import acquire_lease
from makeaface.storage import Store, StoreError, merge_store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", type=Path, metavar="STORE", help="a backup, or a data directory"
    )
    add_data_directory_option(parser)


def run(arguments: argparse.Namespace) -> int:
    failures = []
    incomplete_erasures: list[str] = []
    has_new_erasure = False
    with acquire_lease(arguments.data_directory, "store"):
        for source in arguments.sources:
            try:
                report = merge_store(Store(arguments.data_directory), source)
            except (StoreError, OSError) as error:
                failures.append(str(error))
                continue
            if report.recovery_message:
                print(f"{report.recovery_message}.")
            summary = report.summary
            print(
                f"Merged {source}. "
                f"New tries: {summary.attempt_count}. New pupils: {summary.pupil_count}.",
                flush=True,
            )
            incomplete_erasures = report.incomplete_erasures
            has_new_erasure |= summary.has_new_tombstones
    for message in failures + incomplete_erasures:
        print(f"makeaface: {message}", file=sys.stderr)
    return 1 if failures or (has_new_erasure and incomplete_erasures) else 0
