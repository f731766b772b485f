"""The peak of a per-frame value's quantile over a sliding window: an attempt's score or gain."""

from dataclasses import dataclass, replace

WINDOW_SECONDS = 0.7
# A posed face is held and speech is not, so a gain counts only if it lasts through nine tenths of
# this time. The other tenth allows for a blink.
_HOLD_SECONDS = 1.0
_HOLD_QUANTILE = 0.1
_MIN_IMPROVEMENT = 0.2  # Approximate noise of a score or a gain on a static face.


@dataclass(frozen=True)
class PeakTracker:
    """Tracks the peak windowed quantile. All times count only seconds with a visible face."""

    window_seconds: float = WINDOW_SECONDS
    quantile: float = 0.5
    window: tuple[tuple[float, float], ...] = ()  # (time, value) of the latest frames.
    peak: float | None = None  # None until one full window has been observed.
    plateau_value: float = 0.0  # The quantile at the latest improvement that exceeded the noise.
    plateau_start_seconds: float = 0.0

    def add_sample(self, value: float, visible_seconds: float) -> "PeakTracker":
        """Return the tracker updated with one frame's `value` at time `visible_seconds`."""
        start_seconds = visible_seconds - self.window_seconds
        samples = (sample for sample in self.window if sample[0] > start_seconds)
        window = (*samples, (visible_seconds, value))
        held_value = _compute_quantile([value for _, value in window], self.quantile)
        if start_seconds < 0 or (self.peak is not None and held_value < self.peak):
            return replace(self, window=window)
        tracker = replace(self, window=window, peak=held_value)
        if held_value > self.plateau_value + _MIN_IMPROVEMENT:
            return replace(tracker, plateau_value=held_value, plateau_start_seconds=visible_seconds)
        return tracker

    def reset_window(self) -> "PeakTracker":
        """Return a tracker that keeps the peak, for a visible time that restarts at zero."""
        return replace(self, window=(), plateau_start_seconds=self.window_seconds)


def create_gain_tracker() -> PeakTracker:
    return PeakTracker(_HOLD_SECONDS, _HOLD_QUANTILE)


def create_movement_tracker() -> PeakTracker:
    """A movement must be held too: smoothed landmarks show a blink for over half the window."""
    return PeakTracker(WINDOW_SECONDS, _HOLD_QUANTILE)


def _compute_quantile(values: list[float], quantile: float) -> float:
    """Interpolate linearly, as `numpy.quantile` does in 20 times the time on so few values."""
    values.sort()
    index, fraction = divmod(quantile * (len(values) - 1), 1)
    lower, upper = values[int(index)], values[min(int(index) + 1, len(values) - 1)]
    return lower + (upper - lower) * fraction
