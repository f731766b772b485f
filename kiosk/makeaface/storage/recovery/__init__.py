"""Rebuilding a damaged or missing store."""
