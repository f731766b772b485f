"""Exposure control on real faces in front of a simulated window, by the London set's ethnicity.

    MAKEAFACE_DATA=DIRECTORY python -m benchmarks.exposure

Each smiling photograph is linearized and flanked by a window, and a simulated sensor films it for
the real PiCamera, pipeline and face meter. The sensor's first frame is metered frame-wide.
"""

import sys
from collections import defaultdict
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from makeaface.daemon.vision.face_meter import FaceMeter
from makeaface.devices import create_pipeline
from makeaface_firmware.camera import picamera
from makeaface_firmware.camera.base import Image, Metering
from makeaface_lab.model_card.london import load_london
from makeaface_lab.paths import get_data_root
from makeaface_models.expressions import Expression
from makeaface_models.pipeline import FacePipeline
from tests.support.sensor import FPS, SimulatedSensor

WINDOW_RADIANCE = 32  # 5 stops above a white surface in the room.
WINDOW_WIDTH = 200  # Pixels on each side of a 640x480 frame.
TIMEOUT_SECONDS = 5
FRAMES_PER_INFERENCE = 3


class Trial(NamedTuple):
    original_score: float  # NaN if the face is not scored.
    frame_metered_score: float
    face_metered_score: float
    settling_seconds: float


def score_smile(pipeline: FacePipeline, image: Image) -> float:
    scores = pipeline.process_image(image).scores
    return np.nan if scores is None else float(scores[Expression.HAPPY.class_index])


def run_trial(pipeline: FacePipeline, photograph: Image) -> Trial:
    radiance = (photograph / np.float32(255)) ** 2.2
    radiance[:, :WINDOW_WIDTH] = radiance[:, -WINDOW_WIDTH:] = WINDOW_RADIANCE
    sensor = SimulatedSensor(radiance / 4)
    meter = FaceMeter()
    pipeline.reset_tracking()
    with (
        patch.dict(sys.modules, picamera2=sensor.create_module()),
        patch.object(picamera, "time", SimpleNamespace(monotonic=lambda: sensor.time)),
        picamera.PiCamera() as camera,
    ):
        first_frame = camera.read()
        for frame_index in range(TIMEOUT_SECONDS * FPS):
            frame = camera.read()
            if frame.is_exposure_settled and meter.region:
                break
            if frame_index % FRAMES_PER_INFERENCE == 0:
                meter.add_result(frame, pipeline.process_frame(frame.image, frame.timestamp))
                camera.set_metering(Metering(meter.region))
    images = (photograph, first_frame.image, frame.image)
    scores = [score_smile(pipeline, image) for image in images]
    return Trial(*scores, frame.timestamp - first_frame.timestamp)


def main() -> None:
    pipeline = create_pipeline("network")
    trials_by_group = defaultdict(list)
    for subject in load_london(get_data_root() / "london"):
        trial = run_trial(pipeline, subject.smiling_frame)
        trials_by_group[subject.ethnicity].append(trial)
        trials_by_group["all"].append(trial)
    print("group, faces, scored frame-metered, scored face-metered, mean score change, max seconds")
    for group, trials in sorted(trials_by_group.items()):
        original, frame_metered, face_metered, seconds = np.array(trials).T
        print(
            f"{group}, {len(trials)}, {np.isfinite(frame_metered).sum()}, "
            f"{np.isfinite(face_metered).sum()}, {np.nanmean(face_metered - original):+.2f}, "
            f"{seconds.max():.1f}"
        )


if __name__ == "__main__":
    main()
