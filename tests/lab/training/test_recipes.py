from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from makeaface_lab.errors import LabError
from makeaface_lab.training.augmentation.face_crops import augment_faces, standardize_images
from makeaface_lab.training.core.networks import ExpressionNet
from makeaface_lab.training.core.optimizers import create_optimizers
from makeaface_lab.training.core.trainer import (
    Checkpoint,
    TrainingConfig,
    predict_outputs,
    set_memory_format,
    train_network,
)
from makeaface_lab.training.export.quantization import export_int8_model
from makeaface_lab.training.pretrained import load_pretrained_network
from makeaface_models.geometry import Roi
from makeaface_models.landmarks import FLIPPED_LANDMARK_INDICES
from makeaface_models.preprocessing import ImagePyramid, standardize_image, to_grayscale
from makeaface_models.scorers.network import NetworkScorer
from makeaface_models.tflite_model import TfliteModel
from makeaface_models.tracking.landmark_network import MeanShape
from tests.support.scenes import render_pupil

CONFIG = TrainingConfig("test", step_count=10, batch_size=4, learning_rate=0.02)


@pytest.fixture(scope="module")
def crop():
    return ImagePyramid(to_grayscale(render_pupil())).extract_crop(Roi(320, 260, 220), 48)


def train_convolution(checkpoint_path, config=CONFIG, interrupt_step=None):
    torch.manual_seed(0)
    network = nn.Conv2d(2, 2, 3)

    def compute_loss(step):
        if step == interrupt_step:
            raise KeyboardInterrupt
        return network(torch.randn(config.batch_size, 2, 5, 5)).square().mean()

    optimizers = create_optimizers(network, config.learning_rate)
    checkpoint = Checkpoint(checkpoint_path, config, interval_seconds=0)
    train_network(network, optimizers, compute_loss, config.step_count, checkpoint)
    return network.weight


def test_standardize_images_matches_runtime_preprocessing(crop):
    batch = standardize_images(torch.from_numpy(crop)[None, None])
    expected = standardize_image(crop, ExpressionNet.input_window).clip(-4, 4)
    assert batch[0, 0].numpy() == pytest.approx(expected, abs=1e-4)


def test_pretrained_network_matches_shipped_int8_model(crop):
    inputs = standardize_images(torch.from_numpy(np.array([crop, crop[:, ::-1]]))[:, None])
    with torch.no_grad():
        expected = load_pretrained_network()(inputs).mean(0).softmax(0)[:7] * 10
    assert NetworkScorer().score_crop(crop) == pytest.approx(expected.numpy(), abs=0.5)


@pytest.mark.slow
def test_export_int8_model_with_channels_last_network_preserves_logits(crop, tmp_path):
    torch.manual_seed(0)
    network = set_memory_format(load_pretrained_network())
    inputs = augment_faces(torch.from_numpy(crop).expand(8, 1, 48, 48))
    expected = predict_outputs(network, inputs).numpy()
    export_int8_model(network, inputs, tmp_path / "model.tflite")
    model = TfliteModel(tmp_path / "model.tflite")
    logits = np.array([model.run_inference(image[0].numpy())[0] for image in inputs])
    assert logits == pytest.approx(expected, abs=0.4)
    # The runtime reads the window from the file, and clips a bright background as training does.
    backlit_crop = np.pad(crop[8:-4, 8:-8] // 5, ((8, 4), (8, 8)), constant_values=255)
    expected = predict_outputs(network, standardize_images(torch.tensor(backlit_crop)[None, None]))
    assert model.run_on_image(backlit_crop)[0] == pytest.approx(expected[0].numpy(), abs=0.4)


def test_mean_shape_is_horizontally_symmetric():
    points = MeanShape().crop_points
    assert points[FLIPPED_LANDMARK_INDICES] * (-1, 1) + (1, 0) == pytest.approx(points, abs=1e-3)


def test_train_network_after_interruption_matches_uninterrupted_run(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train_convolution(tmp_path / "interrupted.pt", interrupt_step=6)
    resumed_weights = train_convolution(tmp_path / "interrupted.pt", interrupt_step=5)
    assert torch.equal(resumed_weights, train_convolution(tmp_path / "uninterrupted.pt"))


def test_train_network_with_checkpoint_of_other_config_raises_error(tmp_path):
    train_convolution(tmp_path / "checkpoint.pt")
    with pytest.raises(LabError, match=r"'learning_rate': 0\.02.*'learning_rate': 0\.5"):
        train_convolution(tmp_path / "checkpoint.pt", replace(CONFIG, learning_rate=0.5))
