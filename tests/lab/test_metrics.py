import numpy as np
import pytest

from makeaface_lab.metrics import compute_vote_metrics, estimate_proportion


def test_vote_metrics_with_one_error_in_six_match_known_values():
    votes = np.eye(7, dtype=np.float32)[[0, 0, 1, 2, 3, 4]]
    scores = np.eye(7, dtype=np.float32)[[0, 2, 1, 2, 3, 4]] * 8
    metrics = compute_vote_metrics(scores, votes)
    assert metrics["accuracy"] == pytest.approx(5 / 6)
    assert metrics["mean recall"] == pytest.approx(3.5 / 4)
    assert metrics["worst mean score"] == 4


def test_estimate_proportion_of_8_in_10_gives_wilson_interval():
    estimate = estimate_proportion(8, 10)
    assert (estimate.low, estimate.high) == pytest.approx((0.490, 0.943), abs=1e-3)
