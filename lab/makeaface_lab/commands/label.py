"""Guess What?: turn recorded rounds into frames labeled by their prompt.

It saves five frames a second of every prompt, and a manifest in which the frames that it keeps
have a label. Rate some with `lab rate` and run it again: it then searches for each expression's
α, β and λ, and reports purity against frames kept for every method.

  makeaface lab label study/recordings --out study/frames
  makeaface lab label study/recordings --out study/frames --method sub-bounds --alpha 1
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from makeaface.commands.arguments import create_range_parser
from makeaface_lab.annotation.frame_extraction import (
    build_prompted_frames,
    extract_frames,
    write_frame_manifest,
)
from makeaface_lab.annotation.frame_filtering import (
    FILTER_METHODS,
    PromptedFrames,
    Purity,
    Thresholds,
    compute_purity,
    filter_frames,
    filter_frames_out_of_fold,
)
from makeaface_lab.commands.arguments import add_cache_option
from makeaface_lab.datasets.manifest import MANIFEST_FILE_NAME, validate_replaceable_manifest
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.metrics import UNCLEAR_LABEL
from makeaface_lab.output.plots import plot_purity
from makeaface_lab.output.tables import format_percent, print_table
from makeaface_lab.recording.timeline import Recording, find_recordings
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scorers.base import Scorer

# Flag, Thresholds field, maximum and description.
_THRESHOLD_OPTIONS = (
    ("--alpha", "alpha_seconds", 60, "α, the seconds dropped after a prompt appears"),
    ("--beta", "beta_seconds", 60, "β, the seconds dropped before it disappears"),
    ("--confidence", "min_confidence", 1, "λ, from 0 to 1"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recording_paths",
        type=Path,
        nargs="+",
        metavar="DIRECTORY",
        help="searched recursively for recordings",
    )
    parser.add_argument(
        "--out",
        dest="output_directory",
        type=Path,
        required=True,
        metavar="DIRECTORY",
        help="for the frames",
    )
    parser.add_argument(
        "--method",
        choices=FILTER_METHODS,
        default="mean",
        help="the filter that labels the manifest (default: mean)",
    )
    parser.add_argument(
        "--scorer",
        dest="scorers",
        action="append",
        metavar="NAME",
        help="repeatable; `confidence` uses the first (default: network and movement)",
    )
    add_cache_option(parser)
    for flag, field_name, maximum, description in _THRESHOLD_OPTIONS:
        parser.add_argument(
            flag,
            dest=field_name,
            type=create_range_parser(float, 0, maximum),
            metavar="X",
            help=f"fix {description}",
        )


def run(arguments: argparse.Namespace) -> int:
    output_directory: Path = arguments.output_directory
    manifest_path = output_directory / MANIFEST_FILE_NAME
    validate_replaceable_manifest(manifest_path)
    recordings = [
        recording
        for recording in find_recordings(arguments.recording_paths)
        if any(span.task != "watch" for span in recording.spans)
    ]
    scorers = [load_lab_scorer(name) for name in arguments.scorers or ("network", "movement")]
    _validate_scorers(scorers, recordings)
    extracted_frames = extract_frames(
        recordings, scorers, output_directory, is_cache_enabled=arguments.is_cache_enabled
    )
    if not extracted_frames:
        raise DatasetError(
            "no frame was recorded during a prompt; for --stimuli, use `lab segment`"
        )
    frames = build_prompted_frames(extracted_frames, output_directory)
    overrides = {
        field_name: value
        for _, field_name, _, _ in _THRESHOLD_OPTIONS
        if (value := getattr(arguments, field_name)) is not None
    }
    is_kept, thresholds = filter_frames(frames, arguments.method, overrides)
    write_frame_manifest(manifest_path, extracted_frames, is_kept)
    _print_thresholds(arguments.method, thresholds)
    _report_purity(frames, overrides, output_directory)
    print(f"\nLabelled {is_kept.sum():,} of {len(is_kept):,} frames in {manifest_path}.")
    return 0


def _validate_scorers(scorers: Sequence[Scorer], recordings: Sequence[Recording]) -> None:
    targets = {span.target for recording in recordings for span in recording.spans if span.target}
    if unknown := targets.difference(*(scorer.expressions for scorer in scorers)):
        raise LabError(
            f"no scorer was trained on {', '.join(sorted(unknown))}: add --scorer network"
        )


def _print_thresholds(method: str, thresholds_by_target: Mapping[Expression, Thresholds]) -> None:
    rows = [
        [target, *(f"{value:g}" for value in astuple(thresholds))]
        for target, thresholds in thresholds_by_target.items()
    ]
    print_table(f"Thresholds for `{method}`", ["Prompt", "α (s)", "β (s)", "λ"], rows)


def _format_purity(purity: Purity) -> str:
    if not purity.rated_count:
        return f"({purity.kept_count})"
    return f"{format_percent(purity.matching_count / purity.rated_count)} ({purity.kept_count})"


def _report_purity(
    frames: PromptedFrames, overrides: Mapping[str, float], output_directory: Path
) -> None:
    targets = [target for target in EXPRESSIONS if target.class_index in frames.targets]
    purities: dict[Expression, dict[str, Purity]] = {target: {} for target in targets}
    rated_labels = frames.rated_labels[frames.rated_labels != UNCLEAR_LABEL]
    rows = []
    if len(rated_labels):
        base_rates = [np.mean(rated_labels == target.class_index) for target in targets]
        rows.append(["every frame", *map(format_percent, base_rates)])
    for method in FILTER_METHODS:
        is_kept, _ = filter_frames(frames, method, overrides)
        for target in targets:
            has_target = frames.targets == target.class_index
            purities[target][method] = compute_purity(frames, is_kept & has_target)
        out_of_fold = filter_frames_out_of_fold(frames, method, overrides)
        rows.append(
            [
                method,
                *(_format_purity(purities[target][method]) for target in targets),
                _format_purity(compute_purity(frames, is_kept)),
                "-" if out_of_fold is None else _format_purity(compute_purity(frames, out_of_fold)),
            ]
        )
    header = ["Method", *targets, "all", "all, searched on other subjects"]
    print_table(f"Purity (frames kept), from {len(rated_labels):,} rated frames", header, rows)
    if len(rated_labels):
        plot_path = output_directory / "purity.png"
        plot_purity(purities, plot_path)
        print(f"\nWrote {plot_path}")
    else:
        command = f"makeaface lab rate {output_directory} --rater NAME"
        print(f"\nFor purity, run this again after: {command}")
