import pytest
from hypothesis import given

from makeaface_models.geometry import Roi, generate_tiles
from makeaface_models.landmarks import measure_face
from makeaface_models.tracking.landmark_network import MeanShape
from tests.support.scenes import ROIS

MEAN_SHAPE = MeanShape()


@given(ROIS)
def test_fit_roi_recovers_any_similarity_transform(roi):
    landmarks = roi.to_image(MEAN_SHAPE.crop_points)
    fitted_roi = MEAN_SHAPE.crop_fitter.fit_roi(landmarks)
    assert fitted_roi.from_image(landmarks) == pytest.approx(MEAN_SHAPE.crop_points, abs=1e-3)


@given(ROIS)
def test_measure_face_is_invariant_to_similarity_transforms(roi):
    expected = measure_face(MEAN_SHAPE.crop_points)
    assert measure_face(roi.to_image(MEAN_SHAPE.crop_points)) == pytest.approx(expected, abs=1e-3)


def test_generate_tiles_covers_long_side_and_centers_on_short_side():
    assert generate_tiles(250, 80, 100) == [Roi(x, 40, 100) for x in (50, 125, 200)]
