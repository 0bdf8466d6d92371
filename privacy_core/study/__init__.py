"""DataFrames and column roles, checked and encoded once into a Study."""
