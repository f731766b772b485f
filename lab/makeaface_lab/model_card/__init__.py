"""What measures the shipped weights on public data, for MODEL_CARD.md."""
