"""Moved to `names.columns`."""

from privacy_core.names.columns import ColumnComparison, Selection, select_columns

__all__ = ["ColumnComparison", "Selection", "select_columns"]
