"""Random variations of batches of faces, independent of the conditions in the model card."""
