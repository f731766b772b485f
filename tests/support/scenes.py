"""Frames composed from the synthetic pupil, for testing the real models without data."""

from functools import cache

import cv2
import numpy as np
from hypothesis import strategies as st

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface_models.expressions import Expression
from makeaface_models.geometry import Roi


@cache
def render_pupil(expression=Expression.NEUTRAL):
    """Return a 640x480 frame of the synthetic pupil holding `expression`."""
    pupil = SyntheticPupil()
    pupil.render_frame(expression, -10)
    return pupil.render_frame(expression, 0.5)


def render_covered_pupil():
    return cv2.ellipse(render_pupil().copy(), (320, 330), (90, 70), 0, 0, 360, (200, 150, 120), -1)


def render_room(*people, width=960, height=480):
    """Each person is (expression, center x, scale), where scale 1 is `render_pupil`'s size."""
    frame = np.full((height, width, 3), 200, np.uint8)
    for expression, center_x, scale in people:
        portrait = render_pupil(expression)[:, 160:480]
        head = cv2.resize(portrait, None, None, scale, scale, cv2.INTER_AREA)
        top = (height - len(head)) // 2
        left = center_x - head.shape[1] // 2
        frame[top : top + len(head), left : left + head.shape[1]] = head
    return frame


def process_frames(pipeline, frames, start_time=0.0):
    """Process `frames` as a 10 fps stream and return their results."""
    return [
        pipeline.process_frame(frame, start_time + index / 10) for index, frame in enumerate(frames)
    ]


ROIS = st.builds(
    Roi, st.floats(0, 640), st.floats(0, 480), st.floats(40, 400), st.floats(-1.5, 1.5)
)
