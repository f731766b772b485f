"""The model-card mode of `lab evaluate`: measure a scorer on the public data."""

import argparse
import sys

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.datasets.splits import HeldOutSplit
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.paths import get_data_root
from makeaface_models.pipeline import FacePipeline


def add_card_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("without DATA").add_mutually_exclusive_group()
    for mode, description in (
        ("validation", "use the validation split"),
        ("check-card", "fail if below the model card"),
        ("write-card", "update the model card"),
    ):
        group.add_argument(
            f"--{mode}", dest="card_mode", action="store_const", const=mode, help=description
        )


def run_card_evaluation(arguments: argparse.Namespace) -> int:
    # Deferred: these modules import matplotlib.
    from makeaface_lab.evaluation import ferplus_metrics, model_card

    data_root = get_data_root()
    if not (data_root / "ferplus").is_dir():
        raise DatasetError(
            f"no ferplus directory in {data_root}: set MAKEAFACE_DATA (see docs/models.md)"
        )
    if arguments.card_mode == "write-card" and arguments.scorer != "network":
        raise LabError("the model card describes the shipped network: omit --scorer")
    with suppress_native_stderr():
        pipeline = FacePipeline(load_lab_scorer(arguments.scorer))
    split: HeldOutSplit = "validation" if arguments.card_mode == "validation" else "test"
    sections = []
    for section in model_card.evaluate_pipeline(pipeline, data_root, split):
        print(section.to_markdown(), flush=True)
        sections.append(section)
    if arguments.card_mode in ("write-card", "check-card"):
        for section in model_card.evaluate_shipped_scorers(data_root):
            print(section.to_markdown(), flush=True)
            sections.append(section)
    if arguments.plot_path:
        predictions = ferplus_metrics.score_ferplus(pipeline, data_root / "ferplus", split)
        ferplus_metrics.plot_calibration(predictions, arguments.plot_path)
    if arguments.card_mode == "write-card":
        model_card.write_card(sections)
    if arguments.card_mode != "check-card":
        return 0
    regressions = model_card.find_regressions(sections, model_card.load_card_sections())
    for regression in regressions:
        print(f"below the model card: {regression}", file=sys.stderr)
    return int(bool(regressions))
