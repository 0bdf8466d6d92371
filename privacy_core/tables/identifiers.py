"""Moved to `names.id_columns`."""

from privacy_core.names.id_columns import looks_like_identifier, names_patient

__all__ = ["looks_like_identifier", "names_patient"]
