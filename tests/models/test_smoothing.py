import numpy as np
import pytest

from makeaface_models.streams.smoothing import BoundedSmoother


def test_smooth_values_attenuates_noise_and_follows_step_within_max_lag():
    smoother = BoundedSmoother(0.25)
    noise = np.random.default_rng(0).normal(0, 0.2, (200, 7))
    outputs = [smoother.smooth_values(values, index / 30, 1) for index, values in enumerate(noise)]
    assert np.std(outputs[20:]) < 0.07
    assert smoother.smooth_values(np.full(7, 8.0), 200 / 30, 1).min() == pytest.approx(7)


def test_smooth_values_does_not_depend_on_frame_rate():
    def smooth_step(frame_count):
        smoother = BoundedSmoother(0.25)
        smoother.smooth_values(np.zeros(7), 0, 2)
        times = np.linspace(0, 0.2, frame_count + 1)[1:]
        return [smoother.smooth_values(np.ones(7), time, 2) for time in times][-1]

    assert smooth_step(1) == pytest.approx(smooth_step(6))
    assert smooth_step(1) == pytest.approx(1 - np.exp(-0.8))
