"""One database file: its schema, connections, checks and lock."""
