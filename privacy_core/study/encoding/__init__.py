"""Cells as numbers, in the cohort's codes and at a precision that both tables have."""
