"""Rate clips or single frames blind, in random order; then report the raters' agreement.

A rater never sees a file's name, prompt or label. Keys 1 to 7 or a click name the expression,
U is "undecided", and Escape stops. Each rating is saved at once and is final; a later run resumes
from there. Every lab command then uses the ratings in place of a file's label.

  makeaface lab rate study/frames --rater ann --limit 300
  makeaface lab rate study/clips --rater ben --quality
  makeaface lab rate study/clips                          only the agreement
"""

import argparse
import math
import random
from pathlib import Path

from makeaface.commands.arguments import create_range_parser
from makeaface_lab.annotation.agreement import (
    CATEGORIES,
    Agreement,
    compute_agreement,
    compute_cohen_kappa,
)
from makeaface_lab.annotation.rating_window import collect_ratings
from makeaface_lab.commands.arguments import parse_identifier
from makeaface_lab.datasets.discovery import get_dataset_directory, list_study_samples
from makeaface_lab.datasets.rating_files import (
    CONFUSION_PLOT_FILE_NAME,
    get_ratings_directory,
    get_writable_ratings_path,
    read_ratings,
    select_files_to_rate,
    write_ratings,
)
from makeaface_lab.datasets.ratings import Rating
from makeaface_lab.errors import DatasetError
from makeaface_lab.metrics import Labels
from makeaface_lab.output.plots import plot_confusion_matrices
from makeaface_lab.output.tables import format_decimal, format_percent, print_table

_MAX_DISPLAYED_PAIRS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset_path", type=Path, metavar="DATA", help="a manifest, or a directory of files"
    )
    parser.add_argument("--rater", type=parse_identifier, metavar="NAME", help="who is rating")
    parser.add_argument(
        "--quality",
        dest="should_rate_quality",
        action="store_true",
        help="after each label, ask for JEMImE's 0 to 10",
    )
    parser.add_argument(
        "--limit",
        type=create_range_parser(int, 1, 10**6),
        metavar="N",
        help="rate a random N of the files, the same ones for every rater",
    )


def run(arguments: argparse.Namespace) -> int:
    dataset_path: Path = arguments.dataset_path
    intended_expressions = {
        sample.source: sample.intended_expression
        for sample in list_study_samples(dataset_path)
        if isinstance(sample.source, Path)
    }
    directory = get_dataset_directory(dataset_path)
    all_ratings = read_ratings(directory)
    if arguments.rater:
        paths = select_files_to_rate(directory, intended_expressions, arguments.limit)
        rater = arguments.rater.lower()
        ratings = all_ratings.setdefault(rater, {})
        _run_session(directory, paths, rater, ratings, arguments.should_rate_quality)
    ratings_by_rater = {
        rater: {path: ratings[path] for path in ratings if path in intended_expressions}
        for rater, ratings in sorted(all_ratings.items())
        if ratings.keys() & intended_expressions.keys()
    }
    if not ratings_by_rater:
        raise DatasetError(f"{dataset_path} has no ratings yet: start with --rater NAME")
    counts = [f"{rater} {len(ratings):,}" for rater, ratings in ratings_by_rater.items()]
    print(f"Files rated: {', '.join(counts)}")
    agreement = compute_agreement(ratings_by_rater, intended_expressions)
    matrices = dict(list(agreement.pairwise_confusions.items())[:_MAX_DISPLAYED_PAIRS])
    if agreement.intended_confusion.any():
        matrices = {("Intended", "raters"): agreement.intended_confusion, **matrices}
    for (row_title, column_title), confusion in matrices.items():
        _print_confusion_matrix(row_title, column_title, confusion)
    _print_agreement(agreement)
    if matrices:
        plot_path = get_ratings_directory(directory) / CONFUSION_PLOT_FILE_NAME
        plot_confusion_matrices(matrices, CATEGORIES, plot_path)
        print(f"\nWrote {plot_path}")
    return 0


def _run_session(
    directory: Path,
    paths: list[Path],
    rater: str,
    ratings: dict[Path, Rating],
    should_rate_quality: bool,
) -> None:
    """Add the unrated `paths` to `ratings`, and save the rater's file after every response."""
    ratings_path = get_writable_ratings_path(directory, rater)
    random.Random(rater).shuffle(paths)
    if unrated_paths := [path for path in paths if path not in ratings]:
        for path, rating in collect_ratings(unrated_paths, len(paths), should_rate_quality):
            ratings[path] = rating
            write_ratings(ratings_path, ratings)


def _print_agreement(agreement: Agreement) -> None:
    if agreement.pairwise_confusions:
        rows = [
            [
                " and ".join(raters),
                confusion.sum(),
                format_percent(confusion.trace() / confusion.sum()),
                format_decimal(compute_cohen_kappa(confusion)),
            ]
            for raters, confusion in agreement.pairwise_confusions.items()
        ]
        print_table("Agreement on labels", ["Raters", "Files", "The same", "Cohen's kappa"], rows)
        print(f"\nFleiss' kappa, over all raters: {format_decimal(agreement.fleiss_kappa)}")
    else:
        print("\nKappa and ICC need two raters of the same files.")
    if not math.isnan(agreement.icc_single):
        print(
            f"Quality, on {agreement.icc_file_count:,} files: "
            f"ICC(2,1) {format_decimal(agreement.icc_single)} for one rater, "
            f"ICC(2,k) {format_decimal(agreement.icc_mean)} for their mean"
        )


def _print_confusion_matrix(row_title: str, column_title: str, counts: Labels) -> None:
    indices = [
        index for index in range(len(CATEGORIES)) if counts[index].any() or counts[:, index].any()
    ]
    rows = [
        [
            CATEGORIES[row],
            *counts[row, indices],
            format_percent(counts[row, row] / counts[row].sum()),
        ]
        for row in indices
        if counts[row].any()
    ]
    header = [f"{row_title} \\ {column_title}", *(CATEGORIES[index] for index in indices)]
    print_table("Confusion matrix", [*header, "The same"], rows)
