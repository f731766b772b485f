"""The shipped architectures, and the training loop with its optimizers."""
