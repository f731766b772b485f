"""What the commands print, plot and save."""
