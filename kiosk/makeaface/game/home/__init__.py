"""Between rounds: who plays, and what they choose."""
