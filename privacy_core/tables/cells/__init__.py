"""What a cell's text means: a number, an amount, a date, a label or a gap."""

from privacy_core.tables.cells.notation import as_number, as_text, tidy

__all__ = ["as_number", "as_text", "tidy"]
