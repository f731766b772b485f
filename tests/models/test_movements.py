import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from makeaface_models.landmarks import DEFAULT_BASELINE_MEASUREMENTS as BASELINE
from makeaface_models.landmarks import FaceMeasurements
from makeaface_models.scoring.movements import compute_movement_scores


@given(st.tuples(*[st.floats(-0.3, 0.3)] * 8))
def test_compute_movement_scores_stays_in_range_and_counts_only_change(offsets):
    measurements = FaceMeasurements(*np.add(BASELINE, offsets))
    scores = compute_movement_scores(measurements, BASELINE)
    assert scores.min() >= 0 and scores.max() <= 10
    assert compute_movement_scores(measurements, measurements).tolist() == [10, 0, 0, 0, 0, 0, 0]
