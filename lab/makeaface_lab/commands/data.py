"""Validate a data set, and count its files by expression, split, site and task.

Every lab command reads these layouts:
  manifest.csv     columns file, expression, and if known subject, site, task, split, ratings
  happy/a.png      a directory for each expression; with subjects, happy/S1/a.png or S1/happy/a.png
  S1_happy_1.mp4   LIRIS-CSE's clip names; S1_happy_surprise_2.mp4 is a blend
  FER+, muxspace   as published

  makeaface lab data study/manifest.csv
  makeaface lab data study/clips --list
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from makeaface_lab.commands.arguments import DATA_HELP, add_seed_option
from makeaface_lab.datasets.discovery import load_samples
from makeaface_lab.datasets.sample import Sample, count_subjects, get_majority_expression
from makeaface_lab.output.tables import print_table
from makeaface_models.expressions import EXPRESSIONS

_UNCLEAR = "blend or unclear"
_UNLABELED = "no label"
_MIN_LISTED_VOTE_FRACTION = 0.3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset_path", type=Path, metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--list", dest="should_list", action="store_true", help="print each file as it was parsed"
    )
    add_seed_option(parser)


def run(arguments: argparse.Namespace) -> int:
    samples = load_samples(arguments.dataset_path, arguments.seed)
    if arguments.should_list:
        header = ["File", "Subject", "Site", "Task", "Expression", "Quality", "Split"]
        print_table("Files", header, map(_format_sample, samples))
    else:
        _print_counts(samples)
    return 0


def _format_sample(sample: Sample) -> list[str]:
    return [
        sample.source.name if isinstance(sample.source, Path) else "",
        sample.subject,
        sample.site,
        sample.task,
        " + ".join(
            expression
            for expression in EXPRESSIONS
            if sample.votes[expression.class_index] >= _MIN_LISTED_VOTE_FRACTION
        )
        or (sample.other_label and _get_category(sample)),
        "" if sample.quality is None else f"{sample.quality.max():.1f}",
        sample.split if sample.is_labeled else "",
    ]


def _get_category(sample: Sample) -> str:
    if not sample.is_labeled:
        return f"{sample.other_label} (left out)" if sample.other_label else _UNLABELED
    return get_majority_expression(sample.votes) or _UNCLEAR


def _group_samples(samples: list[Sample]) -> dict[str, list[Sample]]:
    """Group by split, then by site, then by task, after one group of all samples."""
    groups: dict[str, list[Sample]] = defaultdict(list, all=samples)
    for prefix, values in (
        ("", [sample.split if sample.is_labeled else "" for sample in samples]),
        ("site ", [sample.site for sample in samples]),
        ("task ", [sample.task for sample in samples]),
    ):
        for value, sample in sorted(zip(values, samples, strict=True), key=lambda pair: pair[0]):
            if value:
                groups[prefix + value].append(sample)
    return groups


def _print_counts(samples: list[Sample]) -> None:
    present = set(map(_get_category, samples))
    categories = [name for name in (*EXPRESSIONS, _UNCLEAR, _UNLABELED) if name in present]
    categories += sorted(present.difference(categories))
    rows = []
    for name, group in _group_samples(samples).items():
        counts = Counter(map(_get_category, group))
        subject_count = count_subjects(group) or "not known"
        quality_count = sum(sample.quality is not None for sample in group)
        rows.append([name, subject_count, *(counts[key] for key in categories), quality_count])
    print_table(f"{len(samples):,} files", ["", "Subjects", *categories, "With quality"], rows)
