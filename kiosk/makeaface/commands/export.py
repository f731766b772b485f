"""Print every stored try, one per row, in the order in which they were stored.

`pupil` is a picture code, or empty for a guest. `score` is empty unless `outcome` is `scored`.

examples:
  makeaface export > tries.csv
  makeaface export --format json --data-dir school > tries.json
"""

import argparse
import sys

from makeaface.commands.arguments import add_data_directory_option
from makeaface.storage import Store
from makeaface.storage.queries.export import ANSWERS, ATTEMPTS, write_csv, write_json

_WRITERS = {"csv": write_csv, "json": write_json}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_directory_option(parser)
    parser.add_argument(
        "--format", type=str.lower, choices=_WRITERS, default="csv", help="(default: csv)"
    )
    parser.add_argument("--undone", action="store_true", help="include undone rounds and tries")
    parser.add_argument(
        "--answers", action="store_true", help="print the recognition answers instead of the tries"
    )


def run(arguments: argparse.Namespace) -> int:
    table = ANSWERS if arguments.answers else ATTEMPTS
    with Store(arguments.data_directory).open_snapshot() as connection:
        _WRITERS[arguments.format](connection, sys.stdout, arguments.undone, table)
    return 0
