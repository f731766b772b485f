"""The hyperparameters of `make models`."""

from dataclasses import dataclass

from makeaface_lab.training.networks import EXPRESSION_ARCHITECTURE, Architecture
from makeaface_lab.training.train_expression import ExpressionConfig
from makeaface_lab.training.train_teacher import TeacherConfig
from makeaface_lab.training.train_tracker import TrackerConfig


@dataclass(frozen=True)
class Recipe:
    tracker_stages: tuple[TrackerConfig, ...]
    expression: ExpressionConfig


_TEACHER = TeacherConfig(
    "teacher",
    step_count=22000,
    batch_size=128,
    learning_rate=0.015,
    architecture=Architecture(24, 3, 1, ((48, 1), (96, 2), (160, 2))),
)

FULL_RECIPE = Recipe(
    tracker_stages=(
        TrackerConfig(
            "tracker",
            step_count=13000,
            batch_size=128,
            learning_rate=0.007,
            sample_count=300_000,
            sprite_count=4000,
        ),
        TrackerConfig(
            "tracker-precision",
            step_count=6000,
            batch_size=128,
            learning_rate=0.003,
            sample_count=200_000,
            sprite_count=4000,
            clean_fraction=0.65,
            geometry_weight=2.0,
            ignored_fraction=0.02,
        ),
        TrackerConfig(
            "tracker-final",
            step_count=1800,
            batch_size=128,
            learning_rate=0.0008,
            sample_count=80_000,
            sprite_count=4000,
            clean_fraction=0.65,
            geometry_weight=3.0,
            ignored_fraction=0.02,
        ),
    ),
    expression=ExpressionConfig(
        "expression",
        step_count=16000,
        batch_size=64,
        learning_rate=0.004,
        architecture=EXPRESSION_ARCHITECTURE,
        morph_count=140_000,
        teacher=_TEACHER,
    ),
)
