"""The running kiosk's writes, which a locked, full or failing disk delays and never loses."""
