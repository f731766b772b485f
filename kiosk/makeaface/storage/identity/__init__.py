"""The ids of the kiosk and of its pupils, and the import of rows under those ids."""
