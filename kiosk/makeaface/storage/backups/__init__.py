"""The registry of backups, and how they are created and reached by erasure and retention."""
