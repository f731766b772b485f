"""The state that one face keeps between frames: reused results and smoothing."""
