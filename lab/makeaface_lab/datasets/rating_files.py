"""Read and write the CSV files in a data set's `ratings` directory."""

import os
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from makeaface_lab.console import format_counts, print_notice
from makeaface_lab.datasets.columns import FILE_ALIASES
from makeaface_lab.datasets.csv_io import CsvRow, read_csv, report_unused_columns, write_csv
from makeaface_lab.datasets.ratings import UNDECIDED, Rating, RatingsByRater
from makeaface_lab.errors import DatasetError

CONFUSION_PLOT_FILE_NAME = "confusion.svg"

_HEADER = ("file", "label", "quality")
_SUFFIXES = (".csv", ".tsv")
_COLUMN_ALIASES = (
    FILE_ALIASES
    | dict.fromkeys(("expression", "emotion"), "label")
    | dict.fromkeys(("rating", "score"), "quality")
    | dict.fromkeys(("judge", "annotator", "coder", "rater id", "rater name"), "rater")
)


def get_ratings_directory(dataset_directory: Path) -> Path:
    return dataset_directory / "ratings"


def _list_visible_files(dataset_directory: Path) -> list[Path]:
    """Skip hidden files, and the `~$` lock files of Excel."""
    return sorted(get_ratings_directory(dataset_directory).glob("[!.~]*"))


def read_ratings(dataset_directory: Path) -> RatingsByRater:
    """Read every ratings file. The rater is its `rater` column, or else its name, in lower case."""
    root = dataset_directory.resolve()
    ratings_by_rater: RatingsByRater = {}
    for path in _list_visible_files(dataset_directory):
        if path.suffix.lower() in _SUFFIXES:
            _add_file_ratings(ratings_by_rater, path, root)
        elif path.name != CONFUSION_PLOT_FILE_NAME:
            print_notice(f'{path} was not read: save ratings as "CSV UTF-8", named NAME.csv')
    return ratings_by_rater


def _add_file_ratings(ratings_by_rater: RatingsByRater, path: Path, root: Path) -> None:
    rows = read_csv(path, "file", _COLUMN_ALIASES)
    if not rows:
        return
    if "label" not in rows[0].cells:
        columns = rows[0].format_headers(rows[0].cells)
        raise DatasetError(f"{path} has no column 'label'; its columns are {columns}")
    unused = [name for name in rows[0].cells if name not in (*_HEADER, "rater")]
    report_unused_columns(path, rows, unused, "not used")
    _report_missing_files(rows, root)
    other_label_counts: Counter[str] = Counter()
    for row in rows:
        if rating := _parse_rating(row):
            other_label_counts.update(filter(None, [rating.other_label]))
            rater = (row.parse_code("rater") or path.stem).lower()
            ratings = ratings_by_rater.setdefault(rater, {})
            if ratings.setdefault(row.parse_path("file", root), rating) != rating:
                raise row.create_error(f"{rater} rated {row['file']} twice, differently")
    if other_label_counts:
        print_notice(f"{path}: labels counted as undecided: {format_counts(other_label_counts)}")


def _report_missing_files(rows: Sequence[CsvRow], root: Path) -> None:
    """A rated file may have been deleted on purpose, so only an entire mismatch is an error."""
    missing = [row for row in rows if not row.parse_path("file", root).is_file()]
    if not missing:
        return
    problem = f"there is no file {missing[0]['file']!r} in {root}"
    if len(missing) == len(rows):
        raise missing[0].create_error(f"{problem}, nor any other file that is rated here")
    print_notice(f"{missing[0].location}: {problem}; ratings of missing files: {len(missing):,}")


def _parse_rating(row: CsvRow) -> Rating | None:
    """Return None for a row that is not filled in."""
    quality = row.parse_number("quality", 10) if row.get_text("quality") else None
    is_undecided = row["label"].lower().rstrip(".") == UNDECIDED
    if not row.get_text("label") and not is_undecided:
        if quality is not None:
            raise row.create_error(f"quality is {quality:g}, but there is no label that it is for")
        return None
    labels = row.parse_label("label")
    if len(labels) > 1:
        raise row.create_error(f"label must be one expression, got {row['label']!r}")
    if labels:
        return Rating(labels[0], quality)
    return Rating(None, quality, other_label=row.get_text("label").casefold())


def get_writable_ratings_path(dataset_directory: Path, rater: str) -> Path:
    """Return the file of `rater`. Raises DatasetError if rewriting it would lose columns."""
    for path in _list_visible_files(dataset_directory):
        if path.stem.lower() == rater and path.suffix.lower() == ".csv":
            rows = read_csv(path, "file", _COLUMN_ALIASES)
            if rows and not set(rows[0].cells) <= set(_HEADER):
                raise DatasetError(
                    f"{path} has other columns, which would be lost: choose another --rater"
                )
            return path
    return get_ratings_directory(dataset_directory) / f"{rater}.csv"


def write_ratings(path: Path, ratings: Mapping[Path, Rating]) -> None:
    """Replace the ratings file `path`. The keys of `ratings` are absolute paths."""
    path.parent.mkdir(exist_ok=True)
    root = path.absolute().parent.parent.resolve()
    rows = [
        (
            _get_relative_name(media_path, root),
            rating.label or rating.other_label or UNDECIDED,
            None if rating.quality is None else f"{rating.quality:g}",
        )
        for media_path, rating in ratings.items()
    ]
    write_csv(path, _HEADER, rows)


def _get_relative_name(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def select_files_to_rate(root: Path, paths: Iterable[Path], limit: int | None) -> list[Path]:
    """Select `limit` of `paths` by a hash of their names below `root`, wherever `root` is."""
    return sorted(
        paths, key=lambda path: zlib.crc32(os.fsencode(f"/{_get_relative_name(path, root)}"))
    )[:limit]
