"""Options that are shared by the lab's commands."""

import argparse
import re

from makeaface.commands.arguments import create_range_parser
from makeaface_lab.datasets.face_extraction import LoadOptions
from makeaface_lab.datasets.label_aliases import parse_label
from makeaface_lab.datasets.splits import DEFAULT_SEED
from makeaface_lab.methods.config import ForestConfig, MethodConfig
from makeaface_models.expressions import EXPRESSIONS, Expression

DATA_HELP = "a manifest, or a directory in one of the layouts of `makeaface lab data --help`"
SCORER_HELP = "network, movement, single-rule, or a file from `lab adapt` or `lab train`"


def parse_identifier(text: str) -> str:
    """Validate a subject code or rater name, which becomes part of a file name."""
    if not re.fullmatch(r"[^\W_][\w-]{0,39}", text):
        raise argparse.ArgumentTypeError(f"{text!r}: use letters, digits, - and _, such as S1")
    return text


def parse_expression_list(text: str) -> tuple[Expression, ...]:
    if not (expressions := parse_label(text)):
        raise argparse.ArgumentTypeError(f"{text!r}: choose among {','.join(EXPRESSIONS)}")
    return expressions


def add_seed_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        type=create_range_parser(int, 0, 2**31 - 1),
        default=DEFAULT_SEED,
        metavar="N",
        help=f"of the split by subject, and of any training (default: {DEFAULT_SEED})",
    )


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-cache",
        dest="is_cache_enabled",
        action="store_false",
        help="neither read nor write the cache of extracted faces",
    )


def add_dataset_options(
    parser: argparse.ArgumentParser, default_limit: int | None = 20_000
) -> None:
    """Add the options that `get_load_options` reads."""
    parser.add_argument(
        "--faces",
        dest="max_file_count",
        type=create_range_parser(int, 8, 100_000),
        default=default_limit,
        metavar="N",
        help=f"use at most N files to train and N to test (default: {default_limit or 'all'})",
    )
    add_seed_option(parser)
    add_cache_option(parser)


def get_load_options(arguments: argparse.Namespace) -> LoadOptions:
    return LoadOptions(arguments.max_file_count, arguments.seed, arguments.is_cache_enabled)


def add_assume_unseen_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--assume-unseen",
        dest="should_assume_unseen",
        action="store_true",
        help="DATA shows other people than the model's training data, whatever their codes",
    )


def add_network_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--side",
        dest="point_image_size",
        type=create_range_parser(int, 16, 350),
        default=MethodConfig.point_image_size,
        metavar="PIXELS",
        help="size of the point image (default: %(default)s; the paper's is 350)",
    )
    parser.add_argument(
        "--epochs",
        dest="epoch_count",
        type=create_range_parser(int, 1, 100_000),
        metavar="N",
        help="for a landmark or pixel network (default: 20; 6 for point-image)",
    )
    parser.add_argument(
        "--learning-rate",
        type=create_range_parser(float, 1e-9, 1),
        metavar="X",
        help="for a landmark or pixel network (default: 0.001)",
    )


def get_forest_config(arguments: argparse.Namespace) -> ForestConfig:
    return ForestConfig(arguments.tree_count, arguments.max_depth)


def get_method_config(arguments: argparse.Namespace) -> MethodConfig:
    """Read the seed, the forest options and the network options."""
    return MethodConfig(
        seed=arguments.seed,
        forest=get_forest_config(arguments),
        point_image_size=arguments.point_image_size,
        epoch_count=arguments.epoch_count,
        learning_rate=arguments.learning_rate,
    )


def add_task_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--expressions",
        type=parse_expression_list,
        metavar="A,B,...",
        help="the classes to distinguish (default: all with enough faces)",
    )
    parser.add_argument(
        "--quality",
        dest="is_regression",
        action="store_true",
        help="learn the 0 to 10 ratings instead of the labels",
    )


def add_forest_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trees",
        dest="tree_count",
        type=create_range_parser(int, 1, 5000),
        default=ForestConfig.tree_count,
        metavar="N",
        help="trees in a forest (default: %(default)s)",
    )
    parser.add_argument(
        "--depth",
        dest="max_depth",
        type=create_range_parser(int, 1, 40),
        default=ForestConfig.max_depth,
        metavar="N",
        help="maximum depth of a tree (default: %(default)s)",
    )
