"""The search of everything that a release's file holds for the cohort's identifiers and records."""

from privacy_core.attacks.file_search.search import FileSearch

__all__ = ["FileSearch"]
