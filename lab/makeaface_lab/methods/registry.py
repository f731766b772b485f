"""Train a method, or load a scorer, by name."""

from pathlib import Path
from typing import TYPE_CHECKING

from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.methods.config import (
    BUILT_IN_SCORERS,
    TORCH_METHODS,
    TRAINABLE_METHODS,
    TRANSFER_METHODS,
    MethodConfig,
)
from makeaface_lab.methods.single_rule import SingleRuleScorer
from makeaface_models.errors import ModelError
from makeaface_models.scorers import load_scorer
from makeaface_models.scorers.base import Scorer

if TYPE_CHECKING:
    from makeaface_lab.datasets.dataset import Dataset
    from makeaface_lab.methods.tasks import LearningTask


def train_method(
    method: str, dataset: "Dataset", task: "LearningTask", config: MethodConfig
) -> Scorer:
    """Train `method` on the train split. numba and PyTorch are imported only when needed."""
    if method == "forest":
        from makeaface_lab.methods.random_forest import fit_forest
        from makeaface_models.scorers.forest import ForestScorer

        fitted = fit_forest(dataset.select_split("train"), task, config.forest, config.seed)
        return ForestScorer(fitted.forest)
    if method in TORCH_METHODS:
        from makeaface_lab.methods.torch_scorer import train_torch_scorer

        return train_torch_scorer(method, dataset.select_split("train"), task, config)
    if method in TRANSFER_METHODS:
        from makeaface_lab.methods.transfer import train_all_layers, train_new_head

        train = train_new_head if method == "new-head" else train_all_layers
        return train(dataset, task, config.seed)
    return load_lab_scorer(method)


def load_lab_scorer(name: str) -> Scorer:
    """Load one of BUILT_IN_SCORERS, or a file from `lab train` or `lab adapt`.

    Raises:
        ModelError: If `name` is neither, or its file cannot be loaded.
    """
    keyword = name.lower()
    suffix = Path(keyword).suffix
    if keyword == "single-rule":
        return SingleRuleScorer()
    if suffix == ".pt":
        return _load_torch_file(Path(name))
    if keyword in BUILT_IN_SCORERS or suffix in (".tflite", ".npz"):
        with suppress_native_stderr():
            return load_scorer(name)
    if keyword in TRAINABLE_METHODS:
        command = "adapt" if keyword in TRANSFER_METHODS else "train"
        raise ModelError(
            f"{name} must be trained first: name a file from `makeaface lab {command}` instead"
        )
    raise ModelError(
        f"unknown scorer {name!r}: use {', '.join(BUILT_IN_SCORERS)}, "
        "or a .tflite, .npz or .pt file"
    )


def _load_torch_file(path: Path) -> Scorer:
    try:
        from makeaface_lab.methods.torch_scorer import load_torch_scorer
    except ModuleNotFoundError as error:
        raise ModelError(f"{path} needs the extra `lab` ({error.name} is missing)") from error
    return load_torch_scorer(path)
