"""Formal privacy models: k, l and t, sparsity, the scoreboard attack and differential privacy."""
