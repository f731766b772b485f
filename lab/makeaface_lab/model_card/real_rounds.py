"""Whole rounds of the game, played by real people who only talk or who act what is asked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path

from makeaface.config.schema import Config
from makeaface.daemon.runtime.event_loop import SimulatedEventLoop
from makeaface.devices import Devices
from makeaface.domain.settings import Settings
from makeaface.simulation.round_runner import RoundRunner
from makeaface_firmware.camera.base import Frame
from makeaface_firmware.display import Display
from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_firmware.panel.base import NullPanel
from makeaface_firmware.playback import PlaybackCamera
from makeaface_firmware.speaker import NullSpeaker
from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.model_card.report import Metric, ReportSection, estimate_fraction
from makeaface_models.expressions import Expression
from makeaface_models.types import Image

_FRAMES_PER_SECOND = 15  # As on a slow Pi.
_DISPLAY_SIZE = 800, 480
_TARGETS = Expression.HAPPY, Expression.SAD, Expression.ANGRY, Expression.SURPRISED
_ACTING_TARGETS = {Expression.HAPPY: "all", Expression.SAD: "80%", Expression.ANGRY: "40%"}
_SMILING_VIDEO_NAME = "rest_smile_rest.mp4"

_Clips = Mapping[Expression, Sequence[Image]]


def measure_real_rounds(data_root: Path, scorer_name: str) -> ReportSection:
    """Count the people who pass at any attempt of a default round, guided ones included."""
    directory = data_root / "acted"
    talkers, actors = [], []
    for person in sorted({path.name.split("_")[0] for path in directory.glob("*.mp4")}):
        clips = {
            expression: _load_frames(sorted(directory.glob(f"{person}_{expression}_*.mp4")))
            for expression in (Expression.NEUTRAL, *_TARGETS)
        }
        talkers.append(play_round({Expression.NEUTRAL: clips[Expression.NEUTRAL]}, scorer_name))
        actors.append(play_round(clips, scorer_name))
    smiling_frames = _load_frames([data_root / "videos" / _SMILING_VIDEO_NAME])
    smiling_passes = play_round({Expression.NEUTRAL: smiling_frames}, scorer_name)
    metrics = [
        Metric(
            "People who only talk and pass sad, angry or surprised",
            estimate_fraction([bool(passes - {Expression.HAPPY}) for passes in talkers]),
            ".1%",
            "under 10%",
            "lower",
        ),
        Metric(
            "People who only talk and pass happy",
            estimate_fraction([Expression.HAPPY in passes for passes in talkers]),
            ".1%",
            "under 15%",
            "lower",
        ),
        *(
            Metric(
                f"People who act {target} and pass it",
                estimate_fraction([target in passes for passes in actors]),
                ".1%",
                _ACTING_TARGETS.get(target, ""),
            )
            for target in _TARGETS
        ),
        Metric(
            "Of sad, angry and surprised, those passed by a video that only rests and smiles",
            len(smiling_passes - {Expression.HAPPY}) / (len(_TARGETS) - 1),
            ".1%",
            "none",
            "lower",
        ),
    ]
    return ReportSection(f"Whole rounds ({len(actors)} adults)", metrics)


def play_round(clips: _Clips, scorer_name: str) -> set[Expression]:
    """Return the expressions passed in one round of `request`.

    The camera loops the clip of the requested expression, or the neutral one if there is none.
    """
    event_loop = SimulatedEventLoop()
    camera = PlaybackCamera(
        lambda: _generate_frames(clips, runner.get_scripted_expression),
        event_loop.get_time,
        event_loop.sleep,
    )
    devices = Devices(camera, NullPanel(), Display("fake", _DISPLAY_SIZE), NullSpeaker())
    runner: RoundRunner = RoundRunner(Config(scorer=scorer_name), devices, event_loop)
    runner.controller.state = replace(runner.controller.state, session_seed="0")
    settings = Settings(expressions=_TARGETS, is_self_view_enabled=False, is_motion_enabled=False)
    with suppress_native_stderr():
        records = list(runner.run_round("request", settings=settings))
    return {record.target for record in records if record.is_passed}


def _generate_frames(clips: _Clips, get_expression: Callable[[], Expression]) -> Iterator[Frame]:
    loops = {expression: cycle(frames) for expression, frames in clips.items()}
    for frame_index in count():
        loop = loops.get(get_expression(), loops[Expression.NEUTRAL])
        yield Frame(next(loop), frame_index / _FRAMES_PER_SECOND)


def _load_frames(paths: Sequence[Path]) -> list[Image]:
    """Join the videos at `paths`, resampled to _FRAMES_PER_SECOND."""
    return [
        image
        for path in paths
        for image in {
            int(frame.timestamp * _FRAMES_PER_SECOND): frame.image for frame in VideoReader(path)
        }.values()
    ]
