"""Rows that come from another store, and the identity of this one."""
