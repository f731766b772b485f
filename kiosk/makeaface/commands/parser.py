"""Builds the argument parser from a table of commands, importing only the modules that it needs."""

import argparse
import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from makeaface.commands import COMMANDS


@dataclass(frozen=True)
class CommandGroup:
    """Subcommands, each a module of `package` with `add_arguments(parser)` and `run(arguments)`."""

    program: str
    description: str
    package: str
    summaries: Mapping[str, str]  # By command name.

    def import_command(self, name: str) -> ModuleType:
        return import_module(f"{self.package}.{name.replace('-', '_')}")

    def add_commands(
        self, parser: argparse.ArgumentParser, loaded_names: Collection[str]
    ) -> dict[str, argparse.ArgumentParser]:
        """Add a subparser for every command, and the arguments of those in `loaded_names`."""
        subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        parsers = {}
        for name, summary in self.summaries.items():
            parsers[name] = subparsers.add_parser(
                name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
            )
            if name in loaded_names:
                module = self.import_command(name)
                parsers[name].description = module.__doc__
                module.add_arguments(parsers[name])
        return parsers

    def create_parser(self) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(prog=self.program, description=self.description)
        parser.add_argument("--version", action=_VersionAction, nargs=0, help="print the version")
        return parser

    def run_command(self, argv: Sequence[str]) -> int:
        """Run the command that `argv[0]` names, and return its exit status."""
        parser = self.create_parser()
        self.add_commands(parser, argv[:1])
        if argv and argv[0] not in self.summaries and not argv[0].startswith("-"):
            matches = difflib.get_close_matches(argv[0].lower(), self.summaries, 1)
            advice = f"Did you mean {matches[0]}?" if matches else f"See {self.program} --help"
            parser.error(f"unknown command {argv[0]!r}. {advice}")
        arguments = parser.parse_args(argv)
        exit_status: int = self.import_command(argv[0]).run(arguments)
        return exit_status


class _VersionAction(argparse.Action):
    """Unlike argparse's own, reads the package metadata only when the option is given."""

    def __call__(self, parser: argparse.ArgumentParser, *args: Any, **kwargs: Any) -> None:
        print(f"makeaface {import_module('makeaface').__version__}")
        parser.exit()


MAIN_COMMANDS = CommandGroup(
    "makeaface",
    "A classroom kiosk where children practise making faces.",
    "makeaface.commands",
    COMMANDS,
)
