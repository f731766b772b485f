import json
import shutil
from pathlib import Path

import pytest

from makeaface_lab.commands import compare
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_models.expressions import DEFAULT_EXPRESSIONS
from makeaface_models.image_io import load_image
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers.movement import MovementScorer
from tests.support.cli import run_cli
from tests.support.lab import get_table_row, read_csv_rows


def evaluate_as_json(*argv):
    result = run_cli("lab", "evaluate", *argv, "--format", "json")
    assert result.exit_status == 0, result.stderr
    return json.loads(result.stdout)


def get_scored_rows(report):
    return [row for row in report["predictions"] if row["status"] == "ok"]


@pytest.fixture
def study_copy(study_directory, tmp_path):
    return shutil.copytree(study_directory, tmp_path / "copy")


def test_evaluate_with_shipped_network_reports_every_file(study_directory):
    report = evaluate_as_json(study_directory, "--by", "Site")
    rows = get_scored_rows(report)
    metrics = report["metrics"]
    assert (len(rows), metrics["files"], metrics["subjects"]) == (48, 48, 6)
    correct_count = sum(row["label"] == row["prediction"] for row in rows)
    assert metrics["accuracy"] == pytest.approx(correct_count / 48, abs=1e-4)
    assert [sum(row) for row in metrics["confusion_matrix"]] == [12, 12, 12, 12, 0, 0, 0]
    assert metrics["expressions"]["happy"]["recall"] == 1
    assert metrics["expressions"]["scared"]["recall"] is None
    assert {site: group["files"] for site, group in report["groups"]["Site"].items()} == {
        "a": 24,
        "b": 24,
    }
    unreadable = report["predictions"][-1]
    assert (unreadable["file"], unreadable["happy"], unreadable["Site"]) == (
        "broken.jpg",
        None,
        "b",
    )


def test_evaluate_with_single_rule_leaves_unlearned_expressions_empty(study_directory, tmp_path):
    flags = ("--scorer", "single-rule", "-o", tmp_path / "p.csv", "--plot", tmp_path / "p.png")
    result = run_cli("lab", "evaluate", study_directory, *flags)
    assert get_table_row(result.stdout, "all")[:2] == ["24", "6"]
    assert "12 labelled neutral, which is not predicted" in result.stdout
    row = next(row for row in read_csv_rows(tmp_path / "p.csv") if row["label"] == "happy")
    assert (row["happy"], row["sad"], row["neutral"]) == ("10.0", "0.0", "")
    assert (tmp_path / "p.png").stat().st_size > 5000


@pytest.mark.parametrize(
    ("flags", "column", "fold_count"),
    [
        (("--folds", 3), "subject", 3),
        (("--leave-one-out",), "subject", 6),
        (("--leave-one-out", "--fold-by", "site", "--by", "site"), "site", 2),
    ],
)
def test_evaluate_with_folds_predicts_each_file_once(study_directory, flags, column, fold_count):
    report = evaluate_as_json(study_directory, "--method", "forest", "--trees", 5, *flags)
    rows = get_scored_rows(report)
    assert len({row["file"] for row in rows}) == len(rows) == 48
    assert len({row["fold"] for row in rows}) == fold_count
    assert len({(row[column], row["fold"]) for row in rows}) == len({row[column] for row in rows})
    assert report["metrics"]["mean_recall"] > 0.7


def test_evaluate_with_seed_changes_the_test_subjects(study_directory):
    argv = (study_directory, "--method", "forest", "--trees", 5, "--seed")
    first, repeated, other = (get_scored_rows(evaluate_as_json(*argv, seed)) for seed in (1, 1, 0))
    assert first == repeated
    assert {row["subject"] for row in first} != {row["subject"] for row in other}


def test_train_with_own_split_and_contempt_holds_out_the_test_rows(study_copy, tmp_path):
    header, *lines = (study_copy / "manifest.csv").read_text().splitlines()
    lines = [f"{line},{'test' if line[0] == '5' else 'train'}" for line in lines]
    lines[0] = lines[0].replace(",neutral,", ",contempt,")
    (study_copy / "manifest.csv").write_text("\n".join([f"{header},split", *lines]))
    result = run_cli("lab", "train", study_copy, "--trees", 10, "--out", tmp_path / "f.npz")
    assert "1 labelled contempt" in result.stderr
    assert "Out of bag (39 faces, 5 subjects)" in result.stdout
    assert "Test split (8 faces, 1 subject)" in result.stdout
    report = evaluate_as_json(study_copy, "--scorer", tmp_path / "f.npz", "--split", "test")
    assert (report["protocol"], report["metrics"]["files"]) == ("held out", 8)


