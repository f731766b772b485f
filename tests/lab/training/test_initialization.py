import cv2
import numpy as np
import pytest
import torch

from makeaface_lab.training.augmentation.face_crops import standardize_images
from makeaface_lab.training.core.networks import TrackerNet
from makeaface_lab.training.core.trainer import predict_outputs
from makeaface_lab.training.tracker.initialization import copy_int8_weights
from makeaface_lab.training.tracker.sample_cache import flip_targets
from makeaface_models.geometry import Roi
from makeaface_models.paths import TRACKER_MODEL_PATH
from makeaface_models.preprocessing import ImagePyramid, to_grayscale
from makeaface_models.tflite_model import TfliteModel
from makeaface_models.tracking.landmark_network import LOGITS_SLICE, TRACKER_INPUT_SIZE
from tests.support.scenes import render_pupil


@pytest.fixture(scope="module")
def tracker_crops():
    """Return crops in which the face is off center and rotated, so that a flip changes them."""
    pyramid = ImagePyramid(to_grayscale(render_pupil()))
    rois = [Roi(350, 280, 290, 0.3), Roi(295, 300, 310, -0.25)]
    return [pyramid.extract_crop(roi, TRACKER_INPUT_SIZE) for roi in rois]


def run_tracker(crops):
    model = TfliteModel(TRACKER_MODEL_PATH)
    return np.array([model.run_on_image(crop)[0] for crop in crops])


def test_copy_int8_weights_preserves_outputs(tracker_crops):
    images = torch.from_numpy(np.array(tracker_crops))[:, None]
    inputs = standardize_images(images, TrackerNet.input_window)
    network = TrackerNet()
    copy_int8_weights(TRACKER_MODEL_PATH, network, inputs)
    errors = predict_outputs(network, inputs).numpy() - run_tracker(tracker_crops)
    assert np.abs(errors).mean() < 0.08


def test_flip_targets_matches_tracker_outputs_for_flipped_crops(tracker_crops):
    expected = run_tracker([cv2.flip(crop, 1) for crop in tracker_crops])
    flipped_outputs = flip_targets(torch.from_numpy(run_tracker(tracker_crops))).numpy()
    geometry = np.s_[:, : LOGITS_SLICE.start]
    assert flipped_outputs[geometry] == pytest.approx(expected[geometry], abs=0.8)
