"""Merging another store into this one, and restoring a backup."""
