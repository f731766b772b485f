"""Write a practice log: one HTML file that any browser shows and prints, with no network.

With --pupil it is that pupil's, and only the file's owner can read it. Without, it is the
class's: nobody is named or ranked, and a figure from fewer than five pupils, or twenty guest
rounds, is hidden.

examples:
  makeaface report --pupil "blue fox" --from 2027-01-04 --to 2027-03-26
  makeaface report --pupil "blue fox" --home-sheet
  makeaface report --pupil "blue fox" --json > blue-fox.json
  makeaface report --language fr --output classe.html
"""

import argparse
from pathlib import Path

from makeaface.commands.arguments import (
    add_data_directory_option,
    add_page_options,
    get_page_language,
    save_page,
)
from makeaface.commands.dates import parse_date
from makeaface.domain.progress import Period
from makeaface.errors import KioskError
from makeaface.locales.picture_codes import find_pupil
from makeaface.reports.json_report import render_class_json, render_pupil_json
from makeaface.reports.practice_log import render_class_log, render_pupil_log
from makeaface.storage import Store
from makeaface.storage.queries.pupils import list_pupils

_LOG_FILE_NAME = "practice-log.html"
_HOME_SHEET_FILE_NAME = "home-sheet.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pupil", nargs="+", metavar="CODE", help="a picture code")
    for flag, end in (("--from", "first"), ("--to", "last")):
        parser.add_argument(
            flag,
            dest=f"{end}_date",
            type=parse_date,
            metavar="DATE",
            help=f"the {end} day to include",
        )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print the figures as JSON")
    formats.add_argument(
        "--home-sheet",
        action="store_true",
        help=f"with --pupil: write {_HOME_SHEET_FILE_NAME}, a page of faces and games for home",
    )
    add_data_directory_option(parser)
    add_page_options(parser, _LOG_FILE_NAME)


def run(arguments: argparse.Namespace) -> int:
    period = Period(arguments.first_date, arguments.last_date)
    if period.first_date and period.last_date and period.first_date > period.last_date:
        raise KioskError(f"--from {period.first_date} is after --to {period.last_date}")
    if arguments.home_sheet and not arguments.pupil:
        raise KioskError("--home-sheet needs --pupil CODE")
    output_path = arguments.output_path
    is_default_output = output_path == Path(_LOG_FILE_NAME)
    if arguments.json and not is_default_output and output_path != Path("-"):
        raise KioskError("--json prints to standard output: redirect it instead of using --output")
    language = get_page_language(arguments)
    with Store(arguments.data_directory).open_snapshot() as connection:
        pupil = None
        if arguments.pupil:
            pupil = find_pupil(list_pupils(connection), " ".join(arguments.pupil))
        if arguments.json:
            print(
                render_pupil_json(connection, pupil, period)
                if pupil
                else render_class_json(connection, period)
            )
            return 0
        if pupil is None:
            html = render_class_log(connection, language, period)
        elif arguments.home_sheet:
            from makeaface.reports.home_sheet import render_home_sheet  # Deferred: it loads numpy.

            html = render_home_sheet(connection, pupil, language)
            output_path = Path(_HOME_SHEET_FILE_NAME) if is_default_output else output_path
        else:
            html = render_pupil_log(connection, pupil, language, period)
    save_page(html, output_path, is_private=pupil is not None)
    return 0
