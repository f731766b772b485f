"""The live score gauge, shown on the screen and on the LEDs."""

import math
from dataclasses import dataclass

from makeaface_firmware.controls import GAUGE_STEP_COUNT

_TIME_CONSTANT_SECONDS = 0.1
_HYSTERESIS_STEPS = 0.3


@dataclass(frozen=True)
class Gauge:
    """The score relative to the pass threshold, with smoothing and hysteresis against flicker."""

    fill_fraction: float = 0.0  # The gauge is full at 1 and above.
    lit_step_count: int = 0

    def move_toward(self, target_fraction: float, elapsed_seconds: float) -> "Gauge":
        decay = math.exp(-elapsed_seconds / _TIME_CONSTANT_SECONDS)
        fill_fraction = target_fraction + (self.fill_fraction - target_fraction) * decay
        exact_steps = fill_fraction * GAUGE_STEP_COUNT
        if self.lit_step_count - _HYSTERESIS_STEPS <= exact_steps < self.lit_step_count + 1:
            return Gauge(fill_fraction, self.lit_step_count)
        return Gauge(fill_fraction, min(int(exact_steps), GAUGE_STEP_COUNT))
