"""The lab's pages describe every command, option and JSON key, and their examples parse."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import pytest

from makeaface.commands.lab import LAB_COMMANDS
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.evaluation.summary import summarize_predictions
from makeaface_lab.methods.tasks import TASKS
from makeaface_models.expressions import EXPRESSIONS
from tests.support.lab import make_dataset

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
PAGES = {path.name: path.read_text("utf-8") for path in sorted(DOCS_DIRECTORY.glob("lab*.md"))}


def get_section(page_name, title):
    return PAGES[page_name].split(f"\n## {title}\n")[1].split("\n## ")[0]


def create_parser(command):
    parser = argparse.ArgumentParser(add_help=False)
    LAB_COMMANDS.import_command(command).add_arguments(parser)
    return parser


def find_options(text):
    return set(re.findall(r"`(--?[a-z][a-z-]*)", text))


@pytest.mark.parametrize("command", LAB_COMMANDS.summaries)
def test_command_entry_has_exactly_the_options_of_the_command(command):
    entry = get_section("lab-commands.md", command)
    actions = create_parser(command)._actions
    assert find_options(entry) == {option for action in actions for option in action.option_strings}
    shared_options = find_options(entry.partition("Shared options:")[2])
    assert shared_options <= find_options(get_section("lab-commands.md", "Shared options"))


@pytest.mark.parametrize("line", re.findall(r"(?m)^ +makeaface lab (.+)$", "".join(PAGES.values())))
def test_example_command_line_parses(line):
    command, *argv = line.split()
    assert create_parser(command).parse_known_args(argv)[1] == []


def test_predictions_section_names_every_key_of_the_report():
    dataset = make_dataset(has_quality=True)
    samples = [
        replace(sample, source=Path(f"{row}.png")) for row, sample in enumerate(dataset.samples)
    ]
    predictions = Predictions(TASKS["four"], replace(dataset, samples=samples), dataset.quality)
    report = summarize_predictions(predictions, (), Path(), ())
    metrics = report["metrics"]
    keys = {*report, *metrics, *metrics["expressions"]["happy"], *metrics["quality"]}
    keys |= report["predictions"][0].keys() - set(EXPRESSIONS)
    assert keys <= set(re.findall(r"(\w+)[.`]", get_section("lab-files.md", "Predictions")))
