"""Research tools: from a study's own recordings to a better model. See docs/lab.md.

They need the extra `lab`, and are not installed on the appliance.
"""

import argparse

from makeaface.commands.parser import CommandGroup
from makeaface.extras import LAB_PACKAGE, require_lab

_SUMMARIES = {
    "record": "record a round, or a child watching clips, with consent",
    "label": "extract labelled frames from recorded rounds",
    "segment": "split a recording into clips of rest, onset and peak",
    "rate": "rate clips or frames blind, and measure inter-rater agreement",
    "data": "validate a data set and count its samples",
    "adapt": "adapt the shipped network to a data set, for the kiosk",
    "train": "train a random forest or a landmark network",
    "cross": "train on one set, site or task and test on another",
    "maps": "plot which regions of the face a forest relies on",
    "compare": "compare every method on the same splits",
    "evaluate": "evaluate a scorer or a method on a data set",
    "model-card": "measure the shipped model on the public data",
    "live": "show the expression seen on the screen, by a webcam or in a file",
}
LAB_COMMANDS = CommandGroup("makeaface lab", __doc__, f"{LAB_PACKAGE}.commands", _SUMMARIES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # Pass every argument, --help included, to the lab's own parser.
    parser.add_argument("argv", nargs=argparse.REMAINDER)


def run(arguments: argparse.Namespace) -> int:
    with require_lab("the lab"):
        return LAB_COMMANDS.run_command(arguments.argv)
