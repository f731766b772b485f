"""One database file: its schema, connections, errors and lock."""
