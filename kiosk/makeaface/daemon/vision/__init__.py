"""The camera and inference threads."""
