from makeaface.domain.drives import DriveFailure, DriveTask
from makeaface.fault_history import append_fault_history
from tests.support.drives import DriveHarness
from tests.support.storage import open_store, run_command


def list_saved_names(drive, task, **fields):
    directory = drive.root / drive.run_task(task, **fields).saved_path
    return directory.name, sorted(path.name for path in directory.iterdir())


def test_reports_go_into_new_directory_each_time(drive, pupils):
    fox_names = ["blue fox - home sheet.html", "blue fox - report.html"]
    assert list_saved_names(drive, DriveTask.SAVE_REPORTS, pupil_ids=(pupils[0].id,)) == (
        "reports-2027-01-11",
        fox_names,
    )
    assert list_saved_names(drive, DriveTask.SAVE_REPORTS) == (
        "reports-2027-01-11-2",
        [*fox_names, "class.html", "red cat - home sheet.html", "red cat - report.html"],
    )
    assert "blue fox" in (drive.root / "makeaface/reports-2027-01-11" / fox_names[1]).read_text()


def test_files_are_named_in_kiosk_language(drive, pupils):
    french = DriveHarness(drive.data_directory, drive.root, "fr")
    _, names = list_saved_names(french, DriveTask.SAVE_REPORTS, pupil_ids=(pupils[0].id,))
    assert names == ["renard bleu - fiche maison.html", "renard bleu - rapport.html"]


def test_csv_equals_export(drive, pupils):
    directory = drive.root / drive.run_task(DriveTask.SAVE_CSV).saved_path
    for name, options in (("tries.csv", ()), ("answers.csv", ("--answers",))):
        expected_text = run_command(drive.data_directory, "export", *options).stdout
        assert (directory / name).read_text() == expected_text
    assert list((drive.data_directory / "staging").iterdir()) == []


def test_code_sheet_lists_pupils(drive, pupils):
    html = (drive.root / drive.run_task(DriveTask.SAVE_CODES).saved_path).read_text()
    assert all(pupil.code in html for pupil in pupils)


def test_code_sheet_needs_pupils(drive):
    open_store(drive.data_directory).close()
    assert drive.run_task(DriveTask.SAVE_CODES).failure == DriveFailure.NO_PUPILS


def test_support_file_has_diagnostics_and_nothing_about_pupils(drive, pupils):
    append_fault_history(drive.data_directory, "camera", "Camera not found")
    text = (drive.root / drive.run_task(DriveTask.SAVE_SUPPORT).saved_path).read_text()
    for expected_text in ("scores a test smile", "Not running", "camera  1x  Camera not found"):
        assert expected_text in text
    assert not any(pupil.code in text or pupil.id in text for pupil in pupils)
