import numpy as np
import pytest
import torch

from makeaface_lab.training.augmentation.face_changes import (
    ClosedEyes,
    FaceChanges,
    generate_occluders,
)
from makeaface_lab.training.augmentation.face_crops import get_mean_points
from makeaface_lab.training.augmentation.face_geometry import (
    Coordinates,
    create_similarity,
    fit_face_roi,
    sample_deformation,
    split_points,
)
from makeaface_lab.training.augmentation.sampling import (
    Sampler,
    WeightedIndexSampler,
    get_pixel_grid,
)
from makeaface_lab.training.data.face_pool import FacePool
from makeaface_lab.training.expression import transfer_set
from makeaface_lab.training.tracker import tracker_dataset
from makeaface_models.geometry import Roi
from makeaface_models.landmarks import LEFT_EYE, MOUTH, NOSE, NOSE_TIP, RIGHT_EYE
from makeaface_models.tracking.landmark_network import (
    LOGITS_SLICE,
    ROI_SCALE,
    ROI_SLICE,
    SHAPE_SCALE,
    SHAPE_SLICE,
    MeanShape,
)

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def _seed_torch():
    torch.manual_seed(0)


def sample_landmarks(count):
    sampler = Sampler(count, CPU)
    transform = create_similarity(*(sampler.sample_offset(0.15) for _ in range(4)))
    return transform.apply_forward(split_points(get_mean_points(CPU).expand(count, -1, -1)))


def make_marker_pool(count=8):
    """Return black faces, each with a white spot on the nose tip."""
    landmarks = sample_landmarks(count)
    nose = landmarks.get_landmark(NOSE_TIP)
    x, y = get_pixel_grid(48, CPU)
    images = (255 * (-((x - nose.x).hypot(y - nose.y) / 0.15).square()).exp()).byte()
    return FacePool(
        images,
        landmarks.to_points(),
        angles=torch.zeros(count, 2),
        flip_errors=torch.zeros(count),
        votes=torch.full((count, 8), 1 / 8),
        is_ferplus=torch.ones(count, dtype=torch.bool),
    )


def find_brightest_pixel(image):
    row, column = np.unravel_index(image.argmax(), image.shape[-2:])
    return np.array([column, row]) + 0.5


def test_fit_face_roi_matches_runtime_fitter():
    landmarks = sample_landmarks(4)
    roi = fit_face_roi(landmarks)
    aligned = roi.apply_inverse(landmarks).to_points().numpy()
    for points, aligned_points in zip(landmarks.to_points().numpy(), aligned, strict=True):
        expected = MeanShape().crop_fitter.fit_roi(points).from_image(points) * 2 - 1
        assert aligned_points == pytest.approx(expected, abs=1e-4)


def test_deformation_map_from_source_inverts_map_to_source():
    landmarks = sample_landmarks(200)
    deformation = sample_deformation(Sampler(200, CPU))
    deformed = deformation.map_from_source(landmarks)
    assert (deformed.to_points() - landmarks.to_points()).abs().max() > 0.1
    restored = deformation.map_to_source(deformed)
    assert (restored.to_points() - landmarks.to_points()).abs().max() < 0.01


def test_weighted_index_sampler_follows_weights():
    indices = WeightedIndexSampler(torch.tensor([0.0, 1, 0, 3, 0])).sample_indices(4000)
    assert indices.bincount(minlength=5) / 4000 == pytest.approx([0, 0.25, 0, 0.75, 0], abs=0.03)


def test_tracker_targets_decode_to_rendered_landmark(monkeypatch):
    monkeypatch.setattr(tracker_dataset, "load_face_pool", lambda _split: make_marker_pool())
    inputs, targets, _ = tracker_dataset.TrackerDataset("train", 4).sample_batch(64)
    distances = []
    for image, target in zip(inputs.numpy(), targets.numpy(), strict=True):
        if target[LOGITS_SLICE].tolist() == [1, 0]:
            dx, dy, log_scale, angle = target[ROI_SLICE] * ROI_SCALE
            roi = Roi(40 + 80 * dx, 40 + 80 * dy, 80 * np.exp(log_scale), angle)
            shape = MeanShape().tracker_points + target[SHAPE_SLICE].reshape(68, 2) * SHAPE_SCALE
            nose_tip = roi.to_image(shape)[NOSE_TIP]
            column, row = nose_tip.astype(int) - 5
            patch = image[0, row : row + 11, column : column + 11]
            weights = np.maximum(patch - np.median(patch), 0) + 1e-9
            center = (np.indices(patch.shape)[::-1] * weights).sum((1, 2)) / weights.sum()
            distances.append(np.linalg.norm(center + (column, row) + 0.5 - nose_tip))
    assert np.median(distances) < 0.5


@pytest.mark.parametrize(
    ("hidden_regions", "expected"),
    [([], 0), ([LEFT_EYE], 0), ([RIGHT_EYE], 0), ([LEFT_EYE, RIGHT_EYE], 1), ([MOUTH], 1)],
)
def test_occlusion_label_requires_mouth_or_both_eyes(hidden_regions, expected):
    landmarks = sample_landmarks(1)
    x, y = get_pixel_grid(64, CPU)
    opacity = torch.zeros_like(x)
    for region in hidden_regions:
        center = landmarks.compute_center(region)
        opacity[(x - center.x).hypot(y - center.y) < 0.25] = 1
    assert tracker_dataset._compute_occlusion(opacity, landmarks).item() == expected


@pytest.mark.parametrize(
    ("method_name", "expected_rows"),
    [("close_eyes", range(11, 26)), ("draw_hands", range(48))],
)
def test_face_changes_alter_only_flagged_faces(method_name, expected_rows):
    pool = make_marker_pool()
    may_change = (torch.arange(400) % 2).float()[:, None, None, None]
    changes = FaceChanges(
        may_change, ClosedEyes(pool.images, pool.points), generate_occluders(4, CPU)
    )
    images = torch.rand(400, 1, 48, 48)
    landmarks = split_points(get_mean_points(CPU).expand(400, -1, -1))
    grid = Coordinates(*get_pixel_grid(48, CPU))
    changed_images = getattr(changes, method_name)(images, grid, landmarks, Sampler(400, CPU))
    face_indices, _, rows, _ = ((changed_images - images).abs() > 0.1).nonzero().T
    assert len(set(face_indices.tolist())) >= 15 and (face_indices % 2 == 1).all()
    assert set(rows.tolist()) <= set(expected_rows)


def test_blend_faces_moves_texture_with_landmarks():
    pool = make_marker_pool()
    pool.points[4:, NOSE] += 0.15  # These faces' markers are unused: only their shapes are.
    parameters = torch.tensor([[0.0, 1, 0, 0, 1]]).expand(4, -1)
    images, points = transfer_set._blend_faces(pool, *torch.arange(8).chunk(2), parameters)
    assert (points - pool.points[:4])[:, NOSE_TIP].norm(dim=1).min() > 0.1
    for image, image_points in zip(images.numpy(), points.numpy(), strict=True):
        assert find_brightest_pixel(image) == pytest.approx(image_points[NOSE_TIP] * 24 + 24, abs=2)
