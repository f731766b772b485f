"""How backups are created, and reached by erasure and retention."""
