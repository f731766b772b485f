"""Show the expression seen on the screen, by a webcam or in a file, in a small window.

It names how a face looks, never how anyone feels. Tell the others in a call before you use it.
Nothing is saved. Each stage can be another program, over ZeroMQ: see docs/lab-commands.md.

  makeaface lab live --source screen --region 0,0,1280,720
  makeaface lab live --source 0 --scorer study.tflite
  makeaface lab live --source tcp://127.0.0.1:5555 --serve 5556 --no-window
"""

import argparse
import re
import statistics
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress

from makeaface.commands.arguments import parse_positive_int
from makeaface_lab.commands.arguments import SCORER_HELP
from makeaface_lab.console import print_notice
from makeaface_lab.live.screen_tracker import ScreenTracker
from makeaface_lab.live.session import FrameTiming, LiveSession
from makeaface_lab.live.sources import ScreenRegion, open_frame_source
from makeaface_lab.live.window import LiveWindow
from makeaface_lab.live.zmq_transport import PeerStopped, ReplyServer, RequestClient
from makeaface_lab.methods.registry import load_lab_scorer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--source",
        default="screen",
        metavar="screen|N|FILE|ADDRESS",
        help="the screen (default), webcam N, a video or image, or a program that serves frames",
    )
    parser.add_argument(
        "--region", type=_parse_region, metavar="LEFT,TOP,WIDTH,HEIGHT", help="in pixels"
    )
    parser.add_argument("--scorer", default="network", metavar="NAME", help=SCORER_HELP)
    parser.add_argument(
        "--serve", nargs="?", const="5556", metavar="PORT", help="serve the results (default: 5556)"
    )
    parser.add_argument("--serve-frames", metavar="PORT", help="serve the frames, as JPEG")
    parser.add_argument(
        "--words", dest="label_endpoint", metavar="PORT", help="show another program's labels"
    )
    parser.add_argument("--no-window", action="store_true", help="only print each change")
    parser.add_argument(
        "--frames", type=parse_positive_int, metavar="N", help="stop after N frames"
    )


def run(arguments: argparse.Namespace) -> int:
    tracker = ScreenTracker(load_lab_scorer(arguments.scorer))
    frames = open_frame_source(arguments.source, arguments.region)
    label_endpoint = arguments.label_endpoint
    with closing(frames), ExitStack() as stack:
        session = LiveSession(
            tracker,
            _start_server(stack, "results", arguments.serve),
            _start_server(stack, "frames", arguments.serve_frames),
            stack.enter_context(RequestClient(label_endpoint)) if label_endpoint else None,
            None if arguments.no_window else stack.enter_context(closing(LiveWindow())),
        )
        with suppress(PeerStopped, KeyboardInterrupt):
            session.process_frames(frames, arguments.frames)
    if session.timings:
        _print_timings(session.timings)
    return 0


def _parse_region(text: str) -> ScreenRegion:
    match = re.fullmatch(r"(-?\d+),(-?\d+),([1-9]\d+),([1-9]\d+)", text.replace(" ", ""))
    if not match:
        raise argparse.ArgumentTypeError(
            f"expected LEFT,TOP,WIDTH,HEIGHT, as in 0,0,640,480, got {text!r}"
        )
    return ScreenRegion(*map(int, match.groups()))


def _start_server(stack: ExitStack, content_name: str, endpoint: str | None) -> ReplyServer | None:
    if not endpoint:
        return None
    server = stack.enter_context(ReplyServer(endpoint))
    print(f"Serving {content_name} on {server.address}", file=sys.stderr, flush=True)
    return server


def _print_timings(timings: Sequence[FrameTiming]) -> None:
    latency_ms = 1000 * statistics.median(timing.latency_seconds for timing in timings)
    cpu_ms = 1000 * statistics.median(timing.cpu_seconds for timing in timings)
    print_notice(f"Median time a frame: {latency_ms:.1f} ms ({cpu_ms:.1f} ms of CPU time)")
