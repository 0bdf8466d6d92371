"""Several files into one table: stacked, joined by identifier, or out of a zip."""
