"""The model card's measurements: computed, stored as JSON and rendered."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from makeaface.files import SHARED_FILE_MODE, write_atomically
from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.datasets.sample import HeldOutSplit
from makeaface_lab.model_card import (
    condition_metrics,
    ferplus_metrics,
    gain_metrics,
    landmark_metrics,
    real_rounds,
    robustness,
)
from makeaface_lab.model_card.london import load_london
from makeaface_lab.model_card.report import ReportSection
from makeaface_models.paths import MODEL_CARD_DATA_PATH, MODEL_CARD_PATH, WEIGHTS_DIRECTORY
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers.movement import MovementScorer

_GENERATED_BLOCK = re.compile(r"(?<=<!-- measured -->\n).*(?=<!-- end -->)", re.DOTALL)


def evaluate_pipeline(
    pipeline: FacePipeline, data_root: Path, split: HeldOutSplit
) -> Iterator[ReportSection]:
    """Yield the card's sections. London, FairFace and the videos belong to the test split only."""
    predictions = ferplus_metrics.score_ferplus(pipeline, data_root / "ferplus", split)
    agreement_metrics = [
        *ferplus_metrics.measure_agreement(predictions),
        *robustness.measure_muxspace_recall(pipeline, data_root / "muxspace", split),
    ]
    yield ReportSection("Agreement with people", agreement_metrics)
    yield ferplus_metrics.measure_confusion(predictions)
    yield ferplus_metrics.measure_calibration(predictions)
    yield ferplus_metrics.measure_pass_rates(predictions, pipeline.scorer.name)
    yield from condition_metrics.measure_conditions(pipeline, data_root / "ferplus", split)
    yield from _evaluate_gain("Baseline gain", pipeline, data_root, split)
    if split == "test":
        subjects = load_london(data_root / "london")
        yield from robustness.measure_resting_faces(pipeline, subjects)
        yield robustness.measure_stability(pipeline, subjects)
        yield robustness.measure_refusals(pipeline, data_root / "videos")
        yield landmark_metrics.measure_tracking(pipeline, subjects, split)
        yield from landmark_metrics.measure_detection(pipeline, data_root / "fairface")


def evaluate_shipped_scorers(data_root: Path) -> Iterator[ReportSection]:
    """Yield the sections that only the card has."""
    yield real_rounds.measure_real_rounds(data_root, "network")
    yield _evaluate_movement_scorer(data_root)


def _evaluate_movement_scorer(data_root: Path) -> ReportSection:
    """Return the card's summary of the movement scorer, on the test split."""
    with suppress_native_stderr():
        pipeline = FacePipeline(MovementScorer())
    predictions = ferplus_metrics.score_ferplus(pipeline, data_root / "ferplus", "test")
    gain_section, _ = _evaluate_gain("", pipeline, data_root, "test")
    metrics = [*ferplus_metrics.measure_agreement(predictions)[:2], *gain_section.metrics]
    return ReportSection(
        "The movement scorer",
        [replace(metric, name=f"Movement: {metric.name}", target="") for metric in metrics],
    )


def _evaluate_gain(
    title: str, pipeline: FacePipeline, data_root: Path, split: HeldOutSplit
) -> tuple[ReportSection, ReportSection]:
    """Return the section of metrics, and the table of passes for each change to a resting face."""
    if split == "test":
        subjects = load_london(data_root / "london")
        resting_frames = [subject.neutral_frame for subject in subjects]
        metrics = gain_metrics.measure_smiles(pipeline, subjects)
    else:
        resting_frames = gain_metrics.load_validation_resting_frames(
            pipeline, data_root / "muxspace"
        )
        metrics = []
    guard_metrics, table = gain_metrics.measure_guards(pipeline, resting_frames)
    return ReportSection(title, [*metrics, *guard_metrics]), table


def load_card_sections() -> list[ReportSection]:
    records = json.loads(MODEL_CARD_DATA_PATH.read_bytes())
    return [ReportSection.from_json(record) for record in records]


def render_card(sections: Sequence[ReportSection]) -> str:
    """Return MODEL_CARD.md with its generated block replaced by `sections`."""
    block = "\n".join(section.to_markdown() for section in sections)
    return _GENERATED_BLOCK.sub(lambda _: block, MODEL_CARD_PATH.read_text("utf-8"))


def write_card(sections: Sequence[ReportSection]) -> None:
    """Save `sections` and the weight files' hashes as JSON, and render the card from that."""
    records = [section.to_json() for section in (*sections, _describe_weight_files())]
    with write_atomically(MODEL_CARD_DATA_PATH, mode=SHARED_FILE_MODE) as temporary_path:
        temporary_path.write_text(json.dumps(records, indent=1, ensure_ascii=False) + "\n", "utf-8")
    with write_atomically(MODEL_CARD_PATH, mode=SHARED_FILE_MODE) as temporary_path:
        temporary_path.write_text(render_card(load_card_sections()), "utf-8")


def _describe_weight_files() -> ReportSection:
    rows = [
        [
            f"`{path.name}`",
            f"{path.stat().st_size:,}",
            f"`{hashlib.sha256(path.read_bytes()).hexdigest()}`",
        ]
        for path in sorted(WEIGHTS_DIRECTORY.iterdir())
    ]
    return ReportSection("The files measured", header=["File", "Bytes", "SHA-256"], rows=rows)
