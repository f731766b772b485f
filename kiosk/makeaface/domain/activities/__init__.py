"""The activities as data, and the cues that each one generates."""
