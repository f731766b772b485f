"""Method names and hyperparameters. This module imports neither numba nor PyTorch."""

from dataclasses import dataclass, field

LANDMARK_NETWORKS = ("absolute-points", "relative-points", "point-image")
PIXEL_NETWORKS = ("pixel-softmax", "pixel-cnn")
TORCH_METHODS = (*LANDMARK_NETWORKS, *PIXEL_NETWORKS)
TRANSFER_METHODS = ("new-head", "fine-tune")
TRAINABLE_METHODS = ("forest", *TORCH_METHODS, *TRANSFER_METHODS)
BUILT_IN_SCORERS = ("network", "movement", "single-rule")


@dataclass(frozen=True)
class ForestConfig:
    """The defaults are JEMImE's."""

    tree_count: int = 500
    max_depth: int = 16


@dataclass(frozen=True)
class MethodConfig:
    seed: int = 0
    forest: ForestConfig = field(default_factory=ForestConfig)
    point_image_size: int = 70  # Pixels: a fifth of the paper's, which took ten hours to train.
    epoch_count: int | None = None  # For TORCH_METHODS; None selects the method's default.
    learning_rate: float | None = None  # Likewise.
