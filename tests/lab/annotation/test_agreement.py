import math
from pathlib import Path

import numpy as np
import pytest

from makeaface_lab.annotation.agreement import (
    compute_agreement,
    compute_cohen_kappa,
    compute_fleiss_kappa,
    compute_icc,
)
from makeaface_lab.datasets.ratings import Rating
from makeaface_models.expressions import Expression

HAPPY = Expression.HAPPY
SAD = Expression.SAD


def test_icc_of_shrout_and_fleiss_example_matches_their_values():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert compute_icc(np.array(table, float)) == pytest.approx((0.29, 0.62), abs=0.005)


def test_kappas_of_small_tables_match_known_values():
    assert compute_cohen_kappa(np.array([[20, 5], [10, 15]])) == pytest.approx(0.4)
    counts = np.array([[3, 0], [0, 3], [2, 1], [1, 2], [1, 0]])
    assert compute_fleiss_kappa(counts) == pytest.approx(1 / 3)


def test_agreement_with_one_category_or_one_rater_is_nan():
    assert math.isnan(compute_cohen_kappa(np.array([[5, 0], [0, 0]])))
    agreement = compute_agreement({"ann": {Path("a"): Rating(HAPPY, 7)}}, {})
    assert math.isnan(agreement.fleiss_kappa)
    assert math.isnan(agreement.icc_single)
    assert not agreement.pairwise_confusions


def test_agreement_with_unintended_label_counts_quality_zero():
    a, b, c = map(Path, "abc")
    ratings = {
        "ann": {a: Rating(HAPPY, 9), b: Rating(SAD, 9), c: Rating(None, 0)},
        "ben": {a: Rating(HAPPY, 9), b: Rating(HAPPY, 0), c: Rating(SAD, 3)},
    }
    agreement = compute_agreement(ratings, dict.fromkeys((a, b, c), HAPPY))
    assert list(agreement.intended_confusion[HAPPY.class_index]) == [0, 3, 2, 0, 0, 0, 0, 1]
    assert agreement.pairwise_confusions["ann", "ben"][SAD.class_index, HAPPY.class_index] == 1
    assert (agreement.icc_file_count, agreement.icc_single) == (3, pytest.approx(1))
