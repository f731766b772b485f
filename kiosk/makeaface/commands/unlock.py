"""Delete the staff code and any lockout. The kiosk then asks staff to choose a new code.

example:
  sudo makeaface unlock
"""

import argparse
from contextlib import suppress

from makeaface.commands.arguments import add_data_directory_option
from makeaface.errors import KioskError
from makeaface.ipc.client import send_request
from makeaface.storage import Store
from makeaface.storage.queries.settings import update_preferences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_directory_option(parser)


def run(arguments: argparse.Namespace) -> int:
    store = Store(arguments.data_directory)
    store.require_existing()
    with store.open_writer() as session:
        update_preferences(session.connection, staff_code_hash=None, staff_code_failure_count=0)
    with suppress(KioskError):  # A daemon that does not answer reads it when it restarts.
        send_request(arguments.data_directory, "refresh")
    print("The staff code is reset. Choose a new one in the staff menu before pupils play.")
    return 0
