"""Where writes go while the store cannot take them: a second file, and reserved disk space."""
