"""The commands that read a data set, on a small synthetic study."""

import subprocess
import sys

import pytest

from tests.support.lab import get_table_row, run_lab


def test_data_with_manifest_counts_files_by_site(study_directory, capsys):
    assert run_lab("data", study_directory) == 0
    assert get_table_row(capsys.readouterr().out, "site a") == ["3", "6", "6", "6", "6", "24"]


@pytest.mark.parametrize(
    ("flags", "min_metric", "expected_plots"),
    [((), 80, ["one-against-all", "one-against-one"]), (["--quality"], 0.8, ["quality-bands"])],
)
def test_maps_of_trained_forest_writes_its_plots(
    study_directory, tmp_path, capsys, flags, min_metric, expected_plots
):
    model_path = tmp_path / "f.npz"
    argv = ("train", study_directory, "--trees", 10, "--expressions", "happy,sad", *flags)
    assert run_lab(*argv, "--out", model_path) == 0
    stdout, stderr = capsys.readouterr()
    assert "broken.jpg" in stderr
    assert "cannot score neutral, angry" in stdout
    assert float(get_table_row(stdout, "mean")[0].split("/")[-1].strip("%")) > min_metric
    assert run_lab(*argv, "--out", model_path) == 1
    assert run_lab("maps", model_path, study_directory, "--out", tmp_path) == 0
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == expected_plots


def test_cross_by_task_compares_request_with_imitation(study_directory, capsys):
    assert run_lab("cross", study_directory, "--by", "task", "--trees", 15) == 0
    recall_table, quality_table = capsys.readouterr().out.split("Mean rated quality")
    assert all(float(cell.strip("%")) > 70 for cell in get_table_row(recall_table, "request"))
    assert get_table_row(quality_table, "happy") == ["6", "8.50", "8.00", "0.03"]


def test_compare_for_classification_prints_methods_and_papers(study_directory, tmp_path, capsys):
    methods = [f"--method={name}" for name in ("single-rule", "forest", "new-head", "fine-tune")]
    argv = ("compare", study_directory, "--task=happy-sad", *methods, "--trees", 5)
    assert run_lab(*argv, "--plot", tmp_path / "compare.png") == 0
    stdout = capsys.readouterr().out
    assert get_table_row(stdout, "single-rule")[-1] == "Single rule: 76.0%"
    for name in ("new-head", "fine-tune"):
        assert get_table_row(stdout, name)[0].startswith("100.0%")


def test_compare_for_quality_omits_single_rule_and_writes_plot(study_directory, tmp_path, capsys):
    plot_path = tmp_path / "compare.png"
    argv = ("compare", study_directory, "--task=quality", "--method=single-rule")
    assert run_lab(*argv, "--plot", plot_path) == 0
    stdout = capsys.readouterr().out
    assert float(get_table_row(stdout, "network (shipped)")[1]) > 0.5
    assert "single-rule" not in stdout
    assert plot_path.stat().st_size > 5000


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (("adapt", "absent", "--out", "a.tflite"), "no data set at absent"),
        (("adapt", ".", "--out", "a.npz"), "must end in .tflite"),
        (("train", ".", "--out", "a.npz"), "contains no manifest.csv, images or videos"),
        (("label", ".", "--out", "frames"), "no timeline.csv"),
        (("cross", "."), "two data sets"),
        (("live", "--source", "absent.mp4", "--no-window"), "no such video"),
    ],
)
def test_command_with_invalid_input_reports_error_and_writes_nothing(
    tmp_path, monkeypatch, capsys, argv, message
):
    monkeypatch.chdir(tmp_path)
    assert run_lab(*argv) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_lab_without_its_extra_names_the_missing_module(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "makeaface_lab.output.tables", raising=False)
    monkeypatch.delitem(sys.modules, "makeaface_lab.commands.data", raising=False)
    monkeypatch.setitem(sys.modules, "tabulate", None)
    assert run_lab("data", ".") == 1
    assert "needs the extra `lab` (tabulate is missing)" in capsys.readouterr().err


def test_lab_on_the_appliance_reports_that_it_is_absent():
    script = """
import sys
from makeaface.cli import main

class LabHider:
    def find_spec(self, name, *arguments):
        if name == "makeaface_lab":
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, LabHider())
sys.exit(main(["lab", "record"]))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.returncode == 1
    assert "not part of the appliance" in process.stderr
