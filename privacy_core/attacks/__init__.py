"""Turns a study into one outcome for each patient.

Start at `registry.py`, which lists the attacks, and at `runner.py`, which plays them. An attack is declared by a
spec (`spec.py`), is given an encounter (`inputs/`), and answers with outcomes (`outcome.py`). `matching/` has the
searches that several attacks share. Each other folder is one family of attacks.
"""
