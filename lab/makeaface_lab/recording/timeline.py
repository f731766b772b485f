"""A recording: a directory with one video and a timeline of what the subject's screen showed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from makeaface_lab.console import print_notice
from makeaface_lab.datasets.columns import COLUMN_ALIASES
from makeaface_lab.datasets.csv_io import CsvRow, read_csv, report_unused_columns, write_csv
from makeaface_lab.datasets.label_aliases import normalize_task_name
from makeaface_lab.errors import DatasetError
from makeaface_models.expressions import Expression
from makeaface_models.image_io import VIDEO_SUFFIXES

TIMELINE_FILE_NAME = "timeline.csv"
_COLUMNS = ("subject", "site", "start", "end", "prompt", "task", "stimulus", "modality", "activity")
_COLUMN_ALIASES = (
    COLUMN_ALIASES
    | dict.fromkeys(("expression", "emotion", "label", "target"), "prompt")
    | dict.fromkeys(("start time", "start seconds", "start (s)", "begin"), "start")
    | dict.fromkeys(("end time", "end seconds", "end (s)", "stop"), "end")
    | {"child id": "subject"}
)


@dataclass(frozen=True)
class Span:
    """The interval of the video during which one prompt was shown."""

    target: Expression | None  # The expression requested, or that the stimulus should induce.
    task: str  # "request", "imitate" or "watch".
    stimulus: str = ""  # The name of the clip, avatar or story.
    start_seconds: float = 0.0
    end_seconds: float = 0.0
    modality: str = ""  # In imitation: "silent" or "voice".
    activity: str = ""  # The kiosk activity that presented the prompt.


@dataclass(frozen=True)
class Recording:
    video_path: Path
    subject: str
    site: str = ""
    spans: Sequence[Span] = ()

    def find_span(self, seconds: float) -> Span | None:
        """Return the span that contains the video time `seconds`."""
        return next(
            (span for span in self.spans if span.start_seconds <= seconds < span.end_seconds), None
        )

    def write_timeline(self) -> None:
        rows = [
            (
                self.subject,
                self.site,
                round(span.start_seconds, 3),
                round(span.end_seconds, 3),
                span.target,
                span.task,
                span.stimulus,
                span.modality,
                span.activity,
            )
            for span in self.spans
        ]
        write_csv(self.video_path.with_name(TIMELINE_FILE_NAME), _COLUMNS, rows)


def find_timelines(path: Path) -> list[Path]:
    """List the timelines below the directory `path`, or beside the file `path`, in any case."""
    candidates = path.parent.iterdir() if path.is_file() else path.rglob("*")
    return [candidate for candidate in candidates if candidate.name.lower() == TIMELINE_FILE_NAME]


def find_recordings(paths: Sequence[Path]) -> list[Recording]:
    """Load every recording at or below `paths`, except those whose timeline has no rows.

    Raises:
        DatasetError: If a path has no timeline, or a recording is invalid.
    """
    timeline_paths: set[Path] = set()
    for path in paths:
        if not (matches := find_timelines(path)):
            raise DatasetError(
                f"no {TIMELINE_FILE_NAME} at {path}: make a recording with `makeaface lab record`"
            )
        timeline_paths.update(match.resolve() for match in matches)
    return [recording for path in sorted(timeline_paths) if (recording := _load_recording(path))]


def _load_recording(timeline_path: Path) -> Recording | None:
    rows = read_csv(timeline_path, "start", _COLUMN_ALIASES)
    if not rows:
        print_notice(f"{timeline_path} has no rows, so its recording is left out")
        return None
    for column in ("end", "prompt"):
        if column not in rows[0].cells:
            raise DatasetError(f"{timeline_path} has no column {column!r}")
    unused = [name for name in rows[0].cells if name not in _COLUMNS]
    report_unused_columns(timeline_path, rows, unused, "not used")
    spans = _parse_spans(rows)
    directory = timeline_path.parent
    videos = [path for path in directory.glob("[!.]*") if path.suffix.lower() in VIDEO_SUFFIXES]
    if len(videos) != 1:
        raise DatasetError(f"{directory} must contain one video, but contains {len(videos)}")
    subject = _parse_constant_column(rows, "subject") or directory.name
    return Recording(videos[0], subject, _parse_constant_column(rows, "site"), spans)


def _parse_spans(rows: Sequence[CsvRow]) -> list[Span]:
    """Return the spans in chronological order. Raises DatasetError if two overlap."""
    pairs = sorted(
        ((_parse_span(row), row) for row in rows), key=lambda pair: pair[0].start_seconds
    )
    for (previous, _), (span, row) in pairwise(pairs):
        if span.start_seconds < previous.end_seconds:
            raise row.create_error(
                f"start {span.start_seconds:g} is before another row's end {previous.end_seconds:g}"
            )
    return [span for span, _ in pairs]


def _parse_span(row: CsvRow) -> Span:
    targets = row.parse_label("prompt")
    if len(targets) > 1:
        raise row.create_error(f"prompt must be one expression, got {row['prompt']!r}")
    if not targets and row.get_text("prompt"):
        print_notice(f"{row.location}: the prompt {row['prompt']!r} is left out")
    start_seconds = row.parse_number("start")
    end_seconds = row.parse_number("end")
    if end_seconds < start_seconds:
        raise row.create_error(f"end {end_seconds:g} is before start {start_seconds:g}")
    return Span(
        targets[0] if targets else None,
        normalize_task_name(row.get_text("task")),
        row.get_text("stimulus"),
        start_seconds,
        end_seconds,
        row.get_text("modality").lower(),
        row.get_text("activity").lower(),
    )


def _parse_constant_column(rows: Sequence[CsvRow], column: str) -> str:
    """Return the one value of `column`, which some rows may leave empty."""
    first_value = ""
    for row in rows:
        value = row.parse_code(column)
        first_value = first_value or value
        if value and value.casefold() != first_value.casefold():
            raise row.create_error(f"{column} is {value!r}, but {first_value!r} in an earlier row")
    return first_value
