"""Real faces play whole rounds through the real models, and get the feedback that fits."""

from itertools import cycle, groupby

import pytest

from makeaface.game import selectors
from makeaface.game.events import FrameProcessed
from makeaface.game.state import SummaryScene
from makeaface.ui.widgets.scores import count_stars
from makeaface_firmware.video_reader import VideoReader
from makeaface_models.expressions import Expression
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from tests.support.game import GameHarness

pytestmark = pytest.mark.slow
_FPS = 10


@pytest.fixture(scope="module")
def load_images(public_data_directory):
    """Return a function that plays a part of rest_smile_rest.mp4 forward and then backward."""
    frames = VideoReader(public_data_directory / "videos/rest_smile_rest.mp4")
    groups = groupby(frames, lambda frame: int(frame.timestamp * _FPS))
    images = [next(group).image for _, group in groups]

    def load(start_seconds, end_seconds):
        selected_images = images[round(start_seconds * _FPS) : round(end_seconds * _FPS)]
        return selected_images + selected_images[::-1]

    return load


def play_round(images, **settings):
    game = GameHarness(**settings).start_round("request")
    pipeline = FacePipeline(load_scorer(), requires_motion=False)
    images = cycle(images)
    while not isinstance(game.advance_time(1 / _FPS).scene, SummaryScene):
        result = pipeline.process_frame(next(images), game.now, selectors.get_baseline(game.state))
        game.send_event(FrameProcessed(result))
    return game


def test_face_that_rests_and_smiles_gets_one_star_for_sad(load_images):
    images = load_images(0, 0.5) * 4 + load_images(0, 2)
    game = play_round(images, expressions=(Expression.SAD,), cue_count=2, wait_seconds=4)
    assert {count_stars(record) for record in game.saved_attempts} == {1}


def test_resting_face_has_at_most_six_attempts(load_images):
    game = play_round(load_images(0, 0.5))
    assert 4 <= len(game.saved_attempts) <= 6
    assert not any(record.is_passed for record in game.saved_attempts)


def test_held_smile_is_asked_to_relax(load_images):
    game = play_round(load_images(1.2, 2), expressions=(Expression.HAPPY,), cue_count=2)
    assert (
        "hint.relax" in game.played_voice_prompts
        and "hint.corners_up" not in game.played_voice_prompts
    )
