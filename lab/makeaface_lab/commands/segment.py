"""Cut recordings into clips: one for each expression that is seen, or one for each prompt.

By default, as in LIRIS-CSE, a clip goes from rest through the onset to the peak, and the scorer
proposes its cuts and label. With --per-prompt, as in JEMImE, every prompt gives one clip labeled
with that prompt, failed attempts included. Have people confirm the labels with `lab rate`.
Clips are named S1_happy_1.mp4 (a blend is S1_happy_surprised_2.mp4), and listed in a manifest.

  makeaface lab segment study/recordings --out study/clips
  makeaface lab segment study/recordings --out study/clips --per-prompt
  makeaface lab segment holiday.mp4 --subject S7 --out study/more --apart
"""

import argparse
from pathlib import Path

from makeaface.commands.arguments import create_range_parser
from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_lab.annotation.clip_extraction import (
    Clip,
    extract_episode_clips,
    extract_prompt_clips,
)
from makeaface_lab.annotation.episodes import DEFAULT_MIN_PEAK_SCORE
from makeaface_lab.commands.arguments import SCORER_HELP, parse_identifier
from makeaface_lab.datasets.manifest import MANIFEST_FILE_NAME
from makeaface_lab.errors import DatasetError, LabError
from makeaface_lab.methods.registry import load_lab_scorer
from makeaface_lab.output.tables import print_table
from makeaface_lab.recording.timeline import Recording, find_recordings, find_timelines
from makeaface_models.pipeline import FacePipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recording_paths",
        type=Path,
        nargs="+",
        metavar="PATH",
        help="a directory of recordings, or a video",
    )
    parser.add_argument(
        "--out",
        dest="output_directory",
        type=Path,
        required=True,
        metavar="DIRECTORY",
        help="a new directory",
    )
    parser.add_argument(
        "--subject", type=parse_identifier, help="of a video with no timeline (default: its name)"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--per-prompt",
        dest="is_per_prompt",
        action="store_true",
        help="cut one clip for each prompt of the timeline, without a scorer",
    )
    mode.add_argument(
        "--apart",
        dest="should_split_phases",
        action="store_true",
        help="cut rest, onset and peak into three clips",
    )
    parser.add_argument(
        "--pronounced",
        dest="min_peak_score",
        type=create_range_parser(float, 0.5, 10),
        default=DEFAULT_MIN_PEAK_SCORE,
        metavar="SCORE",
        help="minimum peak score; lower it for faint expressions (default: %(default)g)",
    )
    parser.add_argument("--scorer", default="network", metavar="NAME", help=SCORER_HELP)


def run(arguments: argparse.Namespace) -> int:
    output_directory: Path = arguments.output_directory
    if output_directory.exists() and any(output_directory.iterdir()):
        raise LabError(
            f"{output_directory} is not empty, and its clips may have been rated: "
            "name a new directory"
        )
    clips = _cut_prompts(arguments) if arguments.is_per_prompt else _cut_episodes(arguments)
    rows = [
        (clip.file_name, clip.start_seconds, clip.onset_seconds, clip.peak_seconds)
        for clip in clips
    ]
    print_table("Clips (seconds)", ["File", "Start", "Onset", "Peak"], rows)
    next_command = f"makeaface lab rate {output_directory} --rater NAME"
    print(f"\nWrote {output_directory / MANIFEST_FILE_NAME}. Next: {next_command}")
    return 0


def _cut_prompts(arguments: argparse.Namespace) -> list[Clip]:
    recordings = find_recordings(arguments.recording_paths)
    if clips := extract_prompt_clips(recordings, arguments.output_directory):
        return clips
    raise DatasetError("no frame was recorded during a prompt")


def _cut_episodes(arguments: argparse.Namespace) -> list[Clip]:
    recordings = _collect_recordings(arguments.recording_paths, arguments.subject)
    with suppress_native_stderr():
        pipeline = FacePipeline(load_lab_scorer(arguments.scorer), requires_motion=False)
    clips = extract_episode_clips(
        recordings,
        pipeline,
        arguments.output_directory,
        min_peak_score=arguments.min_peak_score,
        should_split_phases=arguments.should_split_phases,
    )
    if not clips:
        raise DatasetError(
            "no pronounced expression was detected; for faint ones, try --pronounced 3"
        )
    return clips


def _collect_recordings(paths: list[Path], subject: str | None) -> list[Recording]:
    """Find the recordings in `paths`, followed by the videos that have no timeline."""
    video_paths = [path for path in paths if path.is_file() and not find_timelines(path)]
    recordings = find_recordings([path for path in paths if path not in video_paths])
    return recordings + [Recording(path, subject or path.stem) for path in video_paths]
