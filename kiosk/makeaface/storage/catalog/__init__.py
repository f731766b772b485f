"""What is known about backups: where each one is, and the story library embedded in it."""
