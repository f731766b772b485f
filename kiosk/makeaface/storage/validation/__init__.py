"""Whether a file is an intact store, and whether its values are valid."""
