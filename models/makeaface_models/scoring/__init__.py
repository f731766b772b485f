"""What a score means for one person: baseline, gain, levels and guided movements."""
