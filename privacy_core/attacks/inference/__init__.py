"""Inference: guessing a clinical fact from the rest of a record."""
