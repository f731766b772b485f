"""The hyperparameters of `make models` and `make tracker`."""

from makeaface_lab.training.expression.train_expression import ExpressionConfig
from makeaface_lab.training.tracker.train_tracker import TrackerConfig

EXPRESSION_CONFIG = ExpressionConfig(
    "expression",
    step_count=3600,
    batch_size=64,
    learning_rate=0.002,
    morph_count=80_000,
    sprite_count=1000,
)
TRACKER_CONFIG = TrackerConfig(
    "tracker",
    step_count=1800,
    batch_size=128,
    learning_rate=0.0008,
    sample_count=80_000,
    sprite_count=4000,
)
