"""docs/lab.md is the reference for every lab command, option and JSON key."""

import argparse
import re
from pathlib import Path

import pytest

from makeaface.commands.lab import LAB_COMMANDS

TEXT = (Path(__file__).parents[2] / "docs" / "lab.md").read_text("utf-8")


def create_parser(command):
    parser = argparse.ArgumentParser(add_help=False)
    LAB_COMMANDS.import_command(command).add_arguments(parser)
    return parser


@pytest.mark.parametrize("command", LAB_COMMANDS.summaries)
def test_reference_names_every_option_of_the_command(command):
    options = set(re.findall(r"--[a-z-]+", create_parser(command).format_usage()))
    assert f"| `{command}" in TEXT
    assert options - set(re.findall(r"--[a-z-]+", TEXT)) == set()


@pytest.mark.parametrize("line", re.findall(r"^ +makeaface lab (.+)$", TEXT, re.MULTILINE))
def test_example_command_line_parses(line):
    command, *argv = line.split()
    assert create_parser(command).parse_known_args(argv)[1] == []
