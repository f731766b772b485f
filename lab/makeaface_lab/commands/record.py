"""Record a child who plays a round, or who watches the study's clips. Only with consent.

It saves the video and a timeline of the prompts in a new directory, and an indicator on the screen
says so throughout. The keys are the kiosk's: Space is the child's break and turns the camera off,
Enter continues, → skips, Escape ends. No score is stored.

  makeaface lab record study/recordings --subject S1
  makeaface lab record study/recordings --subject S1 --activity assessment --site paris
  makeaface lab record study/recordings --subject S2 --stimuli cartoons/
  makeaface lab record rehearsal --subject S0 --camera stand-in --consent      with a drawn child
"""

import argparse
import datetime
import logging
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from makeaface.commands.arguments import add_config_option
from makeaface.config.loader import load_config, parse_camera_source
from makeaface.config.schema import Config
from makeaface.daemon.runtime.event_loop import EventLoop, SimulatedEventLoop
from makeaface.devices import create_camera, create_speaker
from makeaface.domain.settings import Settings
from makeaface.locales import LANGUAGES, load_translator
from makeaface.simulation.round_runner import create_synthetic_camera, probe_window_display
from makeaface_firmware.camera.base import Camera
from makeaface_firmware.playback import VideoFileCamera
from makeaface_firmware.speaker import NullSpeaker
from makeaface_lab.commands.arguments import parse_expression_list, parse_identifier
from makeaface_lab.errors import LabError
from makeaface_lab.paths import create_private_directory
from makeaface_lab.recording.recording_devices import RecordingCamera, RecordingIndicatorDisplay
from makeaface_lab.recording.round_session import RoundSession
from makeaface_lab.recording.stimuli import load_stimuli
from makeaface_lab.recording.stimulus_session import StimulusSession
from makeaface_lab.recording.timeline import Recording
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression

_SYNTHETIC_CAMERA_NAME = "stand-in"
_CONSENT = "A parent or guardian has consented in writing, and the child has agreed, to be filmed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIR", help="of the study's recordings")
    parser.add_argument(
        "--subject", type=parse_identifier, required=True, metavar="CODE", help="never a name"
    )
    parser.add_argument("--site", type=parse_identifier, metavar="CODE", help="the recording site")
    parser.add_argument(
        "--consent", action="store_true", help=f"confirm without a prompt: {_CONSENT}"
    )
    parser.add_argument(
        "--camera",
        metavar="N|FILE|stand-in",
        help="a webcam; to rehearse, a video or a drawn child",
    )
    protocol = parser.add_mutually_exclusive_group()
    protocol.add_argument(
        "--activity",
        choices=["request", "imitate", "story", "charades", "assessment"],
        default="request",
        help="charades is Guess What?'s round, and assessment is JEMImE's (default: request)",
    )
    protocol.add_argument("--stimuli", type=Path, metavar="DIR", help="play these clips instead")
    parser.add_argument(
        "--expressions",
        type=parse_expression_list,
        default=DEFAULT_EXPRESSIONS,
        metavar="A,B,...",
        help="to ask for (default: neutral,happy,sad,angry)",
    )
    parser.add_argument("--language", type=str.lower, choices=LANGUAGES)
    parser.add_argument("--headless", action="store_true", help="rehearse with no window, quickly")
    add_config_option(parser)


def run(arguments: argparse.Namespace) -> int:
    logging.getLogger("makeaface").setLevel(logging.CRITICAL)  # A critical fault is raised instead.
    config = _load_session_config(arguments)
    is_synthetic = arguments.camera == _SYNTHETIC_CAMERA_NAME
    is_rehearsal = is_synthetic or isinstance(config.camera.source, Path)
    _confirm_consent(arguments.consent)
    has_window = not arguments.headless and probe_window_display(config) is not None
    if not has_window and not is_rehearsal:
        raise LabError("a child is recorded only at a screen that shows the recording indicator")
    event_loop = EventLoop() if has_window else SimulatedEventLoop()
    source = _create_source_camera(
        config, event_loop, is_synthetic, lambda: session.get_scripted_expression()
    )
    source.check_connection()
    display_kind = "window" if has_window else "fake"
    display = RecordingIndicatorDisplay(display_kind, config.display.size, config.language)
    speaker = create_speaker(config.speaker) if has_window else NullSpeaker()
    with tempfile.TemporaryDirectory() as temporary_directory, closing(speaker):
        stimuli = arguments.stimuli and load_stimuli(arguments.stimuli, Path(temporary_directory))
        directory = _create_recording_directory(arguments.directory, arguments.subject)
        recording = Recording(directory / "video.mkv", arguments.subject, arguments.site or "")
        camera = RecordingCamera(source, display, recording)
        session: StimulusSession | RoundSession
        previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with camera.video_writer:
                if stimuli:
                    translator = load_translator(config.language)
                    session = StimulusSession(
                        camera, display, speaker, translator, event_loop.sleep
                    )
                    session.play_stimuli(stimuli)
                else:
                    session = RoundSession(config, camera, display, speaker, event_loop)
                    expressions = arguments.expressions
                    session.record_round(
                        arguments.activity,
                        Settings(expressions=expressions, cue_count=len(expressions)),
                        is_unattended=is_synthetic or not has_window,
                    )
        finally:
            signal.signal(signal.SIGTERM, previous_handler)
            _finish_recording(camera, directory)
    return 0


def _load_session_config(arguments: argparse.Namespace) -> Config:
    config = load_config(arguments.config_path)
    camera = config.camera
    if arguments.camera not in (None, _SYNTHETIC_CAMERA_NAME):
        camera = replace(camera, source=parse_camera_source(arguments.camera))
    return replace(config, language=arguments.language or config.language, camera=camera)


def _confirm_consent(is_confirmed: bool) -> None:
    if not is_confirmed and sys.stdin.isatty():
        print(f"{_CONSENT}. If so, type yes: ", end="", flush=True)
        is_confirmed = sys.stdin.readline().strip().lower() == "yes"
    if not is_confirmed:
        raise LabError(f"nothing was recorded. Confirm with --consent: {_CONSENT}")


def _create_source_camera(
    config: Config,
    event_loop: EventLoop,
    is_synthetic: bool,
    get_expression: Callable[[], Expression],
) -> Camera:
    if is_synthetic:
        return create_synthetic_camera(get_expression, event_loop)
    if isinstance(config.camera.source, Path):
        return VideoFileCamera(config.camera.source, event_loop.get_time, event_loop.sleep)
    return create_camera(config.camera)


def _create_recording_directory(study_directory: Path, subject: str) -> Path:
    create_private_directory(study_directory)
    candidates = (study_directory / f"{subject}_{number}" for number in count(1))
    return create_private_directory(next(path for path in candidates if not path.exists()))


def _finish_recording(camera: RecordingCamera, directory: Path) -> None:
    """Save the timeline and the consent record, however the session ended."""
    if not camera.video_writer.frame_count:
        directory.rmdir()
        print("Nothing was recorded.")
        return
    camera.set_span(None)
    camera.recording.write_timeline()
    (directory / "consent.txt").write_text(f"Confirmed on {datetime.date.today()}: {_CONSENT}.\n")
    prompt_count = len(camera.recording.spans)
    print(
        f"Saved {camera.recorded_seconds:.0f} s of video and {prompt_count} prompts in {directory}"
    )
