"""Filters over consecutive frames. They are immutable, and know nothing of the game state."""
