"""Outcomes → estimates → three risks → verdict."""
