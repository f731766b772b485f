import pytest
from hypothesis import given
from hypothesis import strategies as st

from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scoring.levels import (
    Level,
    get_pass_threshold,
    get_passed_level,
    is_level_passed,
)


@pytest.mark.parametrize("scorer_name", ["network", "movement"])
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_get_pass_threshold_increases_with_level_and_is_reachable(scorer_name, expression):
    beginner, gentle, usual, tricky = (
        get_pass_threshold(level, expression, scorer_name) for level in Level
    )
    assert 1.5 <= beginner == gentle < usual < tricky <= 9
    assert usual <= 6  # Most people would name such a face.


@pytest.mark.parametrize(
    ("expression", "score", "gain", "expected"),
    [
        (Expression.SAD, 0.5, 0.1, None),
        (Expression.SAD, 0.5, None, None),
        (Expression.SAD, 0.5, 1.5, Level.BEGINNER),
        (Expression.SAD, 0.5, 9.0, Level.BEGINNER),
        (Expression.SAD, 9.5, None, Level.TRICKY),
        (Expression.HAPPY, 0.5, 1.1, None),
        (Expression.HAPPY, 7.2, 0.0, Level.USUAL),
        (Expression.SURPRISED, 7.0, 0.2, None),
        (Expression.SURPRISED, 7.0, 3.0, Level.USUAL),
        (Expression.SURPRISED, 7.0, None, Level.USUAL),
        (Expression.NEUTRAL, 2.0, 0.0, Level.BEGINNER),
        (Expression.NEUTRAL, 2.0, -1.5, None),
    ],
)
def test_get_passed_level_passes_only_beginner_by_gain(expression, score, gain, expected):
    assert get_passed_level(expression, score, gain) is expected


@given(st.sampled_from(EXPRESSIONS), st.floats(0, 10), st.floats(-12, 12))
def test_is_level_passed_holds_for_every_level_up_to_passed_level(expression, score, gain):
    passed_level = get_passed_level(expression, score, gain)
    passed_count = list(Level).index(passed_level) + 1 if passed_level else 0
    passed_levels = [level for level in Level if is_level_passed(level, expression, score, gain)]
    assert passed_levels == list(Level)[:passed_count]
