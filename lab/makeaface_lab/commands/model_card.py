"""Measure the model card's figures on the public data in $MAKEAFACE_DATA. It takes minutes.

--check-card and --write-card both fail if a figure violates model_card/limits.toml.

  makeaface lab model-card --validation --scorer adapted.tflite --plot calibration.png
  makeaface lab model-card --check-card
"""

import argparse
from itertools import chain
from pathlib import Path

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.commands.arguments import SCORER_HELP
from makeaface_lab.console import print_notice
from makeaface_lab.datasets.sample import HeldOutSplit
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.output.paths import validate_plot_path
from makeaface_lab.paths import get_data_root
from makeaface_models.pipeline import FacePipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scorer", default="network", metavar="NAME", help=SCORER_HELP)
    parser.add_argument(
        "--plot", dest="plot_path", type=Path, metavar="FILE", help="plot the calibration"
    )
    add_mode_options(parser)


def add_mode_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the model card").add_mutually_exclusive_group()
    for mode, description in (
        ("validation", "use the validation split"),
        ("check-card", "fail if below the model card"),
        ("write-card", "update the model card"),
    ):
        group.add_argument(
            f"--{mode}", dest="card_mode", action="store_const", const=mode, help=description
        )


def run(arguments: argparse.Namespace) -> int:
    # Deferred: these modules import matplotlib, and `lab evaluate` imports this one.
    from makeaface_lab.model_card import card, checks, ferplus_metrics

    mode = arguments.card_mode
    data_root = get_data_root()
    if not (data_root / "ferplus").is_dir():
        raise DatasetError(
            f"no ferplus directory in {data_root}: set MAKEAFACE_DATA (see docs/models.md)"
        )
    if mode == "write-card" and arguments.scorer != "network":
        raise LabError("the model card describes the shipped network: omit --scorer")
    if arguments.plot_path:
        validate_plot_path(arguments.plot_path)
    with suppress_native_stderr():
        pipeline = FacePipeline(load_lab_scorer(arguments.scorer))
    split: HeldOutSplit = "validation" if mode == "validation" else "test"
    is_whole_card = mode in ("write-card", "check-card")
    sections = []
    for section in chain(
        card.evaluate_pipeline(pipeline, data_root, split),
        card.evaluate_shipped_scorers(data_root) if is_whole_card else (),
    ):
        print(section.to_markdown(), flush=True)
        sections.append(section)
    if arguments.plot_path:
        predictions = ferplus_metrics.score_ferplus(pipeline, data_root / "ferplus", split)
        ferplus_metrics.plot_calibration(predictions, arguments.plot_path)
    failures = checks.find_limit_violations(sections) if is_whole_card else []
    if mode == "write-card":
        card.write_card(sections)
    elif mode == "check-card":
        failures += checks.find_regressions(sections, card.load_card_sections())
    for failure in failures:
        print_notice(f"failed: {failure}")
    return int(bool(failures))
