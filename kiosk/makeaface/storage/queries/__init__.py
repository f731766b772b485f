"""Reads and writes on an open connection. Each write runs in the caller's transaction."""
