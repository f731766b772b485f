"""Every avatar's own pose must pass, or a child who copies it exactly could not."""

import pytest

from makeaface.art import synthetic_pupil
from makeaface.domain.avatars import AVATARS
from makeaface_models.expressions import EXPRESSIONS
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.scoring.baseline import create_baseline
from makeaface_models.scoring.levels import Level, is_level_passed
from tests.support.scenes import render_pupil


@pytest.mark.parametrize("avatar", AVATARS.values(), ids=lambda avatar: avatar.name)
def test_avatar_passes_usual_level_for_every_expression(avatar, monkeypatch):
    monkeypatch.setattr(synthetic_pupil, "SYNTHETIC_PUPIL_AVATAR", avatar)
    render_avatar = render_pupil.__wrapped__  # Bypasses the cache.
    pipeline = FacePipeline(load_scorer())
    baseline = create_baseline(pipeline.process_image(render_avatar()))
    for target in EXPRESSIONS:
        scores = pipeline.process_image(render_avatar(target), baseline).scores
        assert is_level_passed(Level.USUAL, target, scores[target.class_index], None), target
