"""Builds the shipped weight files. An interrupted run resumes from its checkpoint."""

import argparse
import json
from pathlib import Path

import numpy as np
import torch

from makeaface_lab.training.augmentation.face_crops import augment_faces
from makeaface_lab.training.core.networks import ExpressionNet, TrackerNet
from makeaface_lab.training.data.face_pool import load_face_pool
from makeaface_lab.training.data.mesh_labels import load_ferplus_mesh_labels
from makeaface_lab.training.export.convert_detector import convert_detector
from makeaface_lab.training.export.quantization import export_int8_model
from makeaface_lab.training.expression.calibration import calibrate_network, write_levels
from makeaface_lab.training.expression.train_expression import (
    ExpressionConfig,
    train_expression_network,
)
from makeaface_lab.training.pretrained import PRETRAINED_PATH, save_pretrained_network
from makeaface_lab.training.recipe import EXPRESSION_CONFIG, TRACKER_CONFIG
from makeaface_lab.training.tracker.tracker_dataset import TrackerDataset
from makeaface_lab.training.tracker.train_tracker import train_tracker
from makeaface_models.landmarks import FLIPPED_LANDMARK_INDICES
from makeaface_models.paths import (
    DETECTOR_MODEL_PATH,
    EXPRESSION_MODEL_PATH,
    LEVELS_PATH,
    MEAN_SHAPE_PATH,
    TRACKER_MODEL_PATH,
    WEIGHTS_DIRECTORY,
)
from makeaface_models.preprocessing import CROP_SIZE

_CALIBRATION_SAMPLE_COUNT = 200
_CALIBRATION_SPRITE_COUNT = 50
_OUTPUT_LIMIT = 4.0  # The scales of the tracker's output fields assume this range.


def write_mean_shape(output_path: Path) -> None:
    """Write the symmetrized median landmarks of the FER+ training faces, in crop coordinates."""
    faces = load_ferplus_mesh_labels("train")
    points = np.median(faces.points[faces.flip_errors < 0.04, :, :2], axis=0) / CROP_SIZE
    symmetric_points = (points + points[FLIPPED_LANDMARK_INDICES] * (-1, 1) + (1, 0)) / 2
    output_path.write_text(json.dumps(symmetric_points.round(4).tolist()) + "\n")


def export_tracker(network: TrackerNet, weights_directory: Path) -> None:
    torch.manual_seed(0)
    dataset = TrackerDataset("train", _CALIBRATION_SPRITE_COUNT)
    inputs = dataset.sample_batch(_CALIBRATION_SAMPLE_COUNT)[0].cpu()
    export_int8_model(network, inputs, weights_directory / TRACKER_MODEL_PATH.name, _OUTPUT_LIMIT)


def export_expression_network(
    network: ExpressionNet, weights_directory: Path, pretrained_path: Path
) -> None:
    """Calibrate `network`, then write its PyTorch weights, int8 model and pass thresholds."""
    calibrate_network(network)
    save_pretrained_network(network, pretrained_path)
    torch.manual_seed(0)
    inputs = augment_faces(load_face_pool("train").images[:_CALIBRATION_SAMPLE_COUNT], 0.5).cpu()
    model_path = weights_directory / EXPRESSION_MODEL_PATH.name
    export_int8_model(network, inputs, model_path)
    write_levels(model_path, weights_directory / LEVELS_PATH.name)


def build_models(config: ExpressionConfig, weights_directory: Path, pretrained_path: Path) -> None:
    """Write every file but the tracker's."""
    write_mean_shape(weights_directory / MEAN_SHAPE_PATH.name)
    convert_detector(weights_directory / DETECTOR_MODEL_PATH.name)
    export_expression_network(train_expression_network(config), weights_directory, pretrained_path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=("models", "tracker"), help="the Makefile's target")
    if parser.parse_args().target == "tracker":
        export_tracker(train_tracker(TRACKER_CONFIG), WEIGHTS_DIRECTORY)
    else:
        build_models(EXPRESSION_CONFIG, WEIGHTS_DIRECTORY, PRETRAINED_PATH)
    print("Update the model card with: makeaface lab model-card --write-card")


if __name__ == "__main__":
    main()
