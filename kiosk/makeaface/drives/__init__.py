"""File transfer to and from a USB drive, through the helper unit that mounts it."""
