"""Play one round with the buttons pressed for you, and print its tries.

A drawn pupil makes the faces unless you give a video, and the real models score them.
With no screen the round runs headless, as fast as it can. Nothing is stored without --data-dir.

examples:
  makeaface demo
  makeaface demo --activity story --language fr --screenshots screens/
  makeaface demo --pupil brows-only
  makeaface demo --video smile.mp4 --data-dir scores/
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from makeaface.commands.arguments import add_config_option
from makeaface.config.loader import load_config
from makeaface.domain.activities.definitions import ACTIVITIES
from makeaface.domain.records import AttemptRecord, RecognitionAnswer
from makeaface.locales import LANGUAGES
from makeaface.simulation.autoplayer import PupilBehavior

_ROW_FORMAT = "{:<5}{:<9}{:<9}{:<11}{:<13}{:>5}  {:>5}  {:<13}{:<10}{}"
_COLUMNS = (
    "try", "attempt", "task", "target", "outcome", "score", "gain", "prompt", "level", "result",
)  # fmt: skip
_ANSWER_ROW_FORMAT = "{:<10}{:<7}{:<11}{:<11}{}"
_ANSWER_COLUMNS = ("question", "type", "target", "answer", "correct")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--video", dest="video_path", type=Path, metavar="FILE", help="loop this as the camera"
    )
    parser.add_argument(
        "--activity",
        type=str.lower,
        choices=ACTIVITIES,
        default="request",
        help="(default: %(default)s)",
    )
    parser.add_argument(
        "--pupil",
        dest="behavior",
        type=str.lower,
        choices=[behavior.value for behavior in PupilBehavior],
        help="how the drawn pupil plays (default: skilled; with --screenshots, learner, who needs "
        "every prompt level once)",
    )
    parser.add_argument(
        "--screenshots",
        dest="screenshot_directory",
        type=Path,
        metavar="DIR",
        help="save each screen here as a PNG, always without the video's image",
    )
    parser.add_argument("--headless", action="store_true", help="open no window")
    parser.add_argument("--language", type=str.lower, choices=LANGUAGES)
    parser.add_argument("--scorer", metavar="NAME", help="network, movement or a file from the lab")
    parser.add_argument(
        "--data-dir", dest="data_directory", type=Path, metavar="DIR", help="store the tries here"
    )
    add_config_option(parser)


def run(arguments: argparse.Namespace) -> int:
    # Deferred to keep --help fast.
    from makeaface.simulation.round_runner import run_demo
    from makeaface.simulation.screenshots import ScreenshotRecorder

    logging.getLogger("makeaface").setLevel(logging.CRITICAL)  # Critical faults raise instead.
    config = load_config(arguments.config_path)
    config = replace(
        config,
        language=arguments.language or config.language,
        scorer=arguments.scorer or config.scorer,
    )
    recorder = None
    if arguments.screenshot_directory:
        recorder = ScreenshotRecorder(
            arguments.screenshot_directory, config, is_camera_synthetic=not arguments.video_path
        )
    default_behavior = PupilBehavior.LEARNER if recorder else PupilBehavior.SKILLED
    answers: list[RecognitionAnswer] = []
    records = run_demo(
        config,
        arguments.activity,
        video_path=arguments.video_path,
        data_directory=arguments.data_directory,
        behavior=PupilBehavior(arguments.behavior or default_behavior),
        on_answer=answers.append,
        is_headless=arguments.headless,
        on_iteration=recorder,
    )
    attempt_count = 0
    for attempt_count, record in enumerate(records, 1):
        if attempt_count == 1:
            print(_ROW_FORMAT.format(*_COLUMNS).rstrip())
        print(_format_row(record), flush=True)
    if answers:
        _print_answers(answers)
    elif not attempt_count:
        is_free_play = ACTIVITIES[arguments.activity].is_free_play
        reason = "free play scores nothing" if is_free_play else "the round ended early"
        print(f"No tries: {reason}.")
    if recorder:
        print(f"{recorder.saved_count} screenshots are in {arguments.screenshot_directory}")
    return 0


def _print_answers(answers: list[RecognitionAnswer]) -> None:
    print(_ANSWER_ROW_FORMAT.format(*_ANSWER_COLUMNS))
    for answer in answers:
        cells = (answer.question_number, answer.question_type, answer.target, answer.answer)
        print(_ANSWER_ROW_FORMAT.format(*cells, "yes" if answer.is_correct else "no"))


def _format_row(record: AttemptRecord) -> str:
    return _ROW_FORMAT.format(
        record.cue_number,
        record.attempt_number,
        record.task,
        record.target,
        record.outcome,
        "" if record.score is None else f"{record.score:.1f}",
        "" if record.baseline_gain is None else f"{record.baseline_gain:z.1f}",
        record.prompt_level,
        record.level,
        "counts" if record.is_accepted else "passed" if record.is_passed else "",
    ).rstrip()
