"""Recording: consent, the indicator, breaks and audio."""

import wave

import numpy as np
import pygame
import pytest

from makeaface.game.phases import ScoringPhase
from makeaface.locales import load_translator
from makeaface.ui import palette
from makeaface_firmware.camera.base import Camera, Frame
from makeaface_firmware.speaker import FakeSpeaker
from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.recording.recording_devices import (
    RECORDING_FPS,
    RecordingCamera,
    RecordingIndicatorDisplay,
)
from makeaface_lab.recording.round_session import get_scored_prompt
from makeaface_lab.recording.stimuli import load_stimuli
from makeaface_lab.recording.stimulus_session import StimulusSession
from makeaface_lab.recording.timeline import Recording
from tests.support.cli import run_cli
from tests.support.game import GameHarness
from tests.support.lab import write_clip_with_sound


class ScriptedCamera(Camera):
    """Gives black frames at 10 fps, and presses `keys_by_frame[n]` at frame n."""

    def __init__(self, keys_by_frame=()):
        self.frame_count = 0
        self.is_running = False
        self.keys_by_frame = dict(keys_by_frame)

    def start(self):
        self.is_running = True

    def stop(self):
        self.is_running = False

    def read(self):
        self.frame_count += 1
        if self.frame_count in self.keys_by_frame:
            press_key(self.keys_by_frame[self.frame_count])
        return Frame(np.zeros((48, 64, 3), np.uint8), self.frame_count / 10)


def press_key(key):
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))


def create_devices(directory, source):
    display = RecordingIndicatorDisplay("fake", (800, 480), "en")
    return RecordingCamera(source, display, Recording(directory / "video.mkv", "S1")), display


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--camera", "stand-in"), "Confirm with --consent"),
        (("--camera", "0", "--consent", "--headless"), "recording indicator"),
        (("--camera", "absent.mp4", "--consent"), "no such video"),
        (("--camera", "stand-in", "--consent", "--stimuli", "absent"), "no video clips"),
    ],
)
def test_record_that_cannot_start_saves_nothing(tmp_path, options, message):
    result = run_cli("lab", "record", tmp_path / "study", "--subject", "S1", *options)
    assert result.exit_status == 1
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_recording_camera_saves_frames_only_while_indicator_is_on(tmp_path):
    camera, display = create_devices(tmp_path, ScriptedCamera())
    with display, camera, camera.video_writer:
        display.should_record = lambda: True
        camera.read()
        assert camera.video_writer.frame_count == 0
        display.present_frame()
        assert pygame.display.get_surface().get_at((2, 2)) == pygame.Color(palette.ORANGE)
        for _ in range(11):
            camera.read()
        display.should_record = lambda: False
        display.present_frame()
        camera.read()
    assert len(list(VideoReader(tmp_path / "video.mkv"))) == RECORDING_FPS + 1


def test_stimulus_session_break_stops_camera_and_replays_clip(tmp_path):
    write_clip_with_sound(tmp_path / "clips" / "sad.mp4")
    stimuli = load_stimuli(tmp_path / "clips", tmp_path)
    speaker = FakeSpeaker()
    source = ScriptedCamera({33: pygame.K_SPACE})
    camera, display = create_devices(tmp_path, source)
    states_in_break = []

    def resume_session(seconds):
        states_in_break.append((source.is_running, display.is_indicator_on))
        press_key(pygame.K_RETURN)

    session = StimulusSession(camera, display, speaker, load_translator("en"), resume_session)
    with camera.video_writer:
        session.play_stimuli(stimuli)
    assert states_in_break == [(False, False)]
    durations = [span.end_seconds - span.start_seconds for span in camera.recording.spans]
    assert durations == pytest.approx([1, 2], abs=0.25)
    assert list(speaker.played_clips) == [stimuli[0].audio_path] * 2
    with wave.open(str(stimuli[0].audio_path)) as audio:
        assert audio.getnframes() / audio.getframerate() == pytest.approx(2, abs=0.1)
        assert np.frombuffer(audio.readframes(20_000), np.int16).max() > 5000


def test_timeline_span_of_story_names_the_story():
    game = GameHarness().start_round("story").run_until(ScoringPhase)
    _, span = get_scored_prompt(game.state)
    assert (span.stimulus, span.target, span.activity) == ("swing", "happy", "story")
