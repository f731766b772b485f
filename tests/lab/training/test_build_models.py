import bz2
import json
import shutil
from itertools import islice

import numpy as np
import pytest
import torch

from makeaface_lab.training import build_models
from makeaface_lab.training.data.face_pool import load_face_pool
from makeaface_lab.training.data.mediapipe_assets import (
    BLAZEFACE_ASSET,
    FACE_MESH_ASSET,
    fetch_mediapipe_asset,
)
from makeaface_lab.training.expression import calibration
from makeaface_lab.training.expression.train_expression import ExpressionConfig
from makeaface_lab.training.pretrained import load_pretrained_network, load_teacher_network
from makeaface_lab.training.tracker.train_tracker import TrackerConfig, train_tracker
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.scorers.network import NetworkScorer
from makeaface_models.tflite_model import Interpreter, TfliteModel

TRACKER_CONFIG = TrackerConfig("tracker", 2, 8, 0.001, sample_count=128, sprite_count=4)
EXPRESSION_CONFIG = ExpressionConfig("expression", 2, 8, 0.001, morph_count=20, sprite_count=4)
FERPLUS_ROW_COUNT = 500


def copy_first_lines(source_path, output_path, line_count, open_file=open):
    output_path.parent.mkdir(parents=True, exist_ok=True)
    with open_file(source_path, "rb") as source_file, open_file(output_path, "wb") as output_file:
        output_file.writelines(islice(source_file, line_count))


@pytest.fixture
def small_data_root(public_data_directory, tmp_path, monkeypatch):
    """Point the recipes at the first rows of the public data and at an empty work directory."""
    work_directory = tmp_path / "work"
    work_directory.mkdir()
    for asset in (BLAZEFACE_ASSET, FACE_MESH_ASSET):
        shutil.copy(fetch_mediapipe_asset(asset), work_directory)
    data_root = tmp_path / "data"
    for name, line_count, open_file in (
        ("ferplus/fer2013.csv.bz2", FERPLUS_ROW_COUNT, bz2.open),
        ("ferplus/fer2013new.csv", FERPLUS_ROW_COUNT, open),
        ("muxspace/data/legend.csv", 100, open),
    ):
        copy_first_lines(public_data_directory / name, data_root / name, line_count, open_file)
    (data_root / "muxspace/images").symlink_to(public_data_directory / "muxspace/images")
    monkeypatch.setenv("MAKEAFACE_DATA", str(data_root))
    monkeypatch.setenv("MAKEAFACE_WORK", str(work_directory))
    # So few rows include no child of every expression.
    monkeypatch.setattr(calibration, "load_child_row_indices", lambda *_: range(FERPLUS_ROW_COUNT))
    load_face_pool.cache_clear()
    yield data_root
    load_face_pool.cache_clear()


@pytest.mark.slow
@pytest.mark.usefixtures("small_data_root")
def test_build_models_at_small_size_writes_every_file(tmp_path):
    weights_directory = tmp_path / "weights"
    weights_directory.mkdir()

    build_models.build_models(EXPRESSION_CONFIG, weights_directory, tmp_path / "expression.pt")
    build_models.export_tracker(train_tracker(TRACKER_CONFIG), weights_directory)

    expected_models = {
        "detector": (None, 896 * 17),
        "tracker": ((25, 60, 22, 58), 144),
        "expression": ((12, 42, 12, 36), 8),
    }
    for name, expected in expected_models.items():
        path = weights_directory / f"{name}.tflite"
        model = TfliteModel(path)
        assert (model.standardization_window, sum(model.output_sizes)) == expected
        tensors = Interpreter(str(path)).get_tensor_details()
        assert np.float32 not in [tensor["dtype"] for tensor in tensors]
    scorer = NetworkScorer(weights_directory / "expression.tflite")
    assert 0 < scorer.score_crop(np.eye(48, dtype=np.uint8) * 200).sum() <= 10
    network = load_pretrained_network(tmp_path / "expression.pt")
    assert not torch.equal(network.trunk[1][0].weight, load_teacher_network().trunk[1][0].weight)
    thresholds = json.loads((weights_directory / "levels.json").read_text())["network"]
    for expression in EXPRESSIONS:
        gentle, usual, tricky = (level[expression] for level in thresholds.values())
        assert 0 < gentle <= usual <= tricky < 10
    assert np.shape(json.loads((weights_directory / "usual_face.json").read_text())) == (68, 2)
    assert torch.load(tmp_path / "work/tracker.pt")["config"]["step_count"] == 2
