"""The transitions of one round: `machine` handles presses and timeouts, and `frames` the camera."""
