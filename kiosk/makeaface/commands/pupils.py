"""Picture codes, such as "blue fox". Names are never stored: they go on the printed sheet.

examples:
  makeaface pupils add 12
  makeaface pupils add "green frog"
  makeaface pupils list
  makeaface pupils sheet --output codes.html
"""

import argparse
import re
from contextlib import suppress
from pathlib import Path

from makeaface.commands.arguments import (
    add_data_directory_option,
    add_page_options,
    create_range_parser,
    get_page_language,
    save_page,
)
from makeaface.domain.pupils import PICTURE_CODES
from makeaface.errors import KioskError
from makeaface.ipc.client import send_request
from makeaface.locales.picture_codes import parse_picture_code
from makeaface.storage import Store
from makeaface.storage.queries.pupils import add_pupils, list_active_pupils, list_pupil_summaries

_parse_count = create_range_parser(int, 1, len(PICTURE_CODES))
_ROW_FORMAT = "{:<20} {:>6}  {:<10}  {:<15}  {}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_directory_option(parser)
    subparsers = parser.add_subparsers(title="actions", required=True, metavar="add|list|sheet")
    actions = {
        "add": (_add_pupils, "add pupils, and print their codes"),
        "list": (_list_pupils, "list the codes in use"),
        "sheet": (_write_sheet, "write a printable sheet of the codes, with blanks for names"),
    }
    for name, (action, description) in actions.items():
        subparser = subparsers.add_parser(name, help=description, description=description)
        subparser.set_defaults(action=action)
        subparser.add_argument(
            "--data-dir",
            dest="data_directory",
            type=Path,
            default=argparse.SUPPRESS,
            metavar="DIR",
            help="the kiosk's data directory",
        )
    subparsers.choices["add"].add_argument(
        "count_or_codes",
        nargs="*",
        type=_validate_count_or_code,
        metavar="COUNT|CODE",
        help="how many (default: 1), or which codes",
    )
    add_page_options(subparsers.choices["sheet"], "picture-codes.html")


def run(arguments: argparse.Namespace) -> int:
    arguments.action(arguments)
    return 0


def _validate_count_or_code(text: str) -> str:
    is_number = re.fullmatch(r"\s*[-+]?[\d.]+\s*", text)
    return str(_parse_count(text)) if is_number else text


def _add_pupils(arguments: argparse.Namespace) -> None:
    text = " ".join(arguments.count_or_codes).strip() or "1"
    count_or_codes = int(text) if text.isdecimal() else _parse_codes(text)
    with Store(arguments.data_directory).open_writer() as session:
        codes = add_pupils(session.connection, count_or_codes)
    print("\n".join(codes))
    with suppress(KioskError):  # A daemon that does not answer reads them when it restarts.
        send_request(arguments.data_directory, "refresh")


def _parse_codes(text: str) -> list[str]:
    codes = []
    while text:
        code, text = parse_picture_code(text)
        codes.append(code)
    return codes


def _list_pupils(arguments: argparse.Namespace) -> None:
    summaries = []
    if Store(arguments.data_directory).exists():
        with Store(arguments.data_directory).open_snapshot() as connection:
            summaries = list_pupil_summaries(connection)
    print(_ROW_FORMAT.format("code", "rounds", "last round", "kiosk", "id"))
    for label, round_count, last_date, kiosk_id, pupil_id in summaries:
        print(_ROW_FORMAT.format(label, round_count, last_date or "-", kiosk_id, pupil_id))


def _write_sheet(arguments: argparse.Namespace) -> None:
    from makeaface.reports.code_sheet import render_code_sheet  # Deferred: it loads Jinja2.

    language = get_page_language(arguments)
    codes = []
    if Store(arguments.data_directory).exists():
        with Store(arguments.data_directory).open_snapshot() as connection:
            codes = [pupil.code for pupil in list_active_pupils(connection)]
    if not codes:
        raise KioskError("there are no pupils yet: add some with `makeaface pupils add 12`")
    save_page(render_code_sheet(codes, language), arguments.output_path)
