"""Evaluation of scorers and methods on a data set."""
