from dataclasses import replace

import cv2
import pytest
import torch

from makeaface_lab.evaluation.method import evaluate_scorer
from makeaface_lab.methods.config import TORCH_METHODS, MethodConfig
from makeaface_lab.methods.landmark_networks import compute_relative_points
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.methods.tasks import TASKS
from makeaface_lab.methods.torch_scorer import train_torch_scorer
from makeaface_lab.methods.training_record import (
    create_training_record,
    read_training_record,
    write_model,
)
from makeaface_models.errors import ModelError
from makeaface_models.landmarks import LANDMARK_COUNT
from tests.support.lab import MOUTH_CORNERS, make_dataset


def draw_mouth_corners(face):
    crop = face.crop // 4
    for point in face.crop_landmarks[MOUTH_CORNERS].round().astype(int):
        cv2.circle(crop, point.tolist(), 3, 255, cv2.FILLED)
    return replace(face, crop=crop)


@pytest.mark.parametrize("kind", TORCH_METHODS)
def test_torch_scorer_after_save_and_load_classifies_new_subjects(kind, tmp_path):
    dataset = make_dataset()
    dataset = replace(dataset, faces=list(map(draw_mouth_corners, dataset.faces)))
    train_set = dataset.select_split("train")
    task = TASKS["happy-sad"]
    config = MethodConfig(point_image_size=40, epoch_count=50)
    scorer = train_torch_scorer(kind, train_set, task, config)
    record = create_training_record(train_set)
    with write_model(tmp_path / "net.PT", record) as path, path.open("wb") as file:
        scorer.write_checkpoint(file)
    loaded = load_lab_scorer(str(tmp_path / "net.PT"))
    assert (loaded.version, loaded.expressions) == (scorer.version, task.expressions)
    assert read_training_record(tmp_path / "net.PT") == record
    assert evaluate_scorer(loaded, task, dataset.select_split("test")).compute_recall() > 0.9


def test_train_torch_scorer_is_determined_by_its_seed():
    configs = [MethodConfig(seed, epoch_count=2) for seed in (0, 0, 1)]
    first, repeated, other = (
        train_torch_scorer("pixel-softmax", make_dataset(), TASKS["four"], config).version
        for config in configs
    )
    assert first == repeated != other


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("text.pt", "is not a network"),
        ("absent.pt", "No such file"),
        ("forest", "must be trained first"),
        ("singlerule", "use network, movement, single-rule"),
    ],
)
def test_load_lab_scorer_with_invalid_name_raises_error(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.pt").write_text("hello")
    with pytest.raises(ModelError, match=message):
        load_lab_scorer(name)


def test_relative_points_after_translation_change_only_their_origins():
    points = torch.rand(1, LANDMARK_COUNT, 2)
    change = compute_relative_points(points + 0.1) - compute_relative_points(points)
    assert change.shape == (1, 2 * (51 + 4 + 2))
    assert (change.abs() > 0.01).sum() == 2 * 5