def test_compare_with_forest_from_the_same_study_is_out_of_bag(
    study_directory, study_copy, tmp_path
):
    run_cli("lab", "train", study_directory, "--trees", 20, "--out", tmp_path / "f.npz")
    flags = ("--task=four", "--method=movement", "--plot", tmp_path / "c.png")
    result = run_cli("lab", "compare", study_copy, "--scorer", tmp_path / "f.npz", *flags)
    assert get_table_row(result.stdout, "f.npz (out of bag)")[0].endswith(")")


def test_compare_with_network_trained_on_test_subjects_fails(study_directory, tmp_path):
    run_cli("lab", "train", study_directory, "--method=pixel-softmax", "--out", tmp_path / "n.pt")
    flags = ("--task=four", "--method=movement", "--plot", tmp_path / "c.png")
    argv = ("lab", "compare", study_directory, "--scorer", tmp_path / "n.pt", *flags)
    assert "| n.pt" in run_cli(*argv).stdout
    report = evaluate_as_json(study_directory, "--scorer", tmp_path / "n.pt")
    assert {row["split"] for row in get_scored_rows(report)} == {"validation", "test"}
    assert report["left_out"]["in the model's training data"] == 24
    result = run_cli(*argv, "--seed", 2)
    assert (result.exit_status, result.stdout) == (1, "")
    assert "n.pt was trained on" in result.stderr


class AsymmetricScorer(MovementScorer):
    """Scores happy only if the left edge of the crop is brighter than the right, and else sad."""

    def score_face(self, face):
        scores = 0 * super().score_face(face)
        scores[1 if face.crop[:, :8].sum() > face.crop[:, -8:].sum() else 2] = 10
        return scores


def test_compare_averages_every_row_with_the_mirror_image(study_directory, tmp_path, monkeypatch):
    comparisons = []
    monkeypatch.setattr(
        "makeaface_lab.evaluation.method.train_method", lambda *arguments: AsymmetricScorer()
    )
    monkeypatch.setattr(compare, "plot_comparison", lambda items, path: comparisons.extend(items))
    run_cli("lab", "compare", study_directory, "--task=happy-sad", "--plot", tmp_path / "c.png")
    assert len(comparisons[0].results) == len(compare.PUBLISHED_RESULTS)
    assert all((result.scores[:, 1:3] == 5).all() for result in comparisons[0].results.values())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--folds", 3), "add --method"),
        (("--method=forest", "--folds", 7), "7 folds need as many subjects, got 6"),
        (("--by", "age"), "no values in a column 'age'; the columns are file, subject"),
        (("--scorer=single-rule", "--expressions=happy,angry"), "not trained on angry"),
        (("--check-card",), "omit DATA"),
        (("--output", "manifest.csv"), "does not hold predictions"),
    ],
)
def test_evaluate_with_invalid_options_reports_error(study_copy, monkeypatch, flags, message):
    monkeypatch.chdir(study_copy)
    result = run_cli("lab", "evaluate", ".", *flags)
    assert (result.exit_status, result.stdout) == (1, "")
    assert message in result.stderr


def test_evaluate_without_data_names_the_options_that_need_it():
    result = run_cli("lab", "evaluate", "--by", "site", "--faces", 10)
    assert result.exit_status == 1
    assert "DATA is required for --by, --faces" in result.stderr


def test_evaluate_on_public_set_uses_only_its_test_split(public_data_directory):
    report = evaluate_as_json(public_data_directory / "muxspace", "--faces", 8, "--no-cache")
    assert {row["split"] for row in report["predictions"]} == {"test"}
    result = run_cli("lab", "evaluate", public_data_directory / "muxspace", "--split", "train")
    assert "were trained on this split" in result.stderr


@pytest.mark.parametrize("name", ["forest.npz", "point-image.pt"])
def test_evaluate_with_released_model_agrees_with_score(study_copy, name):
    model_path = Path(__file__).parents[1] / "released_files" / name
    row = evaluate_as_json(study_copy, "--scorer", model_path, "--assume-unseen")["predictions"][0]
    scorer = load_lab_scorer(str(model_path))
    expected = FacePipeline(scorer).process_image(load_image(study_copy / row["file"])).scores
    assert [row[name] for name in DEFAULT_EXPRESSIONS] == pytest.approx(expected[:4], abs=1e-3)
    assert row["scared"] is None
