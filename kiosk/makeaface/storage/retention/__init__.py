"""Which date the kiosk accepts, and which rows have expired by it."""
