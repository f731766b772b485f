"""Validation of the files that a command is asked to write."""

from pathlib import Path

from makeaface_lab.errors import LabError


def validate_output_path(path: Path, *suffixes: str) -> None:
    """Raise LabError unless `path` has one of `suffixes` and its directory exists."""
    if path.suffix.lower() not in suffixes:
        raise LabError(f"{path}: the name must end in {' or '.join(suffixes)}")
    if path.is_dir() or not path.parent.is_dir():
        raise LabError(f"{path}: the output must be a file in an existing directory")


def validate_model_path(path: Path, suffix: str) -> None:
    """Like `validate_output_path`, and also refuse an existing file."""
    validate_output_path(path, suffix)
    if path.exists():
        raise LabError(f"{path} exists, and a kiosk may be using it: choose another name")


def validate_plot_path(path: Path) -> None:
    validate_output_path(path, ".png", ".svg", ".pdf", ".jpg")


def validate_predictions_path(path: Path) -> None:
    """Refuse to replace a CSV file other than predictions, such as the manifest."""
    validate_output_path(path, ".json", ".csv")
    if path.suffix.lower() == ".csv" and path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if b"status,label,prediction" not in file.readline():
                raise LabError(f"{path} exists and does not hold predictions: choose another name")
