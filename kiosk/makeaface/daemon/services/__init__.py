"""One service for each output device and each kind of effect, owned by the main thread."""
