"""What builds the shipped weights. The research methods reuse its networks and loop."""
