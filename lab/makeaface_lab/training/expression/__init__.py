"""Training and calibration of the expression network."""
