"""Score the faces in images, directories and videos, with the kiosk's pipeline.

Prints one line for each image or frame, in order. A score, from 0 to 10, estimates how many of
ten people would name the face that way. A face that cannot be seen gets a status and no scores.
An unreadable file is reported, the other files are still scored, and the exit status is 1.

examples:
  makeaface score smile.jpg
  makeaface score photos/ clip.mp4 --output scores.csv
  makeaface score attempt.mp4 --baseline resting.jpg --json
  makeaface score meeting.mp4 --all-faces --fps 5 --summary
  makeaface score clip.mp4 --annotate annotated/
"""

import argparse
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from makeaface.batch import writers
from makeaface.batch.frame_scorer import FrameScorer, ScoreOptions
from makeaface.batch.inputs import BatchInput, expand_paths, load_scoring_image
from makeaface.batch.records import LANDMARK_COLUMNS, Record, flatten_record
from makeaface.batch.scoring import FILE_COLUMNS, score_inputs
from makeaface.batch.summary import summarize_records
from makeaface.commands.arguments import create_range_parser
from makeaface.errors import ScoringError
from makeaface.extras import import_lab_module
from makeaface.files import SHARED_FILE_MODE, write_atomically

_PROGRESS_DELAY_SECONDS = 2  # A shorter run shows no progress bar.
_FORMATS_BY_SUFFIX = {".csv": "csv", ".json": "json", ".jsonl": "json", ".txt": "table"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="an image, a video or a directory"
    )
    output = parser.add_argument_group("output")
    formats = output.add_mutually_exclusive_group()
    formats.add_argument(
        "--format",
        type=str.lower,
        choices=("table", "json", "csv"),
        help="json is an object on each line (default: from --output's suffix, else table)",
    )
    formats.add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="the same as --format json",
    )
    output.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write to FILE, not to standard output"
    )
    output.add_argument(
        "--landmarks", action="store_true", help="add the 68 points; implies --json"
    )
    output.add_argument(
        "--summary", action="store_true", help="one line for each file, not for each frame"
    )
    output.add_argument(
        "--annotate",
        nargs="?",
        const=Path("annotated"),
        type=Path,
        metavar="DIR",
        help="save each input with its box, landmarks and score bars, and plot each video's "
        "scores, in DIR (default: annotated). It saves faces, and needs the extra `lab`",
    )
    scoring = parser.add_argument_group("scoring")
    scoring.add_argument(
        "--scorer",
        default="network",
        metavar="NAME",
        help="network (the default), movement, single-rule, or a .tflite, .npz or .pt file",
    )
    scoring.add_argument(
        "--baseline",
        type=Path,
        metavar="RESTING_IMAGE",
        help="the same person at rest; adds baseline_gain and level_passed, and implies --json",
    )
    faces = scoring.add_mutually_exclusive_group()
    faces.add_argument(
        "--all-faces", action="store_true", help="a line for every face, with a track id"
    )
    faces.add_argument(
        "--cropped", action="store_true", help="treat each image as a FER-style face crop"
    )
    scoring.add_argument(
        "--fps",
        type=create_range_parser(float, 0.001, 1000),
        metavar="RATE",
        help="score this many frames in each second of video (default: all)",
    )
    scoring.add_argument(
        "--unsmoothed",
        action="store_true",
        help="run the networks on every frame, and do not smooth",
    )


def run(arguments: argparse.Namespace) -> int:
    output_format = _choose_format(arguments)
    scorer = _create_scorer(arguments)
    inputs = expand_paths(arguments.paths)
    errors: list[ScoringError] = []
    with ExitStack() as stack:
        output = _open_output(arguments.output, stack)
        # On a terminal, the output lines themselves show the progress.
        is_progress_shown = sys.stderr.isatty() and not output.isatty()
        records: Iterator[Record] = stack.enter_context(
            closing(_score_with_progress(inputs, scorer, errors, is_progress_shown))
        )
        if arguments.annotate:
            annotator = import_lab_module("rendering.annotator", "--annotate")
            records = annotator.annotate_records(
                records, inputs, arguments.annotate, scorer.options.sample_fps
            )
            if not arguments.landmarks:
                records = map(_remove_landmarks, records)
        _write_records(records, output, output_format, scorer, arguments)
    return int(bool(errors))


