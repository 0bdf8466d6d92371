"""Anonymeter's own evaluators, as a second opinion. Anonymeter is imported only when they run."""
