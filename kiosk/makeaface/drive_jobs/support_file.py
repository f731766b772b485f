"""The support file: the versions, `status`, the fault history, and `doctor` without devices."""

import io
import platform
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from importlib.metadata import version

from makeaface.diagnostics.results import run_check
from makeaface.diagnostics.status_report import create_status_report, format_status_report
from makeaface.diagnostics.system_checks import check_service, run_system_checks
from makeaface.drive_jobs.context import JobContext
from makeaface.errors import REPORTED_ERRORS
from makeaface.fault_history import load_fault_history
from makeaface.ipc.client import send_request


def create_support_text(context: JobContext) -> str:
    """The daemon holds the devices, so their state comes from the `service` check."""
    data_directory = context.data_directory
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        print(f"makeaface {version('makeaface')}, {context.today}")
        print(f"Python {platform.python_version()}, {platform.platform()}")
        print("\n== doctor ==")
        for result in (
            *run_system_checks(context.config, data_directory),
            run_check("service", partial(check_service, data_directory)),
        ):
            print(f"{result.status:9}{result.name:9}{result.message}")
        print("\n== status ==")
        try:
            status = send_request(data_directory, "status")
            print(format_status_report(create_status_report(status, data_directory)))
        except REPORTED_ERRORS as error:
            print(error)
        print("\n== fault history ==")
        for entry in load_fault_history(data_directory):
            print(f"{entry['date']}  {entry['part']}  {entry['times']}x  {entry['message']}")
        print(f"\n== config ==\n{context.config}")
    return output.getvalue()
