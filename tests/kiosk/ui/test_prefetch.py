import pygame
import pytest

from makeaface.art import cache
from makeaface.game.state import SummaryScene
from makeaface.locales import load_translator
from makeaface.ui.renderer import Renderer
from tests.support.game import GameHarness, pose_target


@pytest.mark.parametrize("activity_name", ["story", "assessment"])
def test_round_rasterizes_large_artwork_ahead_and_within_budget(monkeypatch, activity_name):
    blocking_stage_counts = []

    def count_stages(stages):
        blocking_stage_counts.append(sum(1 for _ in stages))

    surface = pygame.Surface((400, 240), depth=32)
    renderer = Renderer(load_translator("en"))
    game = GameHarness(fps=12, cue_count=2, wait_seconds=3)
    renderer.draw_frame(surface, game.state, game.now)
    while renderer.is_prefetching:
        renderer.draw_frame(surface, game.state, game.now)
    monkeypatch.setattr(cache, "run_stages", count_stages)
    game.start_round(activity_name)
    while not isinstance(game.scene, SummaryScene) and len(game.saved_attempts) < 5:
        renderer.draw_frame(surface, game.process_frame(pose_target).state, game.now)
        assert cache.RENDER_CACHE.byte_count <= 3 * 400 * 240 * 4
    assert set(blocking_stage_counts) == {0}
