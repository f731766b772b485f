"""Compare the default pipeline with one that runs both networks on every frame.

    python benchmarks/reuse.py [VIDEO...]

Each clip is one attempt for each default expression, measured from the same person's resting face.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from makeaface.game.signals.gauge import Gauge
from makeaface.game.signals.peak_tracker import PeakTracker, create_gain_tracker
from makeaface_firmware.video_reader import VideoReader
from makeaface_lab.paths import get_data_root
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer
from makeaface_models.scoring.baseline import estimate_baseline
from makeaface_models.scoring.levels import Level, compute_pass_fraction, is_level_passed

BASELINE_FRAME_COUNT = 60


def process_clip(pipeline, frames, baseline=None):
    pipeline.reset_tracking()
    results = (pipeline.process_frame(frame.image, frame.timestamp, baseline) for frame in frames)
    return [result for result in results if result.face]


def measure_attempt(results, expression):
    """Return the score, whether each level is passed, and when the gauge first lights."""
    score_tracker, gain_tracker, gauge = PeakTracker(), create_gain_tracker(), Gauge()
    start_time = previous_time = results[0].time
    onset_time = np.nan
    for result in results:
        score, gain = (float(row[expression.class_index]) for row in (result.scores, result.gains))
        score_tracker = score_tracker.add_sample(score, result.time - start_time)
        gain_tracker = gain_tracker.add_sample(gain, result.time - start_time)
        fraction = compute_pass_fraction(Level.USUAL, expression, score, gain)
        gauge = gauge.move_toward(fraction, result.time - previous_time)
        previous_time = result.time
        if gauge.lit_step_count and np.isnan(onset_time):
            onset_time = result.time
    score = score_tracker.peak or 0
    passes = [is_level_passed(level, expression, score, gain_tracker.peak) for level in Level]
    return score, passes, onset_time


def main(paths):
    default_pipeline = FacePipeline(load_scorer())
    reference_pipeline = FacePipeline(load_scorer(), max_result_age_seconds=0)
    baselines, errors, agreements, delays = {}, [], [], []
    for path in paths:
        frames = list(VideoReader(path))
        resting_path = path.with_name(f"{path.name[:2]}_neutral_1.mp4")
        resting_path = resting_path if resting_path.exists() else path
        if resting_path not in baselines:
            resting_frames = list(VideoReader(resting_path))[:BASELINE_FRAME_COUNT]
            baselines[resting_path] = estimate_baseline(
                process_clip(reference_pipeline, resting_frames)
            )
        results, expected_results = (
            process_clip(pipeline, frames, baselines[resting_path])
            for pipeline in (default_pipeline, reference_pipeline)
        )
        for expression in DEFAULT_EXPRESSIONS:
            score, passes, onset_time = measure_attempt(results, expression)
            expected_score, expected_passes, expected_time = measure_attempt(
                expected_results, expression
            )
            errors.append(abs(score - expected_score))
            agreements += np.equal(passes, expected_passes).tolist()
            if expression != Expression.NEUTRAL and expected_passes[1]:
                frame_seconds = frames[-1].timestamp / (len(frames) - 1)
                delays.append(round((onset_time - expected_time) / frame_seconds))
    print(f"{len(errors)} tries: {np.mean(np.less_equal(errors, 0.2)):.1%} within 0.2")
    print(f"Passes agree in {np.mean(agreements):.1%} of {len(agreements)}")
    counts = dict(sorted(Counter(delays).items()))
    print(f"Tries that pass `gentle`, by the frames that the gauge starts later: {counts}")


if __name__ == "__main__":
    default_paths = sorted((get_data_root() / "acted").glob("*_[34].mp4"))
    main([Path(argument) for argument in sys.argv[1:]] or default_paths)
