"""Synthetic faces whose expression is evident from their landmarks, and small media files."""

import csv

import av
import cv2
import numpy as np

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.cli import main
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.datasets.sample import Sample, compute_vote_fractions
from makeaface_lab.datasets.splits import split_by_subject
from makeaface_models import landmarks
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.preprocessing import CROP_SIZE
from makeaface_models.tracking.landmark_network import MeanShape
from makeaface_models.types import Face, HeadPose

MOUTH_CORNERS = [landmarks.LEFT_MOUTH_CORNER, landmarks.RIGHT_MOUTH_CORNER]
INNER_BROWS = list(range(landmarks.LEFT_BROW_INNER - 1, landmarks.RIGHT_BROW_INNER + 2))
# The landmarks that move, and their downward offset in crop pixels.
_MOVEMENTS = {
    Expression.NEUTRAL: ([], 0),
    Expression.HAPPY: (MOUTH_CORNERS, -3),
    Expression.SAD: (MOUTH_CORNERS, 3),
    Expression.ANGRY: (INNER_BROWS, 3),
}
_MEAN_POINTS = MeanShape().crop_points * CROP_SIZE


def make_face(expression, rng, intensity=1.0):
    """Return a Face with noisy landmarks that show `expression`, and a crop of pure noise."""
    points = _MEAN_POINTS + rng.normal(0, 0.25, _MEAN_POINTS.shape)
    indices, dy = _MOVEMENTS[expression]
    points[indices, 1] += dy * intensity
    points = points.astype(np.float32)
    crop = rng.integers(256, size=(CROP_SIZE, CROP_SIZE), dtype=np.uint8)
    return Face(points, HeadPose(0, 0, 0), crop, points)


def make_dataset(subject_count=12, repeat_count=3, has_quality=False, seed=0):
    """Return `repeat_count` faces of each default expression for each subject."""
    rng = np.random.default_rng(seed)
    samples = []
    faces = []
    for subject in range(subject_count):
        for expression in DEFAULT_EXPRESSIONS * repeat_count:
            intensity = rng.uniform(0.1, 1) if has_quality else 1.0
            faces.append(make_face(expression, rng, intensity))
            votes = compute_vote_fractions([expression])
            quality = votes * np.float32(10 * intensity) if has_quality else None
            samples.append(Sample(faces[-1].crop, votes, f"S{subject}", quality=quality))
    return Dataset("synthetic", split_by_subject(samples), faces)


def create_empty_files(directory, *names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).touch()


def save_image(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image[..., ::-1])


def write_clip_with_sound(path):
    """Write two seconds of brightening gray frames, with a sine tone."""
    path.parent.mkdir(exist_ok=True)
    with av.open(path, "w") as container:
        video_stream = container.add_stream("mpeg4", 10, width=64, height=48)
        audio_stream = container.add_stream("aac", 22050, layout="mono")
        waveform = np.sin(np.arange(44100, dtype="f4") / 8)[None] / 2
        tone = av.AudioFrame.from_ndarray(waveform, "flt", "mono")
        tone.sample_rate = 22050
        container.mux(audio_stream.encode(tone) + audio_stream.encode())
        for gray_level in range(0, 200, 10):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), gray_level, np.uint8))
            container.mux(video_stream.encode(frame))
        container.mux(video_stream.encode())


def render_frame(expression, time_seconds=2.0):
    """Return a camera frame of the synthetic pupil, `time_seconds` after `expression` starts."""
    pupil = SyntheticPupil()
    pupil.render_frame(expression, 0)
    return pupil.render_frame(expression, time_seconds)


def run_lab(*argv):
    """Run `makeaface lab` without capturing its output, and return the exit status."""
    return main(["lab", *map(str, argv)])


def read_csv_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def get_table_row(output, name):
    """Return the remaining cells of the first Markdown table row whose first cell is `name`."""
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines())
    return next(cells[1:] for cells in rows if cells[:1] == [name])
