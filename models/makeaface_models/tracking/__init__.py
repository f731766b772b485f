"""Finds faces and their landmarks, and follows the player from frame to frame."""
