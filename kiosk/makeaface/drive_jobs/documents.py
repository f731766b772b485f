"""Saves reports, scores, the sheet of codes and the support file. Nothing is ever replaced."""

import io
from collections.abc import Collection
from itertools import count

from makeaface.domain.drives import DriveFailure
from makeaface.domain.pupils import build_pupil_labels
from makeaface.drive_jobs.context import JobContext
from makeaface.drive_jobs.support_file import create_support_text
from makeaface.drives.drive import OWN_DIRECTORY_NAME, Drive, DriveError
from makeaface.locales.picture_codes import translate_pupil_label
from makeaface.reports.code_sheet import render_code_sheet
from makeaface.reports.home_sheet import render_home_sheet
from makeaface.reports.practice_log import render_class_log, render_pupil_log
from makeaface.storage.queries.export import ANSWERS, ATTEMPTS, write_csv
from makeaface.storage.queries.pupils import list_active_pupils, list_pupils


def save_reports(drive: Drive, context: JobContext, pupil_ids: Collection[str]) -> str:
    """Save each pupil's report and home sheet; with no `pupil_ids`, everyone's and the class's."""
    language = context.config.language
    translate = context.translate_file_text
    pages = {}
    with context.store.open_snapshot() as connection:
        all_pupils = list_pupils(connection)
        labels = build_pupil_labels(all_pupils)
        if pupil_ids:
            pupils = [pupil for pupil in all_pupils if pupil.id in pupil_ids]
        else:
            pupils = list(list_active_pupils(connection))
            pages[translate("class_report")] = render_class_log(connection, language)
        for pupil in pupils:
            label = translate_pupil_label(labels[pupil.id], language)
            for name, render_page in (
                ("report", render_pupil_log),
                ("home_sheet", render_home_sheet),
            ):
                pages[f"{label} - {translate(name)}"] = render_page(connection, pupil, language)
    if not pages:
        raise DriveError(DriveFailure.NO_PUPILS)
    directory = _choose_unused_path(drive, context, "reports")
    for name, html in pages.items():
        drive.upload_file(f"{directory}/{name}.html", io.BytesIO(html.encode()))
    return directory


def save_scores(drive: Drive, context: JobContext) -> str:
    directory = _choose_unused_path(drive, context, "scores")
    for table in (ATTEMPTS, ANSWERS):
        with context.stage_file(".csv") as staged_path:
            with (
                context.store.open_snapshot() as connection,
                staged_path.open("w", encoding="utf-8", newline="") as text_stream,
            ):
                write_csv(connection, text_stream, table=table)
            with staged_path.open("rb") as stream:
                drive.upload_file(f"{directory}/{table.name}.csv", stream)
    return directory


def save_code_sheet(drive: Drive, context: JobContext) -> str:
    with context.store.open_snapshot() as connection:
        codes = [pupil.code for pupil in list_active_pupils(connection)]
    if not codes:
        raise DriveError(DriveFailure.NO_PUPILS)
    path = _choose_unused_path(drive, context, "codes", ".html")
    drive.upload_file(path, io.BytesIO(render_code_sheet(codes, context.config.language).encode()))
    return path


def save_support_file(drive: Drive, context: JobContext) -> str:
    path = _choose_unused_path(drive, context, "support", ".txt")
    drive.upload_file(path, io.BytesIO(create_support_text(context).encode()))
    return path


def _choose_unused_path(drive: Drive, context: JobContext, name: str, suffix: str = "") -> str:
    """Return makeaface/LABEL-DATE, with a number if a file or directory has that name."""
    used_paths = {"/".join(path.lower().split("/")[:2]) for path in drive.list_files()}
    stem = f"{OWN_DIRECTORY_NAME}/{context.translate_file_text(name)}-{context.today}"
    paths = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(path for path in paths if path not in used_paths)
