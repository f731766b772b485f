"""The public training faces, with the landmarks that MediaPipe's Face Mesh gives them."""
