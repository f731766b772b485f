"""The pages and base classes that the staff menu, the set-up and the idle screen share."""
