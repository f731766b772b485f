import math
from dataclasses import replace

import pytest

from makeaface_lab.metrics import Estimate
from makeaface_lab.model_card import card
from makeaface_lab.model_card.checks import find_limit_violations, find_regressions
from makeaface_lab.model_card.report import Metric, ReportSection
from makeaface_models.paths import MODEL_CARD_PATH
from tests.support.cli import run_cli


def make_sections(accuracy, jitter):
    metrics = [
        Metric("Accuracy", Estimate(accuracy, 0, 1), ".1%"),
        Metric("Jitter", jitter, ".2f", direction="lower"),
    ]
    return [ReportSection("Metrics", metrics)]


def load_changed_card(prefix, value):
    """Return the card with `value` for the metrics named `prefix`..., or without them if None."""
    metrics = [
        replace(metric, estimate=value) if metric.name.startswith(prefix) else metric
        for section in card.load_card_sections()
        for metric in section.metrics
    ]
    return [ReportSection("All", [metric for metric in metrics if metric.value is not None])]


def test_find_regressions_reports_worse_and_missing_metrics():
    stored = [ReportSection.from_json(section.to_json()) for section in make_sections(0.92, 0.3)]
    assert find_regressions(make_sections(0.92, 0.3), stored) == []
    assert find_regressions(make_sections(0.95, 0.1), stored) == []
    assert len(find_regressions(make_sections(0.90, 0.6), stored)) == 2
    assert len(find_regressions(make_sections(0.92, 0.3), [])) == 2
    assert len(find_regressions([], stored)) == 2


def test_model_card_meets_the_limits():
    assert find_limit_violations(card.load_card_sections()) == []


@pytest.mark.parametrize(
    ("prefix", "limit", "worse_value"),
    [
        ("Accuracy, 7 expressions", 0.916, 0.9159),
        ("Mean recall, default four", 0.911, 0.9109),
        ("London smiles that pass some level", 0.9, 0.88),
        ("Error against London's points", 0.0309, 0.031),
        ("Masks that are refused", 1.0, 0.99),
    ],
)
def test_limit_rejects_a_worse_undefined_or_missing_metric(prefix, limit, worse_value):
    assert find_limit_violations(load_changed_card(prefix, limit)) == []
    for value in (worse_value, math.nan, None):
        (violation,) = find_limit_violations(load_changed_card(prefix, value))
        assert violation.startswith(prefix)


@pytest.mark.parametrize("command", ["model-card", "evaluate"])
def test_write_card_cannot_make_a_worse_model_pass(command, tmp_path, monkeypatch):
    sections = load_changed_card("Accuracy", 0.9)
    (tmp_path / "ferplus").mkdir()
    (tmp_path / "card.md").write_text("<!-- measured -->\n<!-- end -->")
    monkeypatch.setenv("MAKEAFACE_DATA", str(tmp_path))
    monkeypatch.setattr(card, "MODEL_CARD_PATH", tmp_path / "card.md")
    monkeypatch.setattr(card, "MODEL_CARD_DATA_PATH", tmp_path / "card.json")
    monkeypatch.setattr(card, "evaluate_pipeline", lambda *_: sections)
    monkeypatch.setattr(card, "evaluate_shipped_scorers", lambda _: [])
    for flag in ("--write-card", "--check-card"):
        result = run_cli("lab", command, flag)
        assert result.exit_status == 1
        assert result.stderr.endswith("0.9000, but the minimum is 0.916\n")
    assert "90.0%" in (tmp_path / "card.md").read_text()


def test_model_card_matches_its_json():
    assert card.render_card(card.load_card_sections()) == MODEL_CARD_PATH.read_text("utf-8")


def test_shipped_models_meet_the_model_card(public_data_directory):
    result = run_cli("lab", "model-card", "--check-card")
    assert result.exit_status == 0, result.stderr
