"""The search of everything that a release's file holds for the cohort's identifiers and records."""
