"""Moved to `names.assays`."""

from privacy_core.names.assays import EXPRESSION

__all__ = ["EXPRESSION"]
