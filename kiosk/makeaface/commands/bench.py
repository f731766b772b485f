"""Time each stage of a frame on this machine, on one core. No device or store is used.

Without --video, a synthetic pupil makes the faces. Drawing is for a 1280x720 screen.

examples:
  makeaface bench
  makeaface bench --video classroom.mp4 --json
"""

import argparse
import json
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from tqdm import tqdm

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.devices import create_pipeline
from makeaface.diagnostics.profiling import PIPELINE_STAGE, time_stages
from makeaface_firmware.camera.base import Frame
from makeaface_firmware.video_reader import VideoReader
from makeaface_models.expressions import DEFAULT_EXPRESSIONS

_FRAME_COUNT = 600
_CAMERA_FPS = 30
_FRAMES_PER_EXPRESSION = 90


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--video", type=Path, metavar="FILE", help="loop this file as the camera")
    parser.add_argument("--scorer", default="network", metavar="NAME", help="as in the config")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    pipeline = create_pipeline(arguments.scorer)
    frames = VideoReader(arguments.video).loop_frames() if arguments.video else _generate_frames()
    progress = tqdm(islice(frames, _FRAME_COUNT), total=_FRAME_COUNT, disable=None, leave=False)
    timer, scored_count = time_stages(pipeline, progress)
    stages = timer.summarize_stages()
    fps = round(1000 / stages[PIPELINE_STAGE]["mean_ms"], 1)
    if arguments.json:
        totals = {"frames": _FRAME_COUNT, "scored": scored_count, "frames_per_second": fps}
        print(json.dumps(totals | {"stages": stages}))
        return 0
    print(f"{'Stage':20}{'runs':>6}{'median ms':>11}{'99th percentile':>17}")
    for name, stage in stages.items():
        print(f"{name:20}{stage['runs']:6}{stage['median_ms']:11.2f}{stage['p99_ms']:17.2f}")
    print(f"\n{scored_count} of {_FRAME_COUNT} frames were scored.")
    print(f"The pipeline sustains {fps:.0f} frames per second; the camera delivers {_CAMERA_FPS}.")
    return 0


def _generate_frames() -> Iterator[Frame]:
    pupil = SyntheticPupil()
    for frame_index in count():
        expression_index = frame_index // _FRAMES_PER_EXPRESSION % len(DEFAULT_EXPRESSIONS)
        timestamp = frame_index / _CAMERA_FPS
        yield Frame(pupil.render_frame(DEFAULT_EXPRESSIONS[expression_index], timestamp), timestamp)
