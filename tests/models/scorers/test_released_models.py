"""Models made with version 0.1.0 and 0.2.0 keep their preprocessing and their scores."""

from pathlib import Path

import numpy as np
import pytest

from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer

RELEASED_FILES_DIRECTORY = Path(__file__).parents[2] / "lab/released_files"
FOREST_PATH = RELEASED_FILES_DIRECTORY / "forest.npz"
CROP = (np.add.outer(np.arange(48) ** 2 // 20, np.arange(48) * 7 % 90)).astype(np.uint8)
# Printed by version 0.1.0 for CROP.
EXPECTED = {
    "forest.npz": [0.0, 0.0, 10.0, 0.0, 0.0, 0.0, 0.0],
    "random-expression.tflite": [2.03, 1.34, 0.98, 1.54, 0.85, 1.05, 0.3],
}


@pytest.mark.parametrize("file_name", EXPECTED)
def test_released_model_keeps_scores(file_name):
    pipeline = FacePipeline(load_scorer(str(RELEASED_FILES_DIRECTORY / file_name)))
    assert pipeline.process_crop(CROP).scores == pytest.approx(EXPECTED[file_name], abs=0.15)


def test_forest_file_with_tracker_version_loads(tmp_path):
    np.savez(tmp_path / "forest.npz", **np.load(FOREST_PATH), tracker_version=2)
    scorer = load_scorer(str(tmp_path / "forest.npz"))
    assert scorer.version == load_scorer(str(FOREST_PATH)).version
