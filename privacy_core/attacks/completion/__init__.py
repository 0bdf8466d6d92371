"""Completion: from some of a patient's genes, the release gives the rest of their record."""
