"""Time the store's commands, optionally side by side with another installation.

    python benchmarks/store.py [TRIES...] [--baseline "other-venv/bin/makeaface"]

Thirty pupils and guests share the rounds, over 180 days. Each command runs in its own process,
and its time is that process's CPU time, including the start of Python.
"""

import argparse
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from makeaface.domain.goals import Goal
from makeaface.domain.store_commands import SetGoal
from makeaface.storage import BufferedStore
from makeaface_models.expressions import Expression
from tests.support.storage import insert_rounds

_PUPIL_COUNT = 30


def time_command(argv: Sequence[object]) -> float:
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, argv)), stdout=subprocess.DEVNULL, check=True)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


def time_call(function: Callable[[], object]) -> float:
    start_seconds = time.process_time()
    function()
    return time.process_time() - start_seconds


def list_commands(root: Path) -> dict[str, list[object]]:
    kiosk = ["--data-dir", root / "kiosk"]
    school = ["--data-dir", root / "school"]
    return {
        "pupils list": ["pupils", "list", *kiosk],
        "export, CSV": ["export", *kiosk],
        "export, JSON": ["export", "--format", "json", *kiosk],
        "report, class": ["report", "--output", "-", *kiosk],
        "report, one pupil": ["report", "--output", "-", "--pupil", "red cat", *kiosk],
        "merge": ["merge", root / "kiosk", *school],
        "merge again": ["merge", root / "kiosk", *school],
        "backup": ["backup", root / "usb.db", *kiosk],
        "backup again": ["backup", root / "usb.db", *kiosk],
        "erase one pupil": ["erase", "--yes", "--pupil", "blue fox", *kiosk],
        "erase expired": ["erase", "--expired", *kiosk],
        "restore": ["restore", root / "usb.db", *kiosk],
        "erase all": ["erase", "--yes", "--all", *school],
    }


def print_row(name: str, times: Sequence[float]) -> None:
    print(f"{name:<26}", *(f"{seconds * 1000:>10.1f}" for seconds in times), flush=True)


def measure_daemon_calls(data_directory: Path) -> None:
    print_row("open and check", [time_call(lambda: BufferedStore(data_directory).close())])
    with BufferedStore(data_directory) as store:
        pupil_id = store.load_classroom().pupils[0].id
        store.submit_command(SetGoal(pupil_id, Goal(Expression.SAD)))
        print_row("one pupil's progress", [time_call(lambda: store.load_progress(pupil_id))])
        print_row("the class, for the menu", [time_call(store.load_classroom)])


def measure_commands(root: Path, attempt_count: int, programs: Sequence[Sequence[str]]) -> None:
    roots = [root / str(index) for index in range(len(programs))]
    for program, directory in zip(programs, roots, strict=True):
        time_command([*program, "pupils", "add", _PUPIL_COUNT, "--data-dir", directory / "kiosk"])
        insert_rounds(directory / "kiosk", attempt_count, _PUPIL_COUNT)
    for name in list_commands(root):
        pairs = zip(programs, roots, strict=True)
        print_row(name, [time_command([*argv, *list_commands(path)[name]]) for argv, path in pairs])
    measure_daemon_calls(roots[0] / "kiosk")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("attempt_counts", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--baseline", type=shlex.split, metavar="COMMAND")
    arguments = parser.parse_args()
    programs = [[sys.executable, "-m", "makeaface"]]
    if arguments.baseline:
        programs.append(arguments.baseline)
    for attempt_count in arguments.attempt_counts:
        headings = ("ms", "baseline")[: len(programs)]
        print(f"{f'{attempt_count:,} tries':<26}", *(f"{heading:>10}" for heading in headings))
        with TemporaryDirectory() as root:
            measure_commands(Path(root), attempt_count, programs)


if __name__ == "__main__":
    main()
