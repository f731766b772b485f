"""The Camera interface and its Raspberry Pi and webcam implementations."""