def _choose_format(arguments: argparse.Namespace) -> str:
    output_format = arguments.format
    if arguments.output and (arguments.output.is_file() or not output_format):
        suffix_format = _FORMATS_BY_SUFFIX.get(arguments.output.suffix.lower())
        if suffix_format is None:  # Also keeps `--output *.jpg` from replacing a photograph.
            raise ScoringError(
                f"{arguments.output}: the name must end in {', '.join(_FORMATS_BY_SUFFIX)}"
            )
        output_format = output_format or suffix_format
    needs_keys = arguments.landmarks or arguments.baseline
    if output_format == "table" and needs_keys:
        raise ScoringError("--landmarks and --baseline need the format json or csv")
    return str(output_format or ("json" if needs_keys else "table"))


def _create_scorer(arguments: argparse.Namespace) -> FrameScorer:
    options = ScoreOptions(
        scorer_name=arguments.scorer,
        is_cropped=arguments.cropped,
        is_smoothed=not arguments.unsmoothed,
        has_all_faces=arguments.all_faces,
        has_landmarks=arguments.landmarks or arguments.annotate is not None,
        sample_fps=arguments.fps,
    )
    scorer = FrameScorer(options)
    if arguments.baseline:
        scorer.set_baseline(load_scoring_image(arguments.baseline)[0], str(arguments.baseline))
    return scorer


def _open_output(output_path: Path | None, stack: ExitStack) -> TextIO:
    """A regular file is replaced only when `stack` exits without an exception."""
    if output_path is None:
        return sys.stdout
    if output_path.is_file() or not output_path.exists():
        output_path = stack.enter_context(write_atomically(output_path, mode=SHARED_FILE_MODE))
    return stack.enter_context(output_path.open("w", encoding="utf-8", newline=""))


def _score_with_progress(
    inputs: Sequence[BatchInput],
    scorer: FrameScorer,
    errors: list[ScoringError],
    is_progress_shown: bool,
) -> Generator[Record, None, None]:
    """Yield the records. Each file's error is printed and appended to `errors`."""
    progress_bar = tqdm(
        desc="Scoring",
        total=len(inputs),
        unit=" frames",
        delay=_PROGRESS_DELAY_SECONDS,
        leave=False,
        disable=not is_progress_shown,
    )

    def extend_total(frame_count: int) -> None:
        progress_bar.total = (progress_bar.total or 0) + max(frame_count - 1, 0)

    previous_position = None
    with progress_bar, closing(score_inputs(inputs, scorer, extend_total)) as results:
        for result in results:
            if isinstance(result, ScoringError):
                progress_bar.write(f"makeaface: {result}", file=sys.stderr)
                errors.append(result)
                continue
            if (position := (result["file"], result["frame"])) != previous_position:
                progress_bar.update()
            previous_position = position
            yield result


def _remove_landmarks(record: Record) -> Record:
    return {key: value for key, value in record.items() if key != "landmarks"}


def _write_records(
    records: Iterator[Record],
    output: TextIO,
    output_format: str,
    scorer: FrameScorer,
    arguments: argparse.Namespace,
) -> None:
    if arguments.summary:
        records = summarize_records(records)
    elif output_format == "csv":
        columns = scorer.list_columns(*FILE_COLUMNS)
        if arguments.annotate and not arguments.landmarks:
            columns = columns[: -len(LANDMARK_COLUMNS)]
        records = (flatten_record(record, columns) for record in records)
    match output_format:
        case "json":
            writers.write_json_lines(records, output)
        case "csv":
            writers.write_csv(records, output)
        case _ if arguments.summary:
            writers.write_summary_table(records, output)
        case _:
            writers.write_table(records, output)
