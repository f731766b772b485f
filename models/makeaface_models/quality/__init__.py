"""Decides whether a face can be scored, and if not, why."""
